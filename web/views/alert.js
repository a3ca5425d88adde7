// One alert: what was lost, the commit that did it, how that was found, and the functions to look at.
import { historyChart, historyKey } from "../charts/history_chart.js";
import { intervalBar, reachOf, scaleLabels } from "../charts/interval_bar.js";
import { api, unlessMissing } from "../lib/api.js";
import { el, fill, refill } from "../lib/dom.js";
import * as figures from "../lib/figures.js";
import { watch } from "../lib/live.js";
import { setTrail } from "../lib/page.js";
import { moment } from "../lib/time.js";
import { urls } from "../lib/urls.js";
import { actionButton, decisionLine, reasonDialog } from "../parts/action.js";
import { rangeText, sources, suspectsOf } from "../parts/alerts.js";
import { badge } from "../parts/badge.js";
import { bisectionSection } from "../parts/bisection.js";
import { byline, commitLink, heading, section, toolbar } from "../parts/facts.js";
import { paged } from "../parts/paged.js";
import { profileSummary } from "../parts/profile.js";
import { row, sheet } from "../parts/sheet.js";

/** @import { Alert, Loss, Project } from "../lib/types.js" */

const fixes = {
  recovered: "recovered at ",
  remeasured: "taken back by more data at ",
  rewritten: "the commit left the branch at ",
};

/** @param {Alert} alert */
function actions({ id, project, state, can_bisect: canBisect }) {
  const accept = () =>
    reasonDialog(
      `Accept the loss of alert ${id}`,
      "It no longer counts against the branch's health. It is kept, with your name and reason.",
      (reason) => api.actOnAlert(id, "accept", { reason }),
    );
  return el(
    "div",
    { class: "buttons" },
    canBisect && actionButton("Bisect", "submit", project, () => api.actOnAlert(id, "bisect")),
    state === "open" && actionButton("Accept the loss…", "admin", project, accept),
  );
}

/** @param {Alert} alert @param {Project} project */
function overview(alert, project) {
  const { id, state, run, machine, fixed_ms: fixed } = alert;
  const suspects = suspectsOf(alert);
  const pinned = suspects.every(({ commits }) => commits === 1);
  const source = sources[alert.source];
  const causes = suspects.map((range) =>
    el(
      "p",
      { class: "cause" },
      rangeText(range, (commit) => commitLink(commit, project)),
    ),
  );
  return [
    heading(
      alert.title,
      byline(
        `Alert ${id}`,
        ["from ", run ? el("a", { href: urls.run(run) }, source) : source],
        moment(alert.created_ms),
        `machine: ${machine.cpu ?? machine.id}`,
      ),
      actions(alert),
    ),
    el(
      "div",
      { class: `card edged stack is-${state}` },
      el(
        "p",
        { class: "finding headline" },
        badge(state),
        " ",
        pinned ? "The loss came with" : "The loss came within",
      ),
      causes,
      decisionLine("Accepted", alert.accepted),
      fixed !== null &&
        el("p", { class: "decision" }, el("strong", {}, "Fixed"), " ", moment(fixed)),
    ),
  ];
}

/** @param {Alert} alert @param {Project} project */
function losses({ results, machine, to }, project) {
  const reach = reachOf(results);
  const titles = {
    name: "Benchmark",
    compare: "Compare",
    drawn: scaleLabels(reach),
    bounds: "Interval",
    change: "Change",
    verdict: "Now",
  };
  /** @param {Loss} loss */
  const lossRow = (loss) => {
    const { name, fixed, run } = loss;
    const href = urls.history(project.name, name, { machine: machine.id, around: to.commit });
    const cells = {
      name: [
        el("a", { href }, name),
        byline(
          run && el("a", { href: urls.result(run, name) }, `in run ${run}`),
          fixed &&
            (fixed.commit
              ? [fixes[fixed.how], commitLink(fixed.commit, project)]
              : fixes[fixed.how].replace(/ at $/, "")),
        ),
      ],
      compare: figures.compare(loss),
      drawn: intervalBar(loss, "regression", reach),
      bounds: figures.bounds(loss),
      change: figures.change({ ...loss, verdict: "regression" }),
      verdict: fixed ? badge("fixed") : badge("regression", "still lost"),
    };
    return [row(fixed ? "" : "regression", cells, titles)];
  };
  const body = el("tbody");
  return section("What was lost", sheet("losses", titles, body, paged(body, results, 50, lossRow)));
}

/** The worst result around the loss. @param {Alert} alert @param {Project} project */
async function level(alert, project) {
  const [{ name }, { from, to }] = [alert.results[0], suspectsOf(alert)[0]];
  const window = { machine: alert.machine.id, around: to.commit };
  const limit = Math.min(1000, 60 + 2 * (alert.commits ?? 0));
  const history = await unlessMissing(api.history(project.name, { name, ...window, limit }));
  if (!history?.points.length) return null;
  const last = history.focus ?? history.points.length - 1;
  const first = history.points.findIndex(({ commit }) => commit === from.commit);
  /** @type {[number, number]} */
  const shade = [first < 0 ? Math.max(0, last - 1) : first, last];
  return el(
    "section",
    {},
    toolbar(
      `${name} around the loss`,
      el("a", { href: urls.history(project.name, name, window) }, "Whole history"),
    ),
    historyChart(history, project, { shade, start: last, height: 260 }).figure,
    historyKey(history, "shaded: where the loss came"),
  );
}

/** The run that has just the culprit in it, if there is one. @param {Alert} alert */
function sharpestRun(alert) {
  const { to } = suspectsOf(alert)[0];
  const steps = alert.bisection?.steps ?? [];
  const step = steps.findLast(
    ({ head, commits, verdict }) =>
      commits === 1 && head.commit === to.commit && verdict === "regression",
  );
  return step?.run ?? alert.run;
}

/** @param {Alert} alert */
async function why(alert) {
  const id = sharpestRun(alert);
  const { profiles } = id ? await api.profiles(id) : { profiles: [] };
  const names = alert.results.map(({ name }) => name);
  const profile = profiles.find(({ result, error }) => !error && names.includes(result));
  return id && profile ? profileSummary(id, profile) : null;
}

/** @type {import("../app.js").View} */
export async function show(main, _query, id) {
  const project = await api.project((await api.alert(id)).project);
  const [top, steps, evidence] = [el("div"), el("div"), el("div")];
  let [suspects, drawing] = ["", Promise.resolve()];
  await watch(
    () => api.alert(id),
    (alert) => {
      setTrail([
        [project.name, urls.project(project.name)],
        ["Alerts", urls.alerts(project.name)],
        [`Alert ${alert.id}`],
      ]);
      refill(top, overview(alert, project), losses(alert, project));
      refill(steps, alert.bisection && bisectionSection(alert.bisection));
      if (
        suspects ===
        (suspects = JSON.stringify(suspectsOf(alert).map(({ from, to }) => [from, to])))
      )
        return;
      drawing = Promise.all([why(alert), level(alert, project)]).then((parts) =>
        fill(evidence, parts),
      );
    },
    ({ state }) => state === "fixed",
  );
  await drawing;
  fill(main, top, evidence, steps);
}
