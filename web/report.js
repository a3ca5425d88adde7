// The page of `--report FILE.html`: a run or a table of variants, with no server behind it.
// common/report/html.c puts this module, all that it imports and the data into one file.
import { el, fill } from "./lib/dom.js";
import { part } from "./lib/page.js";
import { webAddress } from "./lib/urls.js";
import { shortCommit } from "./lib/wording.js";
import { snippet } from "./parts/copy.js";
import { curvesSection } from "./parts/curves.js";
import { facts, section } from "./parts/facts.js";
import { groupsTable } from "./parts/groups_table.js";
import { verbatim, withCode } from "./parts/notice.js";
import { profileDetails, profileTitle } from "./parts/profile.js";
import { resultsTable } from "./parts/results_table.js";
import { methodFacts } from "./parts/run_method.js";
import { variantsPart } from "./parts/variants.js";

/** @import { Child } from "./lib/dom.js" */
/** @import { Run, Side, VariantTable } from "./lib/types.js" */
/**
 * It has either `run` or `table`.
 * @typedef {{headline: string, status: string, facts: [string, string][], url: string | null,
 *   repeat_condition: string, run?: Run, table?: VariantTable}} Report
 */

/** @param {Side} side @param {string} [title] that stands beside it @returns {Child} */
function sideText({ commit, subject, name, label, settings }, title) {
  const marks = [...new Set([name, label])].filter((mark) => mark && mark !== title).join(", ");
  return [
    commit && [el("code", {}, shortCommit(commit)), " ", subject, marks && ` (${marks})`],
    settings && [commit && "; ", el("code", {}, settings)],
  ];
}

/** @param {Run[]} runs */
const profiles = (runs) =>
  runs.flatMap((run) =>
    (run.profiles ?? []).map((profile) =>
      section(
        `${run.variant ? `${run.variant}: ` : ""}${profileTitle(profile)} in ${profile.result}`,
        profileDetails(profile),
      ),
    ),
  );

/** @param {Report} report @param {Run[]} runs */
function method({ facts: known, repeat_condition: condition, url }, runs) {
  const command = runs.find((run) => run.command)?.command;
  const href = webAddress(url);
  const rows = facts([
    ...known,
    ...methodFacts(runs.flatMap((run) => run.results)),
    [`Repeat it${condition}`, command && snippet(command)],
    ["On the server", href && el("a", { href }, href)],
  ]);
  return section("How it was measured", el("div", { class: "card" }, rows));
}

/** @param {Report} report @param {[string, Child][]} sides @param {...Child} more */
const overview = ({ headline, status }, sides, ...more) =>
  el(
    "div",
    { class: `card edged overview is-${status}` },
    el("h1", { class: "finding headline" }, headline),
    facts(sides),
    ...more,
  );

/** @param {Report} report @param {Run} run @returns {Child} */
function runReport(report, run) {
  const notes = run.notes.map((note) => el("li", {}, withCode(note)));
  return [
    overview(
      report,
      [
        ["Head", sideText(run.head)],
        ["Base", sideText(run.base)],
      ],
      run.error && verbatim(run.error),
      notes.length > 0 && el("ul", { class: "notes" }, notes),
    ),
    run.results.length > 0 && resultsTable(run, new URLSearchParams(location.search)),
    curvesSection(run),
    run.groups.length > 0 && section("Groups", groupsTable(run.groups)),
    profiles([run]),
    method(report, [run]),
  ];
}

/** @param {Report} report @param {VariantTable} table @returns {Child} */
function tableReport(report, table) {
  const runs = table.variants;
  /** @type {[string, Side][]} */
  const sides = runs.map((run) => [run.variant, run.head]);
  sides.unshift([table.baseline, (runs.find((run) => run.base.commit) ?? runs[0]).base]);
  /** @type {[string, Child][]} */
  const described = sides
    .filter(([name, side]) => side.commit || side.settings !== name)
    .map(([name, side]) => [name, sideText(side, name)]);
  return [
    el(
      "div",
      { class: `card edged is-${report.status}` },
      el("h1", { class: "finding headline" }, report.headline),
    ),
    variantsPart(table),
    profiles(runs),
    described.length > 0 && section("Variants", el("div", { class: "card named" }, facts(described))),
    method(report, runs),
  ];
}

/** @type {Report} */
const report = JSON.parse(part("report").textContent ?? "");
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
fill(
  main,
  report.run && runReport(report, report.run),
  report.table && tableReport(report, report.table),
);
main.ariaBusy = "false";
