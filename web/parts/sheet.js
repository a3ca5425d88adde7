// A plain table on a card. A cell's key is its class, by which the style sheet places it on a phone.
import { el } from "../lib/dom.js";

/** @import { Child } from "../lib/dom.js" */

/**
 * @param {string} status @param {Record<string, Child>} cells
 * @param {Record<string, Child>} titles for a phone, where the table has no head
 */
export function row(status, cells, titles = {}) {
  const nodes = Object.entries(cells).map(([key, cell]) => {
    const title = titles[key];
    return el("td", { class: key, "data-title": typeof title === "string" && title }, cell);
  });
  return el("tr", { class: status && `is-${status}` }, nodes);
}

/** @param {string} name @param {Record<string, Child>} titles @param {HTMLElement} body @param {Child} foot */
export function sheet(name, titles, body, foot) {
  const heads = Object.entries(titles).map(([key, title]) =>
    el("th", { class: key, scope: "col" }, title),
  );
  return el(
    "div",
    { class: "card sheet" },
    el("table", { class: name }, el("thead", {}, el("tr", {}, heads)), body),
    foot,
  );
}

/** A long name folds after a slash. @param {string} name */
export const breakable = (name) => name.split(/(?<=\/)/).flatMap((part) => [part, el("wbr")]);
