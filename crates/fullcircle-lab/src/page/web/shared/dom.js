// Making elements and text. Whatever comes from a match goes into the page as text nodes, and never as markup.

export const PALETTE = ["#d55e00", "#8c6d31", "#cc79a7", "#c9a400", "#009e73", "#7b4fc9", "#56b4e9", "#0b3f8f"];
export const INK = "#1d2430";

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/** @param {string} selector */
export const $ = (selector) => find(selector, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} text */
export const warning = (text) => make("p", { className: "warning" }, text);

/** @param {string} colour */
export function swatch(colour) {
  const element = make("span", { className: "swatch" });
  element.style.background = colour;
  return element;
}

/**
 * A table with a heading for each column and for each row.
 * @param {(Node | string)[]} heads
 * @param {(Node | string)[][]} rows
 */
export function tableOf(heads, rows) {
  const head = make("tr", {}, ...heads.map((text) => make("th", { scope: "col" }, text)));
  const lines = rows.map(([name, ...cells]) =>
    make("tr", {}, make("th", { scope: "row" }, name), ...cells.map((cell) => make("td", {}, cell))),
  );
  return make("table", {}, make("thead", {}, head), make("tbody", {}, ...lines));
}

/**
 * A number to so many significant digits.
 * @param {number | null | undefined} value
 */
export function digits(value, count = 3) {
  return value === null || value === undefined ? "–" : String(Number(value.toPrecision(count)));
}

/** @type {(count: number, thing: string) => string} */
export const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("a canvas cannot be drawn on");
  return context;
}
