// Which functions a slowdown lies in.
import { flameGraph } from "../charts/flame_graph.js";
import { el, svg } from "../lib/dom.js";
import { percent, signed } from "../lib/figures.js";
import { urls } from "../lib/urls.js";
import { sentence } from "../lib/wording.js";
import { toolbar } from "./facts.js";
import { paged } from "./paged.js";
import { row, sheet } from "./sheet.js";

/** @import { Blame, Cost, Profile } from "../lib/types.js" */

const FEW = 3;

/** @param {Cost} cost */
const kindOf = ({ gain, clear }) =>
  clear ? (gain > 0 ? "regression" : "improvement") : "unchanged";

/** The function that gained most, if it stands out from the noise. @param {number} run @param {Profile} [profile] @returns {Blame | null} */
export function blameOf(run, profile) {
  const cost = profile?.functions.find(({ clear, gain }) => clear && gain > 0);
  return profile && cost ? { ...cost, href: urls.profile(run, profile.result) } : null;
}

/** @param {Blame} blame */
export function blameText({ name, gain, href }) {
  return [el("a", { href }, el("code", {}, name)), ` added ${percent(gain, 1)} to the profile`];
}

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
function functionsTable({ functions, error }, first) {
  if (error) return el("p", { class: "card" }, `No profile: ${sentence(error)}`);
  const titles = {
    name: "Function",
    head: "Head",
    base: "Base",
    compare: "Added",
    drawn: el("span", { class: "unseen" }, "Added, drawn"),
  };
  const body = el("tbody");
  const more = paged("functions", body, functions, first, (cost) => [
    row(
      kindOf(cost),
      {
        name: [
          el("code", {}, cost.name),
          !cost.clear && el("span", { class: "tag" }, "within noise"),
        ],
        head: percent(cost.head, 1),
        base: percent(cost.base, 1),
        compare: signed(cost.gain, 1),
        drawn: gainBar(cost, functions),
      },
      titles,
    ),
  ]);
  return sheet("functions", titles, body, more);
}

/** @param {Profile} profile */
export const profileTitle = ({ functions, error }) =>
  functions.some(({ clear, gain }) => clear && gain > 0)
    ? "Functions that cost more"
    : error
      ? "No profile"
      : "No function stands out from the noise";

/** How to read the figures. @param {Profile} profile */
function profileLegend({ error, profiler, event, total, note }) {
  const cost = profiler === "malloc" || event === "instructions" ? event : "CPU time";
  return (
    !error &&
    el(
      "p",
      { class: "hint" },
      `Each function's own ${cost} by ${profiler}, in percent of the base's whole for the same work. `,
      `The head adds up to ${percent(total.head, 1)}. `,
      note,
    )
  );
}

/** All its functions, and the flame graph if it has its stacks. @param {Profile} profile */
export function profileDetails(profile) {
  const { stacks = [] } = profile;
  return [
    functionsTable(profile, 5),
    profileLegend(profile),
    stacks.length > 0 && [
      flameGraph(stacks, profile.functions),
      el(
        "p",
        { class: "hint" },
        "Callers stand above their callees. A frame's figure is what it added itself: red is more, green is less, and pale is within the noise. Click one to zoom.",
      ),
    ],
  ];
}

/** @param {number} run @param {Profile} profile */
function otherProfile(run, profile) {
  const blame = blameOf(run, profile);
  const href = urls.profile(run, profile.result);
  return [el("a", { href }, profile.result), blame && [", where ", blameText(blame)]];
}

/** The functions that gained most in the first profile, and the way to the rest. @param {number} run @param {Profile[]} profiles */
export function profileSummary(run, [profile, ...others]) {
  if (!profile) return null;
  const href = urls.profile(run, profile.result);
  const link = !profile.error && el("a", { href }, "All functions and the flame graph");
  return el(
    "section",
    {},
    toolbar(`${profileTitle(profile)} in ${profile.result}`, link),
    functionsTable({ ...profile, functions: profile.functions.slice(0, FEW) }, FEW),
    profileLegend(profile),
    others.map((other) => el("p", { class: "hint" }, "Also profiled: ", otherProfile(run, other))),
  );
}
