// Pictures with their layers, in grids and enlarged. A figure's shapes are in its `window`'s pixels.

const layers = { masks: true, boxes: false, names: false, depth: false, distortion: true };
let viewed = null;

function offerSwitches(names) {
  for (const holder of document.querySelectorAll(".switches")) {
    refill(holder, names.map((name) => html("button", { "data-layer": name, onclick: () => flip(name) }, name[0].toUpperCase() + name.slice(1))));
  }
  showLayers();
}

function flip(name) {
  layers[name] = !layers[name];
  showLayers();
}

function showLayers() {
  for (const [name, on] of Object.entries(layers)) document.body.toggleAttribute(`data-${name}`, on);
  for (const button of document.querySelectorAll("[data-layer]")) button.ariaPressed = layers[button.dataset.layer];
  for (const image of document.querySelectorAll(".picture img")) {
    if (image.src !== baseLayer(image.figure)) image.src = baseLayer(image.figure);
  }
}

const baseLayer = (figure) => (layers.depth && figure.depth?.src) || (!layers.distortion && figure.clean) || figure.src;

function shapeNode(shape, fontSize, [, windowTop]) {
  const [x, y, width, height] = shape.box;
  const { name, colour } = data.classes[shape.class];
  const dimmed = !shape.role && ![null, shape.class].includes(chosenClass());
  const kinds = ["shape", shape.role, shape.crowd && "crowd", !shape.path && "box-only", dimmed && "other"];
  // A label and its detection would write their names on top of each other.
  const baseline = shape.role === "detection" ? y + height + fontSize : Math.max(y - fontSize / 3, windowTop + fontSize);
  return svg("g", { class: kinds.filter(Boolean).join(" "), style: shape.role ? null : `--colour: ${colour}` },
    svg("title", {}, name),
    svg("rect", { x, y, width, height }),
    // Outlines run through the centres of pixels.
    shape.path && svg("path", { d: shape.path, transform: "translate(.5 .5)" }),
    svg("text", { x, y: baseline, "font-size": fontSize }, name));
}

/** `lettering` is the height of names, as a share of the picture's longer side. */
function picture(figure, lettering) {
  const [, , width, height] = figure.window;
  const image = Object.assign(html("img", { src: baseLayer(figure), alt: figure.name }), { figure });
  const shapes = figure.shapes.map((shape) => shapeNode(shape, lettering * Math.max(width, height), figure.window));
  return html("div", { class: "picture" }, image, svg("svg", { viewBox: figure.window.join(" ") }, shapes));
}

/** Returns the function that shows some of `all`, `most` at first. `caption` and `facts` describe a figure. */
function gallery(holder, all, most, { caption, facts, lettering }) {
  const aspects = all.map(({ window }) => window[2] / window[3]).sort((a, b) => a - b);
  holder.style.setProperty("--aspect", aspects[aspects.length >> 1] ?? 1);
  return function show(figures) {
    const tile = (figure, place) =>
      html("button", { onclick: () => view(figures, place, facts) }, picture(figure, lettering), html("div", { class: "caption" }, caption(figure)));
    const showAll = () => {
      most = Infinity;
      show(figures);
    };
    refill(holder,
      html("div", { class: "figures" }, figures.slice(0, most).map(tile)),
      html("p", { class: "tally" },
        figures.length > most && html("button", { onclick: showAll }, `Show all ${figures.length}`),
        figures.length < all.length && `${figures.length} of ${all.length} pictures match.`));
  };
}

function view(figures, wanted, facts) {
  const place = (wanted + figures.length) % figures.length;
  const figure = figures[place];
  viewed = { step: (by) => view(figures, place + by, facts) };
  const enlarged = picture(figure, 0.016);
  const nodes = enlarged.querySelectorAll(".shape");
  const pointing = (number) => ({
    onmouseenter: () => nodes[number].classList.add("pointed"),
    onmouseleave: () => nodes[number].classList.remove("pointed"),
  });
  const rows = figure.shapes.map((shape, number) => tableRow([
    shape.role
      ? html("span", { class: `key ${shape.role}` }, data.classes[shape.class].name)
      : [classKey(shape.class), shape.crowd && html("i", {}, " crowd")],
    shape.box.slice(2).map(Math.round).join("×"),
    shape.score != null ? `score ${shape.score.toFixed(2)}` : shape.visible != null && `${percent(shape.visible)} visible`,
  ], pointing(number)));
  refill(find("#viewer-picture"), enlarged);
  refill(find("#viewer-place"), `${place + 1} of ${figures.length}`);
  refill(find("#viewer-facts"), html("h3", {}, figure.name), facts(figure), rows.length > 0 && table(["Object", "Box", ""], rows));
  if (!find("#viewer").open) find("#viewer").showModal();
}

find("#previous").onclick = () => viewed.step(-1);
find("#next").onclick = () => viewed.step(1);
find("#close").onclick = () => find("#viewer").close();
find("#viewer").onclick = (event) => event.target === event.currentTarget && event.target.close();
find("#viewer").onkeydown = ({ key }) => key.match(/^Arrow(Left|Right)$/) && viewed.step(key === "ArrowLeft" ? -1 : 1);
