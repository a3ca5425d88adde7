// Controls that narrow a list, and keep their setting in the address.
import { el } from "../lib/dom.js";
import { here, remember } from "../lib/urls.js";

/** A search box for names, and the test that it stands for. @param {URLSearchParams} query @param {() => void} changed */
export function nameFilter(query, changed) {
  const label = "Filter by name";
  const input = el("input", {
    type: "search",
    autocomplete: "off",
    placeholder: label,
    "aria-label": label,
    value: query.get("q"),
  });
  input.addEventListener("input", () => {
    changed();
    remember({ q: input.value });
  });
  /** Every word must be in the name. @param {{name: string}} item */
  const accepts = ({ name }) =>
    input.value
      .toLowerCase()
      .split(" ")
      .every((word) => name.toLowerCase().includes(word));
  return { input, accepts };
}

/**
 * @param {string} label @param {[value: string, text: string][]} options @param {string | null} chosen
 * @param {(value: string) => void} changed
 */
export function choice(label, options, chosen, changed) {
  const select = el(
    "select",
    // After Back, the browser would restore a choice that the address may no longer hold.
    { "aria-label": label, autocomplete: "off" },
    options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)),
  );
  select.addEventListener("change", () => changed(select.value));
  return select;
}

/** A check box that shows more. @param {string} text @param {() => void} changed */
export function toggle(text, changed) {
  const input = el("input", { type: "checkbox", autocomplete: "off" });
  input.addEventListener("change", changed);
  return { input, label: el("label", { class: "toggle" }, input, text) };
}

/**
 * Links to this view with one parameter changed, from its first page.
 * @param {string} label @param {string} key @param {Record<string, string>} texts by value @param {string} chosen
 * @param {string} place on the page, to come back to
 */
export function segments(label, key, texts, chosen, place = "") {
  const links = Object.entries(texts).map(([value, text]) => {
    const href = here({ [key]: value, before: null }) + place;
    return el("a", { href, "aria-current": value === chosen && "true" }, text);
  });
  return el("nav", { class: "segments", "aria-label": label }, links);
}
