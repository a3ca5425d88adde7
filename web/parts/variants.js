// Several variants side by side: which is best on each result, as a table and as charts.
import { seriesSample, variantCharts } from "../charts/variant_charts.js";
import { el, fill } from "../lib/dom.js";
import * as figures from "../lib/figures.js";
import { gapWord, namesOf, rowsOf, sharedTexts } from "../lib/variants.js";
import { plural, remarks, sentence } from "../lib/wording.js";
import { badge } from "./badge.js";
import { section, toolbar } from "./facts.js";
import { toggle } from "./filters.js";
import { verbatim, withCode } from "./notice.js";
import { paged } from "./paged.js";
import { breakable } from "./sheet.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Rank, Result, VariantRun, VariantTable } from "../lib/types.js" */
/** @import { VariantRow } from "../lib/variants.js" */
/** @typedef {{table: VariantTable, memory: boolean, values: boolean}} View */

/** Beyond these, the variants' own figures are shown on request, and the charts come first. */
const [FEW_VARIANTS, FEW_ROWS] = [5, 12];

/** @param {Rank} rank */
const rankMark = (rank) =>
  (rank === "best" || rank === "tied") && el("small", { class: `rank ${rank}` }, rank);

/** @param {View} view @param {Result | undefined} result @param {"base" | "head"} side */
const peakLine = ({ memory }, result, side) =>
  memory &&
  typeof result?.peak_bytes[side] === "number" &&
  el("small", {}, `peak ${figures.quantity(result.peak_bytes[side], "B")}`);

/** @param {View} view @param {VariantRow} row */
function baselineCell(view, { base, ranks: [rank] }) {
  return el(
    "td",
    { class: `variant ${rank}`, "data-title": view.table.baseline },
    el("strong", {}, base && figures.beside(base.base, base)),
    peakLine(view, base, "base"),
    rankMark(rank),
  );
}

/** Scaled to the baseline's figure that is shown, as each run has its own samples of that. @param {Result} result @param {Result} [base] */
function valueOf(result, base) {
  const { head, unit, change } = result;
  return base?.base && base.unit === unit && change !== null && head !== null && result.base
    ? figures.beside((base.base * head) / result.base, base)
    : figures.beside(head, result);
}

/** @param {View} view @param {VariantRow} row @param {number} index */
function variantCell(view, row, index) {
  const [run, result, rank] = [view.table.variants[index], row.results[index], row.ranks[index + 1]];
  const attributes = { class: `variant ${rank}`, "data-title": run.variant };
  const gap = gapWord(run, result);
  if (gap || !result) {
    const status = gap === "missing" ? "removed" : (result?.verdict ?? run.state);
    const value = result && el("small", {}, valueOf(result, row.base));
    return el("td", attributes, badge(status, gap ?? ""), value, rankMark(rank));
  }
  const judged = view.table.gated !== false && result.gate;
  const flagged = judged && ["regression", "inconclusive"].includes(result.verdict);
  return el(
    "td",
    { ...attributes, title: figures.changeWithBounds(result) },
    el("strong", {}, figures.compare(result) || figures.change(result)),
    el("small", {}, figures.bounds(result)),
    view.values && el("small", {}, valueOf(result, row.base)),
    peakLine(view, result, "head"),
    rankMark(rank),
    flagged && el("small", { class: `flag is-${result.verdict}` }, result.verdict),
  );
}

/** @param {View} view @param {VariantRow} row */
function tableRow(view, row) {
  return el(
    "tr",
    {},
    el("th", { class: "name", scope: "row" }, breakable(row.name)),
    baselineCell(view, row),
    row.results.map((_, index) => variantCell(view, row, index)),
  );
}

/** A mean of fewer results than the others' cannot stand beside them. @param {VariantRun[]} runs */
function groupRows(runs) {
  const names = new Set(runs.flatMap(({ groups }) => groups.map(({ name }) => name)));
  return [...names].map((name) => {
    const groups = runs.map((run) => run.groups.find((group) => group.name === name));
    const most = Math.max(...groups.map((group) => group?.results ?? 0));
    const cells = groups.map((group, i) =>
      el(
        "td",
        { class: "variant", "data-title": runs[i].variant },
        group?.results === most
          ? [el("strong", {}, figures.compare(group)), el("small", {}, figures.bounds(group))]
          : "–",
      ),
    );
    const what = el("td", { class: "variant" }, el("small", {}, `geomean of ${most}`));
    return el("tr", {}, el("th", { class: "name", scope: "row" }, breakable(name)), what, cells);
  });
}

/** @param {VariantTable} table @param {VariantRow[]} rows */
function heads(table, rows) {
  return namesOf(table).map((name, column) => {
    const score = /** @type {Rank[]} */ (["best", "tied", "unmeasured"]).map((rank) => {
      const count = rows.filter(({ ranks }) => ranks[column] === rank).length;
      return rows.length > 1 && count > 0 && el("small", {}, `${count} ${rank === "unmeasured" ? "lacking" : rank}`);
    });
    const title = el("span", {}, column > 0 && seriesSample(column - 1), name);
    const role = column === 0 && el("small", {}, "baseline");
    return el("th", { class: "variant", scope: "col" }, title, role, score);
  });
}

