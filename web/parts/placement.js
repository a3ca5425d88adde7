// A run's result on the history of the default branch, whether or not its head is on that branch.
import { historyChart, historyKey } from "../charts/history_chart.js";
import { api, unlessMissing } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { urls } from "../lib/urls.js";
import { toolbar } from "./facts.js";
import { notice } from "./notice.js";

/** @import { Drawing } from "../charts/paint.js" */
/** @import { History, Project, Result, Run } from "../lib/types.js" */

const POINTS = 60;

/** The head, at its base's level times the ratio. @param {History} history @param {Result} result @returns {Drawing["guest"]} */
function guestOf({ points, focus }, { compare, low, high, better, verdict }) {
  if (focus === null || !compare) return undefined;
  const level = points[focus].level ?? points[focus].value;
  /** @param {number | null} share */
  const at = (share) =>
    level * (better === "higher" ? (share || compare) / 100 : 100 / (share || compare));
  return { index: focus, value: at(compare), low: at(low), high: at(high), kind: verdict };
}

/** @param {Run} run @param {Result} result @param {Project} project */
export async function placement(run, result, project) {
  const { name } = result;
  const onBranch =
    run.branch === project.branch && !run.untrusted && run.origin !== "patch" && !run.variant;
  const machine = run.machine?.id;
  const until = (onBranch ? run.head : run.base).commit;
  const history = await unlessMissing(
    api.history(project.name, { name, machine, until, limit: POINTS }),
  );
  const branch = project.branch ?? "the default branch";
  const link = el("a", { href: urls.history(project.name, name) }, "History of this benchmark");
  const title = toolbar(`Its place on ${branch}`, link);
  if (!history?.points.length) {
    const text = `This machine has no history of it on ${branch} that reaches back to this run.`;
    return el("section", {}, title, notice(text));
  }
  const { points, focus } = history;
  const own = onBranch && focus !== null && points[focus].commit === until;
  const guest = onBranch ? undefined : guestOf(history, result);
  const flags =
    focus !== null && (own || guest)
      ? [{ index: focus, text: own ? "this run" : "its base", ink: "text" }]
      : [];
  const { figure } = historyChart(history, project, {
    guest,
    flags,
    start: focus ?? undefined,
    height: 260,
  });
  return el(
    "section",
    {},
    title,
    figure,
    historyKey(history, guest && "The head branches off its base, with its interval."),
  );
}
