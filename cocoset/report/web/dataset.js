// The page about a dataset. Its second side, if it has one, is the real photos.

const sides = data.sides.map((side, place) => ({ ...side, ...[
  { name: "dataset", colour: "var(--ours)" },
  { name: "real", colour: "var(--real)" },
][place] }));
const figures = sides.flatMap((side) => side.figures);
const WELL_COVERED = 0.8;
const SMALL_SHARE = 0.05;

const objects = (figure) => figure.shapes.filter((shape) => !shape.crowd && [null, shape.class].includes(chosenClass()));
const sizeShare = ({ box }, { window }) => Math.sqrt((box[2] * box[3]) / (window[2] * window[3]));
const TRAITS = {
  "Extremes and examples": (figure) => figure.reason,
  "An object over half hidden": (figure) => objects(figure).some((shape) => (shape.visible ?? 1) < 0.5),
  [`An object under ${percent(SMALL_SHARE)} in size`]: (figure) => objects(figure).some((shape) => sizeShare(shape, figure) < SMALL_SHARE),
  "A crowd region": (figure) => figure.shapes.some((shape) => shape.crowd),
  "No objects": (figure) => !figure.shapes.length,
};

const description = {
  lettering: 0.035,
  caption: (figure) => [
    html("span", {}, figure.name),
    html("small", {},
      figure.reason && [html("em", {}, figure.reason), " · "],
      figure.distortions.map(([name]) => name).join(", ") || figure.tags.resolution),
  ],
  facts: (figure) => [
    html("p", {}, [...figure.tags.resolution, ...figure.tags.scene, figure.reason].filter(Boolean).join(" · ")),
    figure.distortions.map(([name, parameters]) => html("p", {}, html("b", {}, name), " ", parameters)),
    figure.depth && html("p", {}, html("b", {}, "depth"), " ",
      figure.depth.metric ? `${brief(figure.depth.range[0])} m (bright) to ${brief(figure.depth.range[1])} m (dark)` : "relative, nearest brightest"),
  ],
};
const galleries = sides.map((side, place) => gallery(find(`#figures-${place}`), side.figures, place ? 4 : 12, description));
const filters = [];

function offerFilter(control, passes) {
  filters.push((figure) => !control.value || passes(figure, control.value));
  find("#filters").append(control);
}

function offerFilters() {
  const offerMenu = (label, names, passes) =>
    offerFilter(menu(label, [["", `Any ${label}`], ...names.map((name) => [name, name])], drawGalleries), passes);
  for (const kind of ["distortion", "scene"]) {
    const names = [...new Set(figures.flatMap((figure) => figure.tags[kind]))].sort();
    if (names.length > 1) offerMenu(kind, names, (figure, name) => figure.tags[kind].includes(name));
  }
  offerMenu("content", Object.keys(TRAITS), (figure, name) => TRAITS[name](figure));
  offerFilter(html("input", { type: "search", placeholder: "File name", "aria-label": "file name", oninput: drawGalleries }),
    (figure, text) => figure.name.toLowerCase().includes(text.toLowerCase()));
}

function drawGalleries() {
  const passes = (figure) => (chosenClass() === null || objects(figure).length) && filters.every((each) => each(figure));
  sides.forEach((side, place) => galleries[place](side.figures.filter(passes)));
}

/** Each measure, with the sides that have values of it. One that belongs to no class stays as it is. */
function chosenPlots() {
  return data.plots.flatMap((measure) => {
    const narrowed = chosenClass() !== null && Object.keys(measure.groups).length > 1;
    const group = measure.groups[narrowed ? chosenClass() : "all"];
    const series = (group?.sides ?? []).flatMap((summary, place) => (summary ? { ...sides[place], ...summary } : []));
    const title = narrowed ? `${measure.title}: ${data.classes[chosenClass()].name}` : measure.title;
    return series.length ? { ...measure, title, series, covered: group.covered } : [];
  });
}

function histogramCard(measure) {
  const medians = measure.series.map(({ name, colour, median }) =>
    ({ colour, name: `${sides.length > 1 ? name : ""} ${brief(median)}${measure.unit}` }));
  return filled(card(measure.title, measure.meaning, histogram(measure, measure.series), legend(medians, "Median")), { "data-measure": measure.key }, []);
}

function comparisonTable(plots) {
  const rows = plots.filter((each) => each.covered !== null).sort((a, b) => a.covered - b.covered).map((measure) =>
    tableRow([
      measure.title,
      spread(measure, measure.series),
      ...measure.series.map(({ median }) => brief(median) + measure.unit),
      html("span", { class: measure.covered < WELL_COVERED ? "poor" : null }, percent(measure.covered)),
    ], { "data-measure": measure.key }));
  return table(["Least covered first", "", ...sides.map((side) => key(side.colour, `${side.name} median`)), "covered"], rows);
}

const usedClasses = [...data.classes.keys()].filter((number) => sides.some((side) => side.by_class[number]));

function classBalance() {
  const series = sides.filter((side) => side.objects).map((side) => ({ ...side, total: side.objects }));
  const rows = usedClasses
    .map((number) => ({ label: classKey(number), counts: series.map((side) => side.by_class[number]), dimmed: ![null, number].includes(chosenClass()) }))
    .sort((a, b) => b.counts[0] - a.counts[0]);
  const remark = series.length > 1 ? "Objects: dataset / real. Classes match by name" : "Objects of each class";
  return rows.length > 0 && filled(card("Class balance", remark, bars(rows, series)), { id: "balance" }, []);
}

function tagCard(kind, title) {
  const rows = (sides[0].tags[kind] ?? []).map(([label, count]) => ({ label, counts: [count] }));
  return rows.length > 1 && card(title, "Images of the dataset", bars(rows, [{ ...sides[0], total: sides[0].images }]));
}

function positionCard(side) {
  const grid = side.grids[chosenClass() ?? "all"];
  const [width, height] = side.tags.resolution[0][0].split("×");
  const title = sides.length > 1 ? `Centres, ${side.name}` : "Centres";
  return grid && card(title, `${whole(sum(grid.flat()))} objects. Brighter is more`, heatMap(grid, side.colour, width / height));
}

function draw() {
  const plots = chosenPlots();
  const cards = (section) => plots.filter((each) => each.section === section).map(histogramCard);
  refill(find("#objects .cards"), classBalance(), cards("objects"),
    tagCard("distortion", "Distortions"), tagCard("scene", "Scenes"), tagCard("resolution", "Resolutions"));
  refill(find("#position .cards"), sides.map(positionCard), cards("position"));
  refill(find("#looks .cards"), cards("looks"));
  if (sides.length > 1) refill(find("#comparison-table"), comparisonTable(plots));
  drawGalleries();
}

const available = {
  masks: (figure) => figure.shapes.some((shape) => shape.path),
  boxes: (figure) => figure.shapes.length,
  names: (figure) => figure.shapes.length,
  depth: (figure) => figure.depth,
  distortion: (figure) => figure.clean,
};
layers.masks = figures.some(available.masks);
layers.boxes = !layers.masks;
find("#position").hidden = !usedClasses.length;
offerClasses(usedClasses, draw);
offerSwitches(Object.keys(available).filter((name) => figures.some(available[name])));
offerFilters();
draw();
