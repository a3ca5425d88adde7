// Forms that are sent by script, and show the server's refusal beside their button.
import { el, fill } from "../lib/dom.js";
import { sentence } from "../lib/wording.js";
import { withCode } from "./notice.js";

/** @import { Child } from "../lib/dom.js" */

let fields = 0;

/** @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export function field(label, control, hint) {
  control.id = `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return el(
    "div",
    { class: "field" },
    el("label", { for: control.id }, label),
    control,
    hint && el("p", { class: "hint", id: `${control.id}-hint` }, hint),
  );
}

/**
 * @param {Child[]} content @param {string} verb on the button
 * @param {() => Promise<unknown>} send what it throws is shown, and the form stays filled in
 * @param {Child} [beside] more buttons
 */
export function form(content, verb, send, beside) {
  const problem = el("p", { class: "problem", role: "alert" });
  const submit = el("button", { class: "primary" }, verb);
  const node = el("form", {}, ...content, problem, el("div", { class: "buttons" }, submit, beside));
  node.addEventListener("submit", async (event) => {
    event.preventDefault();
    // A button that is really disabled would drop the keyboard's focus.
    if (submit.ariaDisabled === "true") return;
    submit.ariaDisabled = "true";
    fill(problem);
    await send().catch((error) => fill(problem, withCode(sentence(error.message))));
    submit.ariaDisabled = null;
  });
  return node;
}
