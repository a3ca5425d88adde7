// The runs that narrowed an alert down to its commit.
import { intervalBar, reachOf, scaleLabels } from "../charts/interval_bar.js";
import { el } from "../lib/dom.js";
import { bounds, compare } from "../lib/figures.js";
import { urls } from "../lib/urls.js";
import { plural, sentence } from "../lib/wording.js";
import { rangeText } from "./alerts.js";
import { badge } from "./badge.js";
import { byline, section } from "./facts.js";
import { row, sheet } from "./sheet.js";

/** @import { Bisection } from "../lib/types.js" */

const outcomes = {
  running: "Still looking",
  found: "Found",
  range: "Narrowed down to a range",
  none: "The loss did not show again",
  stopped: "Stopped",
};

/** @param {Bisection} bisection */
function stepsTable({ steps }) {
  const intervals = steps.map(({ compare, low, high }) => ({ compare, low, high }));
  const reach = reachOf(intervals);
  const titles = {
    name: "Step",
    compare: "Compare",
    drawn: scaleLabels(reach),
    bounds: "Interval",
    verdict: "Verdict",
  };
  const rows = steps.map((step, i) => {
    const cells = {
      name: [
        el("a", { href: urls.run(step.run) }, `Run ${step.run}`),
        byline(rangeText({ from: step.base, to: step.head, commits: step.commits })),
      ],
      compare: compare(intervals[i]),
      drawn: intervalBar(intervals[i], step.verdict ?? "unpaired", reach),
      bounds: bounds(intervals[i]),
      verdict: badge(step.verdict ?? step.state),
    };
    return row(step.verdict ?? "", cells, titles);
  });
  return sheet("steps", titles, el("tbody", {}, rows), null);
}

/** @param {Bisection} bisection */
export function bisectionSection(bisection) {
  const { state, name, runs, most_runs: most, note, steps } = bisection;
  const effort = state === "running" ? `${runs} of at most ${most} runs` : plural(runs, "run");
  const said = `${outcomes[state]} after ${effort} of ${name}. ${note ? sentence(note) : ""}`;
  return section(
    "Bisection",
    el("p", { class: "hint lead" }, said),
    steps.length > 0 && stepsTable(bisection),
  );
}
