// Plots in SVG. A series has a `name` and a `colour`.

const PLOT = { width: 300, height: 170, left: 38, right: 296, top: 6, bottom: 150 };

function roundTicks(low, high, leastStep) {
  const rough = Math.max((high - low) / 5, leastStep);
  const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, place) => (first + place) * step + 0);
}

function logTicks(low, high) {
  const first = Math.floor(Math.log10(low));
  const powers = Array.from({ length: Math.ceil(Math.log10(high)) - first + 1 }, (_, place) => 10 ** (first + place));
  const [ticks] = [[1, 2, 5], [1, 3], [1]]
    .map((digits) => powers.flatMap((power) => digits.map((digit) => digit * power)))
    .map((values) => values.filter((value) => low <= value && value <= high))
    .filter((values, place) => values.length <= 7 || place === 2);
  return ticks.length > 1 ? ticks : roundTicks(low, high, 0);
}

/** A function from values to places, with its `ticks` and their `text`. `kind` is a measure's axis. */
function scale([low, high], [start, end], kind = "linear", text = brief) {
  if (low === high) [low, high] = low > 0 ? [low / 2, high * 1.5] : [low, high + 1];
  const bend = kind === "log" ? Math.log : (value) => value;
  const place = (value) => start + ((end - start) * (bend(value) - bend(low))) / (bend(high) - bend(low));
  const ticks = kind === "log" ? logTicks(low, high) : roundTicks(low, high, kind === "whole" ? 1 : 0);
  return Object.assign(place, { ticks, text });
}

const across = (range, kind, text) => scale(range, [PLOT.left, PLOT.right], kind, text);
const upward = (range, kind, text) => scale(range, [PLOT.bottom, PLOT.top], kind, text);

function plot(x, y, ...marks) {
  return svg("svg", { class: "plot", viewBox: `0 0 ${PLOT.width} ${PLOT.height}` },
    y.ticks.map((tick) => [
      svg("line", { class: "rule", x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: PLOT.left - 5, y: y(tick) + 3.5, "text-anchor": "end" }, y.text(tick)),
    ]),
    x.ticks.map((tick) => svg("text", { x: x(tick), y: PLOT.bottom + 15, "text-anchor": "middle" }, x.text(tick))),
    marks);
}

/** A strip of a plot that shows its values under the pointer. */
const reading = (left, right, lines) =>
  svg("rect", { class: "reading", fill: "transparent", x: left, width: right - left, y: PLOT.top, height: PLOT.bottom - PLOT.top },
    svg("title", {}, lines.join("\n")));

const legend = (series, title) => html("div", { class: "legend" }, title, series.map((each) => key(each.colour, each.name)));

/** Each series has `counts`, drawn as shares of its `total` so that sets of any size compare. */
function histogram({ edges, axis, unit }, series) {
  const text = (value) => brief(value) + unit;
  const x = across([edges[0], edges.at(-1)], axis, text);
  const tallest = Math.max(...series.map((each) => Math.max(...each.counts) / each.total));
  const y = upward([0, 100 * tallest], "whole", (value) => `${value}%`);
  const outline = ({ counts, total }) =>
    `M${PLOT.left} ${y(0)}${counts.map((count, bin) => `V${y((100 * count) / total)}H${x(edges[bin + 1])}`).join("")}V${y(0)}`;
  const span = (low, high) =>
    axis === "whole" ? [...new Set([low + 0.5, high - 0.5])].join(" to ") : `${text(low)} to ${text(high)}`;
  return plot(x, y,
    series.map((each, place) =>
      svg("path", { d: outline(each), stroke: each.colour, fill: each.colour, "stroke-width": 1.3, "fill-opacity": place ? 0.14 : 0.42 })),
    edges.slice(1).map((edge, bin) =>
      reading(x(edges[bin]), x(edge), [span(edges[bin], edge), ...series.map((each) => `${each.name}: ${whole(each.counts[bin])}`)])));
}

/** Each series has a `low`, a `median` and a `high`. */
function spread({ edges, axis }, series) {
  const x = scale([edges[0], edges.at(-1)], [0, 100], axis);
  return svg("svg", { class: "spread" }, series.map(({ low, median, high, colour }, row) => [
    svg("rect", { x: `${x(low)}%`, width: `${x(high) - x(low)}%`, y: 1 + 9 * row, height: 7, rx: 2, fill: colour, opacity: 0.5 }),
    svg("rect", { x: `${x(median)}%`, width: 3, y: 1 + 9 * row, height: 7, fill: colour, transform: "translate(-1.5)" }),
  ]));
}

/** Each row has a `label` and a count for each series. Bars are shares of their series' `total`. */
function bars(rows, series) {
  const share = (count, place) => count / (series[place].total || 1);
  const longest = Math.max(...rows.flatMap((row) => row.counts.map(share))) || 1;
  return html("div", { class: "bars" }, rows.map(({ label, counts, dimmed }) => [
    html("span", { class: dimmed ? "other" : null }, label),
    html("div", { class: dimmed ? "other" : null }, counts.map((count, place) =>
      html("div", { class: "bar", style: `width: ${(100 * share(count, place)) / longest}%; --colour: ${series[place].colour}` }))),
    html("span", { class: "count" }, counts.map(whole).join(" / ")),
  ]));
}

function heatMap(grid, colour, aspect) {
  const most = Math.max(...grid.flat());
  const [width, height] = [PLOT.width / grid.length, PLOT.width / grid.length / aspect];
  return svg("svg", { class: "plot", viewBox: `0 0 ${PLOT.width} ${PLOT.width / aspect}`, style: "max-height: 220px" },
    grid.map((counts, row) => counts.map((count, column) =>
      svg("rect", { x: column * width, y: row * height, width: width - 1, height: height - 1, rx: 2, fill: colour, "fill-opacity": 0.05 + (0.95 * count) / most },
        svg("title", {}, whole(count))))));
}

/** Each series has `points`, of a step and a value. */
function curves(series, kind, text = brief) {
  const points = series.flatMap((each) => each.points);
  const extent = (values) => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const [least, most] = extent(points.map(([, value]) => value));
  const x = across([0, extent(points.map(([step]) => step))[1]], "whole", (step) => step.toLocaleString("en", { notation: "compact" }));
  const y = upward([kind === "log" ? least : 0, most], kind, text);
  const steps = [...new Set(points.map(([step]) => step))].sort((a, b) => a - b);
  const byStep = series.map((each) => new Map(each.points));
  const border = (place) => x(((steps[place - 1] ?? 0) + (steps[place] ?? steps.at(-1))) / 2);
  return plot(x, y,
    series.map(({ points, colour }) => [
      svg("polyline", { points: points.map(([step, value]) => [x(step), y(value)]).join(" "), fill: "none", stroke: colour, "stroke-width": 1.5, "stroke-linejoin": "round" }),
      points.length <= 20 && points.map(([step, value]) => svg("circle", { cx: x(step), cy: y(value), r: 2.5, fill: colour })),
    ]),
    steps.map((step, place) => reading(border(place), border(place + 1), [
      `step ${whole(step)}`,
      ...series.flatMap(({ name }, which) => (byStep[which].has(step) ? `${name}: ${brief(byStep[which].get(step))}` : [])),
    ])));
}
