// A run's log. It is fetched only while it is open, and follows its end unless the reader scrolls up.
import { api } from "../lib/api.js";
import { el } from "../lib/dom.js";

/** @param {string} id */
export function runLog(id) {
  const text = el("pre", { class: "log", tabindex: 0, role: "group", "aria-label": "Log" });
  const link = el("a", { href: `api/v1/runs/${id}/log` }, "As plain text");
  const summary = el("summary", {}, el("h2", {}, "Log"));
  const node = el("details", { class: "card" }, summary, text, el("p", { class: "hint" }, link));
  let asked = 0;

  async function refresh() {
    if (!node.open) return;
    const turn = ++asked;
    const log = await api.log(id).catch((error) => text.textContent || `${error.message}`);
    const shown = log || "Nothing has been logged.";
    if (turn !== asked || shown === text.textContent) return;
    const atEnd = text.scrollHeight - text.scrollTop - text.clientHeight < 24;
    text.textContent = shown;
    if (atEnd) text.scrollTop = text.scrollHeight;
  }

  node.addEventListener("toggle", refresh);
  return { node, refresh };
}
