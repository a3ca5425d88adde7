// Runs, newest first, under the filters that the address names.
import { api } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { countdown, duration, moment } from "../lib/time.js";
import { here, serverAddress, urls } from "../lib/urls.js";
import { counts, headline, runTitle } from "../lib/wording.js";
import { badge, progressBar, statusOf } from "./badge.js";
import { byline, commitCode, requestLink, toolbar } from "./facts.js";
import { choice, segments } from "./filters.js";
import { notice } from "./notice.js";
import { pageLinks } from "./paged.js";
import { row, sheet } from "./sheet.js";

/** @import { RunPage, Summary } from "../lib/types.js" */

const FILTERS = ["verdict", "state", "branch", "origin", "request", "head", "before"];

/** @param {string | null} project @param {URLSearchParams} query */
export function loadRuns(project, query) {
  const filters = Object.fromEntries(FILTERS.map((key) => [key, query.get(key)]));
  return api.runs(project, { ...filters, state: filters.state ?? "finished", limit: 25 });
}

/** The origins that are worth a word. @type {Record<string, string>} */
const purposes = {
  patch: "uploaded patch",
  backfill: "backfill",
  anchor: "against the anchor",
  bisect: "bisection",
};

/** Where a run came from, for a byline. @param {Summary} run */
export function provenance(run) {
  return [requestLink(run) ?? run.branch, purposes[run.origin], run.labels.join(", ")];
}

/** @param {Summary} run @param {boolean} withProject */
export function runName(run, withProject) {
  const { id, project, head } = run;
  return [
    el("a", { class: "clamped", href: urls.run(id) }, runTitle(run)),
    byline(`Run ${id}`, withProject && project, ...provenance(run), commitCode(head.commit)),
  ];
}

/** @param {Summary} run */
export function expectedEnd({ expected_end_ms: end }) {
  return end !== null && ["ends ", countdown(end)];
}

/** @param {Summary} run @param {boolean} withProject */
function runRow(run, withProject) {
  const { started_ms: started, finished_ms: finished } = run;
  return row(statusOf(run), {
    verdict: badge(statusOf(run)),
    name: runName(run, withProject),
    outcome: [
      el("div", { class: "clamped" }, headline(run)),
      progressBar(run),
      byline(counts(run), run.accepted && `accepted by ${run.accepted.by}`),
    ],
    when: [
      moment(run.created_ms),
      byline(started && finished && `took ${duration((finished - started) / 1000)}`),
    ],
  });
}

/** @param {URLSearchParams} query */
function verdictLinks(query) {
  const all = {
    "": "All",
    regression: "Regressions",
    inconclusive: "Inconclusive",
    failed: "Failed",
  };
  return segments("Filter by verdict", "verdict", all, query.get("verdict") ?? "");
}

/** @param {URLSearchParams} query */
function originChoice(query) {
  const origins = Object.entries({
    "": "Any origin",
    push: "Pushes",
    pull: "Pull requests",
    request: "Gate and compare",
    patch: "Patches",
    anchor: "Against the anchor",
    bisect: "Bisections",
    backfill: "Backfill",
  });
  return choice("Filter by origin", origins, query.get("origin"), (origin) =>
    location.assign(here({ origin, before: null })),
  );
}

/** Names the filters that have no control of their own. @param {URLSearchParams} query */
function narrowing(query) {
  const keys = FILTERS.filter(
    (key) => query.get(key) && !["verdict", "origin", "before"].includes(key),
  );
  const said = keys.map((key) => `${key} ${query.get(key)}`).join(", ");
  const link = el("a", { href: location.pathname }, "Show all");
  return said && el("p", { class: "hint lead" }, `Only ${said}. `, link);
}

/** @param {RunPage} page @param {URLSearchParams} query @param {boolean} withProject */
function table({ runs, next }, query, withProject) {
  const titles = { verdict: "Verdict", name: "Change", outcome: "Outcome", when: "Asked" };
  const body = el(
    "tbody",
    {},
    runs.map((run) => runRow(run, withProject)),
  );
  return sheet("runs", titles, body, pageLinks("runs", query, next && runs.at(-1)?.id));
}

/** @param {URLSearchParams} query @param {string | null} project */
function emptyList(query, project) {
  if (FILTERS.some((key) => query.has(key))) {
    return notice(
      "No run matches this filter.",
      el("a", { href: location.pathname }, "See all runs"),
    );
  }
  return notice(
    "No run has finished yet. One starts when a webhook arrives or the gate asks for it:",
    el("code", {}, `tare gate --server ${serverAddress()} --project ${project ?? "NAME"} HEAD`),
  );
}

/** @param {RunPage} page @param {URLSearchParams} query @param {string | null} project null for all */
export function runList(page, query, project) {
  return el(
    "section",
    {},
    toolbar(
      query.has("state") ? "Runs" : "Finished runs",
      originChoice(query),
      verdictLinks(query),
    ),
    narrowing(query),
    page.runs.length ? table(page, query, !project) : emptyList(query, project),
  );
}
