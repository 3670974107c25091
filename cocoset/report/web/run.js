// The page about a run.

const CURVE_COLOURS = ["#5aa9ff", "#ffb454", "#43d9a0", "#ff6b81", "#c39bff", "#f2e863", "#6fe3f2"];

function curveCard(title, remark, names, kind, text) {
  const series = names
    .map((name, place) => ({
      name: name.replace(/^loss\/(loss_)?/, ""),
      colour: CURVE_COLOURS[place % CURVE_COLOURS.length],
      points: data.history.filter((note) => (kind === "log" ? note[name] > 0 : name in note)).map((note) => [note.step, note[name]]),
    }))
    .filter((each) => each.points.length);
  return series.length > 0 && card(title, remark, curves(series, kind, text), series.length > 1 && legend(series));
}

const lossTerms = [...new Set(data.history.flatMap(Object.keys))].filter((name) => name.startsWith("loss/"));
refill(find("#curves .cards"),
  curveCard("Loss", "The mean since the point before", ["loss"], "linear"),
  curveCard("Loss by term", "On a log scale", lossTerms, "log"),
  curveCard("Validation", "Box AP on the run's own --val", ["val_AP"], "linear"),
  curveCard("Learning rate", "As scheduled", ["learning_rate"], "linear", (rate) => (rate ? rate.toExponential(1).replace(".0", "") : "0")));

const CAUSES = { class: "Wrong class", score: "Low score", box: "Poor box", duplicate: "Duplicate", nothing: "No counterpart" };
const named = (shape) => data.classes[shape.class].name;
const scored = (shape) => `${named(shape)} ${shape.score.toFixed(2)}`;
const inRole = (figure, role) => figure.shapes.find((shape) => shape.role === role);

/** By kind, the title of a mistake and what went wrong. */
const WORDING = {
  misses: (cause, label, detection) => [named(label), {
    class: () => `taken for ${scored(detection)}`,
    score: () => `scored only ${detection.score.toFixed(2)}`,
    box: () => "found with a poor box",
    nothing: () => "nothing found",
  }[cause]()],
  "false-alarms": (cause, label, detection) => [scored(detection), {
    class: () => `labelled as ${named(label)}`,
    duplicate: () => "already found",
    box: () => "the box fits poorly",
    nothing: () => "nothing labelled here",
  }[cause]()],
};

function offerMistakes() {
  const causes = menu("cause", [["", "Any cause"], ...Object.entries(CAUSES)], draw);
  const kinds = Object.entries(data.mistakes).map(([kind, figures]) => {
    const words = (figure) => WORDING[kind](figure.cause, inRole(figure, "label"), inRole(figure, "detection"));
    const show = gallery(find(`#${kind} .close-ups`), figures, 12, {
      lettering: 0.06,
      caption: (figure) => [html("b", {}, words(figure)[0]), html("span", {}, words(figure)[1]), html("small", {}, figure.name)],
      facts: (figure) => html("p", {}, words(figure).join(": ")),
    });
    return { figures, show };
  });

  function draw() {
    const passes = (figure) => [null, figure.class].includes(chosenClass()) && ["", figure.cause].includes(causes.value);
    for (const { figures, show } of kinds) show(figures.filter(passes));
  }

  layers.boxes = true;
  find("#filters").append(causes);
  find("#filters").before(find("#class-choice"));
  offerClasses([...data.classes.keys()], draw);
  offerSwitches(["masks", "boxes", "names"]);
  draw();
}

if (data.mistakes) offerMistakes();
else find("#class-choice").hidden = true;
