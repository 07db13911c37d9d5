// What the pages' scripts share. Users' text only ever goes into text nodes.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value); else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const number = (value, decimals = 0) => value == null ? "" :
  value.toLocaleString("en", { maximumFractionDigits: decimals }).replace(/^-(?=.*[1-9])/, "−").replace("-", "");
const signed = (value, decimals = 0) => number(value, decimals).replace(/^(?=[\d.,]*[1-9])/, "+");

// Keeps the choice if it is still on offer, or else takes the first of `preferred` that is.
function offer(select, values, preferred = [], label = String) {
  const options = [...new Set(values)].map(String), kept = select.options.length ? [select.value] : [];
  select.replaceChildren(...options.map((value) => new Option(label(value), value)));
  select.value = [...kept, ...preferred].find((value) => options.includes(value)) ?? options[0];
}
