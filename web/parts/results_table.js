// The head against the base: a row for each result, which can be sorted and filtered.
import { button, el, fill } from "../lib/dom.js";
import * as figures from "../lib/figures.js";
import { remember } from "../lib/urls.js";
import {
  isQuietByproduct,
  isWithinThreshold,
  plural,
  remarks,
  sideTitles,
  span,
  verdictCount,
  verdictWord,
  verdicts,
} from "../lib/wording.js";
import { badge } from "./badge.js";
import { toolbar } from "./facts.js";
import { choice, nameFilter, toggle } from "./filters.js";
import { intervalBar, reachOf, scaleLabels } from "../charts/interval_bar.js";
import { verbatim } from "./notice.js";
import { paged } from "./paged.js";
import { breakable } from "./sheet.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Result, Run } from "../lib/types.js" */
/** @typedef {{key: string, title: Child, cell: (result: Result) => Child}} Column */
/** @typedef {{exports: Child, hrefOf: (name: string) => string}} Served what only a server has */

const FEW = 3;
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** The orders, by column; a result without the figure is last either way. */
const sortKeys = new Map(
  /** @type {[string, (result: Result) => string | number | null][]} */ ([
    ["name", (result) => result.name],
    ["compare", (result) => result.compare],
    ["change", (result) => (result.change === null ? null : -Math.abs(result.change))],
    ["verdict", (result) => verdicts.indexOf(result.verdict) - +isWithinThreshold(result) / 2],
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

/** @param {Run} run @param {Served} [served] @returns {Column[]} */
function columnsOf(run, served) {
  const [reach, titles] = [reachOf(run.results), sideTitles(run)];
  return [
    {
      key: "name",
      title: "Benchmark",
      cell: ({ name }) =>
        served ? el("a", { href: served.hrefOf(name) }, breakable(name)) : breakable(name),
    },
    { key: "head", title: titles.head, cell: (result) => figures.sides(result).head },
    { key: "base", title: titles.base, cell: (result) => figures.sides(result).base },
    { key: "compare", title: "Compare", cell: figures.compare },
    {
      key: "drawn",
      title: scaleLabels(reach),
      cell: (result) => intervalBar(result, result.verdict, reach),
    },
    { key: "change", title: "Change", cell: figures.change },
    { key: "bounds", title: "Interval", cell: figures.changeBounds },
    {
      key: "verdict",
      title: "Verdict",
      cell: (result) => [
        badge(result.verdict, verdictWord(result)),
        !result.gate && result.verdict !== "failed" && el("small", {}, " not gated"),
      ],
    },
  ];
}

/** The remarks that would stand under many rows, with their results' names. @param {Result[]} results */
function sharedRemarks(results) {
  /** @type {Map<string, string[]>} */
  const names = new Map();
  for (const result of results)
    for (const text of remarks(result))
      if (!names.get(text)?.push(result.name)) names.set(text, [result.name]);
  const least = results.length === 2 ? 2 : FEW;
  return new Map([...names].filter(([, list]) => list.length >= least));
}

/** @param {string[]} names @param {number} total */
function subjectOf(names, total) {
  if (names.length === total) return "Every result";
  const rest = names.length > FEW ? ` and ${names.length - FEW} more` : "";
  return names.slice(0, FEW).join(", ") + rest;
}

/** @param {Result} result @param {Column[]} columns @param {Map<string, string[]>} shared */
function rowsOf(result, columns, shared) {
  const cells = columns.map(({ key, title, cell }) =>
    key === "name"
      ? el("th", { class: key, scope: "row" }, cell(result))
      : el("td", { class: key, "data-title": typeof title === "string" && title }, cell(result)),
  );
  const row = el("tr", { class: `result is-${result.verdict}` }, cells);
  const said = remarks(result)
    .filter((text) => !shared.has(text))
    .join(" ");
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
    "Compare is the head's performance as a share of the base's: below 100% is worse. ",
    confidence ? `With ${confidence}% confidence, no interval misses its true value. ` : "",
    thresholds.length > 0 &&
      `The dashed line is the threshold: a proven loss of ${span(thresholds)}% or more fails. `,
    results.some(isWithinThreshold) &&
      "Within threshold: a proven loss that is too small to fail, and counts as unchanged.",
  );
}

/** @param {Run} run @param {URLSearchParams} query @param {Served} [served] */
export function resultsTable(run, query, served) {
  const columns = columnsOf(run, served);
  const quiet = new Set(run.results.filter((_, i) => isQuietByproduct(run.results, i)));
  const byproducts = toggle(plural(quiet.size, "unchanged by-product"), draw);
  const shared = sharedRemarks(run.results);
  let order = query.get("sort") ?? "verdict";
  const body = el("tbody");
  const foot = el("div");
  const exportsNote = el(
    "p",
    { class: "hint lead" },
    `Copies and downloads have all ${run.results.length} results in the run's own order, whatever is filtered or sorted here.`,
  );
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
    const filtered = kept.length < run.results.length;
    exportsNote.hidden = !served || (!filtered && order === "verdict");
    byproducts.label.hidden = filtered || !quiet.size;
    const shown = kept.filter((one) => filtered || byproducts.input.checked || !quiet.has(one));
    const more = paged("results", body, sorted(shown, order), 50, (result) =>
      rowsOf(result, columns, shared),
    );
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
    toolbar("Results", served?.exports, byproducts.label, names.input, kinds),
    exportsNote,
    el("div", { class: "card sheet" }, table, foot),
    [...shared].map(([text, of]) =>
      el("p", { class: "hint" }, el("strong", {}, subjectOf(of, run.results.length)), `: ${text}`),
    ),
    legend(run),
  );
}
