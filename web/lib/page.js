// What surrounds every view: the title, the breadcrumbs, the word on the connection.
import { el, fill } from "./dom.js";

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {[label: string, href?: string][]} steps the last is this page */
export function setTrail(steps) {
  document.title = [...steps.map(([label]) => label).reverse(), "Tare"].join(" · ");
  fill(
    part("trail"),
    steps.map(([label, href]) =>
      href ? el("li", {}, el("a", { href }, label)) : el("li", { "aria-current": "page" }, label),
    ),
  );
}

/** @param {boolean} connected */
export function setConnected(connected) {
  const text = connected ? "" : "No answer from the server; trying again";
  if (part("connection").textContent !== text) fill(part("connection"), text);
}

/** Tells a screen reader of a change that others see. @param {string} text */
export const announce = (text) => fill(part("announcer"), text);