/** @param {VariantTable} table @param {VariantRow[]} all */
function resultsSection(table, all) {
  const rows = all.filter(({ quiet }) => !quiet);
  const [body, foot] = [el("tbody"), el("div")];
  const memory = toggle("Peak memory", draw);
  const values = toggle("Figures", draw);
  values.input.checked = values.label.hidden = table.variants.length <= FEW_VARIANTS;
  const quiet = toggle(plural(all.length - rows.length, "unchanged by-product"), draw);
  function draw() {
    const view = { table, memory: memory.input.checked, values: values.input.checked };
    const shown = quiet.input.checked ? all : rows;
    fill(
      foot,
      paged("variants", body, shown, 50, (row) => [tableRow(view, row)]),
    );
  }
  draw();
  const titles = [el("th", { class: "name", scope: "col" }, "Benchmark"), heads(table, rows)];
  const confidence = table.variants.find((run) => run.confidence)?.confidence;
  return el(
    "section",
    {},
    toolbar(
      "Results",
      all.length > rows.length && quiet.label,
      values.label,
      all.some(({ base }) => base?.peak_bytes.base) && memory.label,
    ),
    el(
      "div",
      { class: "card scrolls", role: "group", "aria-label": "Results", tabindex: 0 },
      el(
        "table",
        { class: "variants" },
        el("thead", {}, el("tr", {}, titles)),
        body,
        el("tbody", {}, groupRows(table.variants)),
      ),
      foot,
    ),
    el(
      "p",
      { class: "hint" },
      `Performance with its interval, where ${table.baseline} is 100% and more is better. `,
      "Best: its interval lies above all the others. Tied: none is proven better, but it cannot be told from another. ",
      confidence ? `With ${confidence}% confidence, no interval misses its true value.` : "",
    ),
  );
}

/** @param {VariantTable} table @param {VariantRow[]} all */
function chartsSection(table, all) {
  const rows = all.filter(({ quiet }) => !quiet);
  if (!rows.some(({ results }) => results.some((one) => one && one.compare !== null))) return null;
  const charts = el("div", { class: "cards wide" });
  const more = paged("variant charts", charts, variantCharts(table, rows), 12, (draw) => [draw()]);
  const key = el(
    "ul",
    { class: "key" },
    table.variants.map(({ variant, results }, i) =>
      el("li", {}, seriesSample(i), variant, !results.length && " (not measured)"),
    ),
    el("li", {}, `100%: ${table.baseline}`),
    rows.some(({ ranks }) => ranks.includes("unmeasured")) && el("li", {}, "×: not measured"),
  );
  return el("section", {}, toolbar("Compare", key), charts, more);
}

/** @param {VariantTable} table */
function failures({ baseline, variants: runs }) {
  const errors = sharedTexts(
    runs,
    ({ error, results, variant }) =>
      [error, ...results.map((one) => one.error && `${one.name}: ${one.error}`)].flatMap(
        (text) =>
          text?.replace(/the (old code \(base|new code \(head)\)/g, (side) =>
            side.includes("base") ? baseline : variant,
          ) ?? [],
      ),
    Math.max(2, runs.length),
  );
  const items = errors.map(({ who, text }) => [
    el("h3", {}, who || "Every variant"),
    verbatim(text),
  ]);
  return (
    errors.length > 0 &&
    section("Could not measure", el("div", { class: "card stack edged is-failed" }, items))
  );
}

/** @param {VariantRun} run */
function notesOf({ notes, results }) {
  const named = results.map((one) => ({ variant: one.name, one }));
  const own = sharedTexts(named, ({ one }) => remarks(one), results.length);
  return [...own.map(({ who, text }) => (who ? `${who}: ${text}` : text)), ...notes.map(sentence)];
}

/** @param {VariantRun[]} runs */
function notes(runs) {
  const texts = sharedTexts(runs, notesOf, runs.filter((run) => run.results.length).length);
  const items = texts.map(({ who, text }) =>
    el("p", {}, who && el("strong", {}, `${who}: `), withCode(text)),
  );
  return texts.length > 0 && section("Notes", el("div", { class: "card stack" }, items));
}

/**
 * The table, the charts, and what failed or is worth knowing.
 * @param {VariantTable} table as `tare compare --variant … --json` prints it
 */
export function variantsPart(table) {
  const rows = rowsOf(table);
  const results = rows.length > 0 && resultsSection(table, rows);
  const [charts, failed] = [chartsSection(table, rows), failures(table)];
  const parts = rows.length > FEW_ROWS ? [failed, charts, results] : [results, failed, charts];
  return el("div", {}, parts, notes(table.variants));
}
