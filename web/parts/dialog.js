// Modal dialogs. They stand outside `main`, so a view that redraws itself leaves them alone.
import { button, el } from "../lib/dom.js";
import { sentence } from "../lib/wording.js";
import { form } from "./form.js";
import { withCode } from "./notice.js";

/** @import { Child } from "../lib/dom.js" */

/** @param {string} title @param {...Child} content */
function openDialog(title, ...content) {
  const dialog = el("dialog", { "aria-label": title }, el("h2", {}, title), ...content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Shows a form until `send` succeeds (true) or the reader backs out (false).
 * @param {string} title @param {Child[]} content @param {string} verb
 * @param {() => Promise<unknown>} send @returns {Promise<boolean>}
 */
export function ask(title, content, verb, send) {
  const back = button("Back", () => dialog.close());
  const dialog = openDialog(
    title,
    form(content, verb, () => send().then(() => dialog.close("sent")), back),
  );
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "sent")),
  );
}

/** @param {string} title @param {...Child} content */
export function inform(title, ...content) {
  const close = button("Close", () => dialog.close());
  const dialog = openDialog(title, ...content, el("div", { class: "buttons" }, close));
  return dialog;
}

/** @param {string} title @param {unknown} error */
export function showFailure(title, error) {
  inform(title, el("p", {}, withCode(sentence(/** @type {Error} */ (error).message))));
}
