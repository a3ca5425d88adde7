// Which functions a slowdown lies in.
import { el, svg } from "../lib/dom.js";
import { percent, signed } from "../lib/figures.js";
import { urls } from "../lib/urls.js";
import { sentence } from "../lib/wording.js";
import { toolbar } from "./facts.js";
import { paged } from "./paged.js";
import { row, sheet } from "./sheet.js";

/** @import { Cost, Profile } from "../lib/types.js" */

/** @param {Cost} cost */
const kindOf = ({ gain, clear }) =>
  clear ? (gain > 0 ? "regression" : "improvement") : "unchanged";

/** A bar from nought, on a scale that takes in every function. @param {Cost} cost @param {Cost[]} all */
function gainBar({ gain }, all) {
  const gains = all.map((each) => each.gain);
  const [least, most] = [Math.min(0, ...gains), Math.max(1, ...gains)];
  /** @param {number} points */
  const length = (points) => `${(100 * points) / (most - least)}%`;
  return svg(
    "svg",
    { class: "bar", "aria-hidden": "true" },
    svg("rect", {
      class: "gain",
      x: length(Math.min(0, gain) - least),
      width: length(Math.abs(gain)),
      y: "30%",
      height: "40%",
    }),
    svg("line", { class: "par", x1: length(-least), x2: length(-least), y2: "100%" }),
  );
}

/** @param {Profile} profile @param {number} first how many rows to show before "Show more" */
export function functionsTable({ functions, error }, first) {
  if (error) return el("p", { class: "card" }, `No profile: ${sentence(error)}`);
  const titles = {
    name: "Function",
    patched: "Patched",
    master: "Master",
    compare: "Gain",
    drawn: el("span", { class: "unseen" }, "Gain, drawn"),
    change: "Beyond noise",
  };
  const body = el("tbody");
  const more = paged(body, functions, first, (cost) => [
    row(
      kindOf(cost),
      {
        name: el("code", {}, cost.name),
        patched: percent(cost.head, 1),
        master: percent(cost.base, 1),
        compare: signed(cost.gain, 1),
        drawn: gainBar(cost, functions),
        change: cost.clear ? "yes" : "no",
      },
      titles,
    ),
  ]);
  return sheet("functions", titles, body, more);
}

/** How to read the figures. @param {Profile} profile */
export function profileLegend({ error, profiler, event, total, note }) {
  const cost = event === "instructions" ? "instructions" : "CPU time";
  return (
    !error &&
    el(
      "p",
      { class: "hint" },
      `Each function's own ${cost} by ${profiler}, in percent of master's whole for the same work. `,
      `Patched adds up to ${percent(total.head, 1)}. `,
      note,
    )
  );
}

/** The functions that gained most, and the way to the rest. @param {number} run @param {Profile} profile */
export function profileSummary(run, profile) {
  const href = `${urls.result(run, profile.result)}#profile`;
  const link = !profile.error && el("a", { href }, "All functions and the flame graph");
  return el(
    "section",
    {},
    toolbar(`Where ${profile.result} lost it`, link),
    functionsTable({ ...profile, functions: profile.functions.slice(0, 4) }, 4),
    profileLegend(profile),
  );
}
