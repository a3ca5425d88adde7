import { el } from "../lib/dom.js";

/** @import { Child } from "../lib/dom.js" */

/** What stands where there is nothing to show: why, and what to do. @param {...Child} paragraphs */
export function notice(...paragraphs) {
  return el(
    "div",
    { class: "card notice" },
    paragraphs.map((text) => text && el("p", {}, text)),
  );
}

/** A program's output or a command; the keyboard can scroll it. @param {string} text */
export function verbatim(text) {
  return el("pre", { tabindex: 0 }, text);
}

/** A message of the server's, whose commands stand between backticks. @param {string} text */
export function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? el("code", {}, part) : part));
}
