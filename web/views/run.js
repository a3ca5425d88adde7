// One run: its progress and log while it runs, then the verdict and all that stands behind it.
import { api } from "../lib/api.js";
import { el, fill, refill } from "../lib/dom.js";
import { watch } from "../lib/live.js";
import { announce, setTrail } from "../lib/page.js";
import { moment } from "../lib/time.js";
import { urls } from "../lib/urls.js";
import {
  counts,
  gateText,
  headline,
  isFinished,
  isTable,
  runTitle,
  runnerName,
  sentence,
} from "../lib/wording.js";
import { progressBar, runBadge, statusOf } from "../parts/badge.js";
import { curvesSection } from "../parts/curves.js";
import { byline, commitLink, facts, heading, section } from "../parts/facts.js";
import { groupsTable } from "../parts/groups_table.js";
import { verbatim, withCode } from "../parts/notice.js";
import { blameOf, blameText, profileSummary } from "../parts/profile.js";
import { isStuck } from "../parts/queue.js";
import { resultsTable } from "../parts/results_table.js";
import { runActions, runDecisions, runExports } from "../parts/run_actions.js";
import { expectedEnd, provenance, runTrail } from "../parts/run_list.js";
import { runLog } from "../parts/run_log.js";
import { runMethod } from "../parts/run_method.js";
import { runStatus, silenceText } from "../parts/run_status.js";
import { columnFacts, tableFindings } from "../parts/run_variants.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Alert, Project, Run, Side, Summary, Waiting } from "../lib/types.js" */

/** @param {Side} side @param {Project} project */
function sideText({ commit, subject, name, label }, project) {
  const title = name && [el("strong", {}, name), " "];
  const parts = [title, commitLink(commit, project), " ", subject, label && ` (${label})`];
  return el("span", { class: "clamped" }, parts);
}

/** @param {{run: Run, followUps: Summary[], alerts: Alert[], waiting: Waiting | null,
 *   newer: number | null}} state @param {Project} project */
function overview({ run, followUps, alerts, waiting, newer }, project) {
  /** @param {number} id */
  const link = (id) => el("a", { href: urls.run(id) }, `run ${id}`);
  const cause = run.error?.split("\n").slice(1).join("\n");
  const patched = run.origin === "patch" ? "with the uploaded patches" : null;
  const blame = blameOf(run.id, run.profiles?.[0]);
  const warning = waiting?.reason ?? silenceText(run);
  /** @type {[string, Child][]} */
  const sides = [
    ["Head", sideText({ ...run.head, label: run.head.label ?? patched }, project)],
    ["Base", sideText(run.base, project)],
  ];
  const verdict = el(
    "div",
    {},
    el("p", { class: "finding headline" }, runBadge(run), " ", headline(run)),
    warning && el("p", { class: "warning" }, withCode(sentence(warning))),
    progressBar(run),
    byline(
      isFinished(run) ? !isTable(run) && counts(run) : expectedEnd(run),
      run.origin !== "variants" && gateText(run),
      run.state === "running" && `on ${runnerName(run.runner)}`,
      run.results.some(({ sliced }) => sliced) && "measured in time slices",
      ...alerts.map(({ id, state }) =>
        el("a", { href: urls.alert(id) }, `alert ${id} is ${state}`),
      ),
    ),
    runDecisions(run),
  );
  return [
    heading(
      runTitle(run),
      byline(
        run.variant ? ["One of the variants of ", link(run.id)] : `Run ${run.id}`,
        ...provenance(run),
        moment(run.created_ms),
        run.parent && ["follows up ", link(run.parent)],
        ...followUps.map(({ id }) => ["followed up by ", link(id)]),
      ),
      runActions(run),
    ),
    el(
      "div",
      { class: `card edged overview is-${statusOf(run)}` },
      verdict,
      facts([
        ...(isTable(run) ? columnFacts(run, project) : sides),
        ["Function", blame && el("span", { class: "clamped" }, blameText(blame))],
        ["Only", run.filters.join(", ")],
        ["Threshold", run.threshold !== null && `${run.threshold}%, as asked`],
      ]),
      cause && verbatim(cause),
      runStatus(run, waiting, newer),
      run.notes.length > 0 &&
        el(
          "ul",
          { class: "notes" },
          run.notes.map((note) => el("li", {}, withCode(note))),
        ),
    ),
  ];
}

/** @param {Run} run @param {URLSearchParams} query @param {Project} project */
function findings(run, query, project) {
  if (isTable(run)) return tableFindings(run, project);
  if (!run.results.length) return runMethod(run, project);
  return [
    resultsTable(run, query, {
      exports: runExports(run),
      hrefOf: (name) => urls.result(run.id, name),
    }),
    profileSummary(run.id, run.profiles ?? []),
    curvesSection(run),
    run.groups.length > 0 && section("Groups", groupsTable(run.groups)),
    runMethod(run, project),
  ];
}

/** Why a queued run cannot start without someone's help, or null. @param {Run} run */
async function obstacle({ id, state, held, project }) {
  if (state !== "queued" || held) return null;
  const entry = (await api.queue({ project })).queue.find(({ run }) => run.id === id);
  return entry && isStuck(entry) ? { waits_for: entry.waits_for, reason: entry.reason } : null;
}

/** The later run of a cancelled run's pull request, or null. @param {Run} run */
async function successor({ id, state, project, request }) {
  if (state !== "cancelled" || !request) return null;
  const [newest] = (await api.runs(project, { request: request.number, limit: 1 })).runs;
  return newest?.id > id ? newest.id : null;
}

/** A finished run's results never change, so only its summary is read again. @param {Run} run */
async function withFreshSummary(run) {
  if (run.variant) return run; // the summary is the whole table's
  return { ...run, ...(await api.summary(run.project, run.id)), base: run.base, head: run.head };
}

/** @type {import("../app.js").View} */
export async function show(main, query, id) {
  const [top, middle, log] = [el("div"), el("div"), runLog(id)];
  /** @type {Project} */
  let project;
  /** @type {boolean | undefined} */
  let wasFinished;
  /** @type {Run | undefined} */
  let finished;

  async function load() {
    const [run] = await Promise.all(
      finished ? [withFreshSummary(finished)] : [api.run(id), log.refresh()],
    );
    if (isFinished(run)) finished = run;
    const [{ runs: followUps }, { alerts }, waiting, newer] = await Promise.all([
      api.runs(null, { parent: run.id }),
      isFinished(run) ? api.alerts(run.project, { run: run.id }) : { alerts: [] },
      obstacle(run),
      successor(run),
      project ?? api.project(run.project).then((found) => (project = found)),
    ]);
    return { run, followUps, alerts, waiting, newer };
  }

  await watch(
    load,
    (state) => {
      const { run } = state;
      const trail = runTrail(run);
      setTrail([
        [run.project, urls.project(run.project)],
        ...trail.slice(0, -1),
        [trail[trail.length - 1][0]],
      ]);
      refill(top, overview(state, project));
      if (wasFinished === undefined) log.node.open = !isFinished(run) || run.verdict === "failed";
      log.node.hidden = run.state === "queued";
      if (isFinished(run) && !wasFinished) fill(middle, findings(run, query, project));
      if (isFinished(run) && wasFinished === false) {
        announce(headline(run));
        log.refresh();
      }
      wasFinished = isFinished(run);
    },
    ({ run }) => isFinished(run),
  );
  fill(main, top, middle, log.node);
}
