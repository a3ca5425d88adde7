// Master against patched: a row for each result, which can be sorted and filtered.
import { button, el, fill } from "../lib/dom.js";
import * as figures from "../lib/figures.js";
import { remember, urls } from "../lib/urls.js";
import { remarks, span, verdictCount, verdicts } from "../lib/wording.js";
import { badge } from "./badge.js";
import { toolbar } from "./facts.js";
import { choice, nameFilter } from "./filters.js";
import { intervalBar, reachOf, scaleLabels } from "../charts/interval_bar.js";
import { verbatim } from "./notice.js";
import { paged } from "./paged.js";
import { runExports } from "./run_actions.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Result, Run } from "../lib/types.js" */
/** @typedef {{key: string, title: Child, cell: (result: Result) => Child}} Column */

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** The orders, by column; a result without the figure is last either way. */
const sortKeys = new Map(
  /** @type {[string, (result: Result) => string | number | null][]} */ ([
    ["name", (result) => result.name],
    ["compare", (result) => result.compare],
    ["change", (result) => (result.change === null ? null : -Math.abs(result.change))],
    ["verdict", (result) => verdicts.indexOf(result.verdict)],
  ]),
);

/** @param {Result[]} results @param {string} order a column's key, after "-" if reversed */
function sorted(results, order) {
  const keyOf = sortKeys.get(order.replace(/^-/, ""));
  if (!keyOf) return results;
  return [...results].sort((left, right) => {
    const [a, b] = [keyOf(left), keyOf(right)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const rank = typeof a === "string" ? byName(a, String(b)) : a - Number(b);
    return order.startsWith("-") ? -rank : rank;
  });
}

/** A long name folds after a slash. @param {string} name */
const breakable = (name) => name.split(/(?<=\/)/).flatMap((part) => [part, el("wbr")]);

/** @param {Run} run @returns {Column[]} */
function columnsOf(run) {
  const reach = reachOf(run.results);
  /** @type {Column[]} */
  const columns = [
    {
      key: "name",
      title: "Benchmark",
      cell: ({ name }) => el("a", { href: urls.result(run.id, name) }, breakable(name)),
    },
    { key: "patched", title: "Patched", cell: (result) => figures.sides(result).head },
    { key: "master", title: "Master", cell: (result) => figures.sides(result).base },
    { key: "compare", title: "Compare", cell: figures.compare },
    {
      key: "drawn",
      title: scaleLabels(reach),
      cell: (result) => intervalBar(result, result.verdict, reach),
    },
    { key: "bounds", title: "Interval", cell: figures.bounds },
    { key: "change", title: "Change", cell: figures.change },
    {
      key: "built",
      title: "As built",
      cell: (result) => figures.asBuilt(result.as_built),
    },
    {
      key: "verdict",
      title: "Verdict",
      cell: ({ verdict, gate }) => [
        badge(verdict),
        !gate && verdict !== "failed" && el("small", {}, " not gated"),
      ],
    },
  ];
  return columns.filter(
    ({ key }) => key !== "built" || run.results.some((result) => result.as_built),
  );
}

/** A note that every result has is shown once. @param {Result[]} results */
function sharedNote(results) {
  const { note } = results[0];
  return results.length > 1 && results.every((result) => result.note === note) ? note : null;
}

/** @param {Result} result @param {Column[]} columns @param {boolean} withNote */
function rowsOf(result, columns, withNote) {
  const cells = columns.map(({ key, title, cell }) =>
    key === "name"
      ? el("th", { class: key, scope: "row" }, cell(result))
      : el("td", { class: key, "data-title": typeof title === "string" && title }, cell(result)),
  );
  const row = el("tr", { class: `result is-${result.verdict}` }, cells);
  const said = remarks(withNote ? result : { ...result, note: null });
  if (!said && !result.error) return [row];
  const more = el("td", { colspan: columns.length }, said, result.error && verbatim(result.error));
  return [row, el("tr", { class: `remark is-${result.verdict}` }, more)];
}

/** @param {Run} run */
function legend({ results, confidence }) {
  const thresholds = results.flatMap(({ threshold, gate }) =>
    gate && threshold !== null ? [threshold] : [],
  );
  return el(
    "p",
    { class: "hint" },
    "Compare is patched's performance as a share of master's: below 100% is worse. ",
    confidence ? `The intervals hold together with ${confidence}% confidence. ` : "",
    thresholds.length > 0 &&
      `The dashed line is the threshold: a proven loss of ${span(thresholds)}% or more fails.`,
  );
}

/** @param {Run} run @param {URLSearchParams} query */
export function resultsTable(run, query) {
  const columns = columnsOf(run);
  const note = sharedNote(run.results);
  let order = query.get("sort") ?? "verdict";
  const body = el("tbody");
  const foot = el("div");
  const heads = columns.map(({ key, title }) =>
    el(
      "th",
      { class: key, scope: "col" },
      sortKeys.has(key) ? button(title, () => sortBy(key)) : title,
    ),
  );
  const names = nameFilter(query, draw);
  const present = verdicts.flatMap((verdict) => {
    const count = run.results.filter((result) => result.verdict === verdict).length;
    return count ? [/** @type {[string, string]} */ ([verdict, verdictCount(verdict, count)])] : [];
  });
  const kinds = choice(
    "Filter by verdict",
    [["", "All verdicts"], ...present],
    query.get("verdict"),
    (verdict) => {
      draw();
      remember({ verdict });
    },
  );

  /** @param {string} key */
  function sortBy(key) {
    order = order === key ? `-${key}` : key;
    draw();
    remember({ sort: order });
  }

  function draw() {
    columns.forEach(({ key }, i) => {
      heads[i].ariaSort = order === key ? "ascending" : order === `-${key}` ? "descending" : null;
    });
    const kept = run.results.filter(
      (result) => names.accepts(result) && [result.verdict, ""].includes(kinds.value),
    );
    const more = paged(body, sorted(kept, order), 50, (result) => rowsOf(result, columns, !note));
    fill(
      foot,
      more,
      !kept.length && el("p", { class: "more", role: "status" }, "No result matches the filter."),
    );
  }

  draw();
  const table = el("table", { class: "results" }, el("thead", {}, el("tr", {}, heads)), body);
  return el(
    "section",
    {},
    toolbar("Results", runExports(run), names.input, kinds),
    el("div", { class: "card sheet" }, table, foot),
    note && el("p", { class: "hint" }, `Every result: ${note}`),
    legend(run),
  );
}
