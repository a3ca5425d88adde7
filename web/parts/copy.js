// Copying text. Only a page served over TLS or from localhost has the clipboard's API, and many a
// server on a private network is neither.
import { button, el, fill } from "../lib/dom.js";
import { announce } from "../lib/page.js";
import { inform, showFailure } from "./dialog.js";
import { verbatim } from "./notice.js";

/** Leaves the text selected in a dialog if even the old way fails. @param {string} text */
function copyBySelection(text) {
  const box = el("textarea", { readonly: true, rows: 12, "aria-label": "Text to copy" }, text);
  const dialog = inform("Copy this text", box);
  box.select();
  const copied = document.execCommand("copy");
  if (copied) dialog.close();
  return copied;
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyBySelection(text);
  }
}

/** @param {string} label @param {() => string | Promise<string>} textOf */
export function copyButton(label, textOf) {
  const sign = el("span", { class: "sign", "aria-hidden": "true" });
  return button([label, sign], async () => {
    try {
      if (!(await copy(await textOf()))) return;
    } catch (error) {
      showFailure("Could not copy", error);
      return;
    }
    announce("Copied");
    fill(sign, " ✓");
    setTimeout(() => fill(sign), 2000);
  });
}

/** A command or other text to take away. @param {string} text */
export function snippet(text) {
  return el(
    "div",
    { class: "snippet" },
    verbatim(text),
    copyButton("Copy", () => text),
  );
}
