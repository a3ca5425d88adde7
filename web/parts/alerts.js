// What several views show of alerts.
import { el } from "../lib/dom.js";
import { moment } from "../lib/time.js";
import { urls } from "../lib/urls.js";
import { plural } from "../lib/wording.js";
import { badge } from "./badge.js";
import { byline, commitCode } from "./facts.js";
import { row, sheet } from "./sheet.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Alert, Range } from "../lib/types.js" */

export const sources = {
  run: "a paired run",
  anchor: "a run against the anchor",
  change: "a change point in the raw level",
};

/** The commits that may have done it: those that bisection found, or else all. @param {Alert} alert @returns {Range[]} */
export function suspectsOf(alert) {
  if (alert.culprit) return [{ from: alert.from, to: alert.culprit, commits: 1 }];
  return alert.bisection?.culprits.length ? alert.bisection.culprits : [alert];
}

/** @param {Range} range @param {(commit: string) => Child} show a commit */
export function rangeText({ from, to, commits }, show = commitCode) {
  if (commits === 1) return [show(to.commit), " ", to.subject];
  const count = commits === null ? "The commits" : plural(commits, "commit");
  return [`${count} after `, show(from.commit), " up to ", show(to.commit)];
}

/** @param {Alert} alert @param {boolean} withProject */
function alertRow(alert, withProject) {
  const { id, state, title, accepted, bisection } = alert;
  const [first, ...others] = suspectsOf(alert);
  return row(state, {
    verdict: badge(state),
    name: [
      el("a", { class: "clamped", href: urls.alert(id) }, title),
      byline(`Alert ${id}`, withProject && alert.project, `from ${sources[alert.source]}`),
    ],
    outcome: [
      el("div", { class: "clamped" }, rangeText(first)),
      byline(
        others.length > 0 && `and ${others.length} more`,
        bisection?.state === "running" && `bisecting, ${plural(bisection.runs, "run")} so far`,
        bisection?.state === "found" && "found by bisection",
        accepted && `accepted by ${accepted.by}`,
      ),
    ],
    when: moment(alert.created_ms),
  });
}

/** @param {Alert[]} alerts @param {boolean} withProject @param {Child} [foot] */
export function alertList(alerts, withProject, foot) {
  const titles = { verdict: "State", name: "Loss", outcome: "Cause", when: "Raised" };
  const rows = alerts.map((alert) => alertRow(alert, withProject));
  return sheet("alerts", titles, el("tbody", {}, rows), foot);
}
