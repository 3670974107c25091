"use strict";
// Names come from the user's files, so the page is built from nodes and never from markup.

const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function refill(node, ...children) {
  node.replaceChildren();
  filled(node, {}, children);
}

const whole = (value) => value.toLocaleString("en");
const brief = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const percent = (share) => `${Math.round(100 * share)}%`;
const sum = (values) => values.reduce((total, value) => total + value, 0);

const key = (colour, text) => html("span", { class: "key", style: `--colour: ${colour}`, title: text }, text);
const classKey = (number) => key(data.classes[number].colour, data.classes[number].name);
const card = (title, remark, ...content) =>
  html("div", { class: "card" }, html("h3", {}, title), html("p", {}, remark), content);

/** The first cell of each row is its heading. */
const tableRow = ([heading, ...cells], attributes = {}) =>
  html("tr", attributes, html("th", {}, heading), cells.map((cell) => html("td", {}, cell)));
const table = (headings, rows) =>
  html("table", {}, html("thead", {}, html("tr", {}, headings.map((each) => html("th", {}, each)))), html("tbody", {}, rows));

/** `options` are pairs of a value and its text. */
const menu = (label, options, onchange) =>
  html("select", { "aria-label": label, onchange }, options.map(([value, text]) => new Option(text, value)));

/** The number of the class that the page is narrowed to, or null. */
const chosenClass = () => (find("#class").value === "all" ? null : Number(find("#class").value));

function offerClasses(numbers, onchange) {
  const options = numbers.map((number) => new Option(data.classes[number].name, number));
  filled(find("#class"), { onchange }, [new Option("All", "all"), options]);
  find("#class-choice").hidden = !numbers.length;
}
