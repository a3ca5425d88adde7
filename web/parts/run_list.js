// Runs, newest first, under the filters that the address names.
import { api } from "../lib/api.js";
import { el, refill } from "../lib/dom.js";
import { live, refresh } from "../lib/live.js";
import { countdown, duration, moment } from "../lib/time.js";
import { currentQuery, here, remember, serverAddress, urls } from "../lib/urls.js";
import { counts, decider, headline, runTitle, tellingLine } from "../lib/wording.js";
import { progressBar, runBadge, statusOf } from "./badge.js";
import { byline, commitCode, requestLink, toolbar } from "./facts.js";
import { choice, segments } from "./filters.js";
import { notice, orRefusal, refusalNotice } from "./notice.js";
import { pageLinks } from "./paged.js";
import { row, sheet } from "./sheet.js";

/** @import { RunPage, Summary } from "../lib/types.js" */

const FILTERS = ["verdict", "state", "branch", "origin", "request", "head", "before"];

/** The runs that Tare starts by itself would drown these. */
const ASKED_FOR = "push,pull,request,patch,variants";

/** @param {string | null} project */
async function loadRuns(project) {
  const query = currentQuery();
  const filters = Object.fromEntries(FILTERS.map((key) => [key, query.get(key)]));
  const { state, origin } = filters;
  const usual = state || filters.head ? null : ASKED_FOR;
  const origins = origin === "any" ? null : (origin ?? usual);
  // A benchmark that failed must not hide another's regression.
  const verdict = filters.verdict === "regression" && { verdict: null, has: "regression" };
  const asked = { ...filters, ...verdict, state: state ?? "finished", origin: origins, limit: 25 };
  return { page: await orRefusal(api.runs(project, asked)), search: String(query) };
}

/** The origins that are worth a word. @type {Record<string, string>} */
const purposes = {
  patch: "uploaded patch",
  variants: "variants",
  backfill: "backfill",
  anchor: "against the release",
  bisect: "bisection",
};

/** Where a run came from, for a byline. @param {Summary} run */
export function provenance(run) {
  return [
    requestLink(run) ?? run.branch,
    !run.variant && purposes[run.origin],
    run.labels.join(", "),
  ];
}

/** The way to a run, or to one variant of it. @param {Summary} run @returns {[string, string][]} */
export function runTrail({ id, variant }) {
  /** @type {[string, string][]} */
  const trail = [[`Run ${id}`, urls.run(id)]];
  return variant ? [...trail, [variant, urls.variant(id, variant)]] : trail;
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
  const cause = tellingLine(run.error);
  return row(statusOf(run), {
    verdict: runBadge(run),
    name: runName(run, withProject),
    outcome: [
      el("div", { class: "clamped" }, headline(run)),
      progressBar(run),
      cause && el("code", { class: "clamped" }, cause),
      byline(
        counts(run),
        run.accepted && `accepted by ${decider(run.accepted)}`,
        run.cancelled && (run.cancelled.reason ?? `by ${decider(run.cancelled)}`),
      ),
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
  return segments("Filter by verdict", "verdict", all, query.get("verdict") ?? "", "#runs");
}

/** @param {URLSearchParams} query */
function originChoice(query) {
  const origins = Object.entries({
    "": query.has("state") || query.has("head") ? "Any origin" : "Pushes and requests",
    push: "Pushes",
    pull: "Pull requests",
    request: "Gate and compare form",
    patch: "Patches",
    variants: "Variants",
    anchor: "Against the release",
    bisect: "Bisections",
    backfill: "Backfill",
    ...(!query.has("state") && !query.has("head") && { any: "Any origin" }),
  });
  const chosen = query.get("origin");
  if (chosen && chosen !== "any" && !origins.some(([value]) => value === chosen))
    origins.push([chosen, chosen]);
  return choice("Filter by origin", origins, chosen, (origin) => {
    remember({ origin, before: null });
    refresh();
  });
}

/** Names the filters that have no control of their own. @param {URLSearchParams} query */
function narrowing(query) {
  const keys = FILTERS.filter(
    (key) => query.get(key) && !["verdict", "origin", "before"].includes(key),
  );
  const said = keys.map((key) => `${key} ${query.get(key)}`).join(", ");
  const link = el("a", { href: `${location.pathname}#runs` }, "Show all");
  return said && el("p", { class: "hint lead" }, `Only ${said}. `, link);
}

/** @param {RunPage} page @param {URLSearchParams} query @param {boolean} withProject */
function table({ runs, next }, query, withProject) {
  const titles = { verdict: "Verdict", name: "Change", outcome: "Outcome", when: "Created" };
  const body = el(
    "tbody",
    {},
    runs.map((run) => runRow(run, withProject)),
  );
  return sheet("runs", titles, body, pageLinks("runs", query, next && runs.at(-1)?.id, "#runs"));
}

/** @param {URLSearchParams} query @param {string | null} project */
function emptyList(query, project) {
  if (FILTERS.some((key) => query.has(key))) {
    return notice(
      "No run matches this filter.",
      el("a", { href: `${location.pathname}?origin=any#runs` }, "See all runs"),
    );
  }
  return notice(
    "No push, pull request or patch has been measured yet. A webhook starts a run, and so does the gate:",
    el("code", {}, `tare gate --server ${serverAddress()} --project ${project ?? "NAME"} HEAD`),
    el("a", { href: `${here({ origin: "any" })}#runs` }, "See backfills and other runs"),
  );
}

/** @param {string | null} project null for all */
export async function runList(project) {
  const [query, verdicts] = [currentQuery(), el("div")];
  const list = await live(
    () => loadRuns(project),
    ({ page, search }) => {
      const shown = new URLSearchParams(search);
      refill(verdicts, verdictLinks(shown));
      if (typeof page === "string") return refusalNotice(page, `${location.pathname}#runs`);
      const runs = page.runs.length ? table(page, shown, !project) : emptyList(shown, project);
      return [narrowing(shown), runs];
    },
  );
  const title = query.has("state") ? "Runs" : "Finished runs";
  return el("section", { id: "runs" }, toolbar(title, originChoice(query), verdicts), list);
}
