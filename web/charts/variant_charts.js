// Compare for several variants: a line each over a parameter, or else a point each beside a name.
// A variant has its own colour and shape; what it lacks is a cross at the chart's edge.
import { el, svg } from "../lib/dom.js";
import { curvesOf } from "../lib/families.js";
import { estimate } from "../lib/figures.js";
import { clamp } from "../lib/scale.js";
import { gapWord } from "../lib/variants.js";
import { compareTicks, curveFrame } from "./curve_chart.js";

/** @import { Result, VariantTable } from "../lib/types.js" */
/** @import { VariantRow } from "../lib/variants.js" */

const COLOURS = 12;
const SHAPES = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0Z",
  "M-3.5-3.5h7v7h-7Z",
  "M0-5L5 0L0 5L-5 0Z",
  "M-4.5 4H4.5L0-4.5Z",
  "M-4.5-4H4.5L0 4.5Z",
];
const CROSS = "M-3.5-3.5L3.5 3.5M-3.5 3.5L3.5-3.5";
const [LANE_PX, NAME_PX, AXIS_PX] = [10, 24, 22];

/** @param {number} index of the variant */
const seriesClass = (index) => `series series-${index % COLOURS}`;

/** @param {number} index @param {string | number} x @param {string | number} y */
function seriesMark(index, x, y, missing = false) {
  const d = missing ? CROSS : SHAPES[index % SHAPES.length];
  return svg("svg", { x, y, class: missing ? "gap" : "mark" }, svg("path", { d }));
}

/** @param {number} index of the variant */
export const seriesSample = (index) =>
  svg(
    "svg",
    { class: seriesClass(index), width: 14, height: 14, "aria-hidden": "true" },
    seriesMark(index, 7, 7),
  );

/** An identical result was not measured, but is known. @param {Result | undefined} result */
const compareOf = (result) => (result?.verdict === "identical" ? 100 : (result?.compare ?? null));

/** @param {VariantTable} table @param {VariantRow} row @param {number} index */
function describe({ variants }, { name, results }, index) {
  const [run, result] = [variants[index], results[index]];
  const said = gapWord(run, result) ?? (result && estimate(result));
  return `${name}, ${run.variant}: ${said || "no ratio"}`;
}

/** @param {VariantRow[]} rows */
const resultsOf = (rows) => rows.flatMap(({ results }) => results.flatMap((one) => one ?? []));

/** @param {VariantTable} table @param {VariantRow[]} rows @param {import("../lib/families.js").Curve} curve */
function linesChart(table, rows, curve) {
  const count = table.variants.length;
  const step = Math.min(1.2, 45 / rows.length / count); // intervals stand side by side
  const said = `Compare over ${curve.param} for each variant; the table has the figures`;
  return curveFrame(curve, compareTicks(resultsOf(rows)), null, said, (at, y) =>
    table.variants.map((_, index) => {
      /** @param {number} i */
      const x = (i) => `${at(i) + step * (index - (count - 1) / 2)}%`;
      const values = rows.map(({ results }) => compareOf(results[index]));
      const points = rows.map((row, i) => {
        const [value, before, result] = [values[i], values[i - 1] ?? null, row.results[index]];
        const title = svg("title", {}, describe(table, row, index));
        if (value === null) return svg("g", {}, title, seriesMark(index, x(i), y(0), true));
        const known = result?.verdict === "identical" ? 100 : null;
        const [y1, y2] = [y(result?.low ?? known ?? 0), y(result?.high ?? known ?? Infinity)];
        return svg(
          "g",
          {},
          title,
          before !== null &&
            svg("line", { class: "link", x1: x(i - 1), y1: y(before), x2: x(i), y2: y(value) }),
          svg("line", { class: "interval", x1: x(i), x2: x(i), y1, y2 }),
          seriesMark(index, x(i), y(value)),
        );
      });
      return svg("g", { class: seriesClass(index) }, points);
    }),
  );
}

/** @param {VariantTable} table @param {VariantRow[]} rows */
function pointsChart(table, rows) {
  const ticks = compareTicks(resultsOf(rows));
  const [least, most] = [ticks[0], ticks[ticks.length - 1]];
  /** @param {number} value */
  const x = (value) => `${100 * clamp((value - least) / (most - least), 0, 1)}%`;
  const rowPx = NAME_PX + LANE_PX * table.variants.length + 4;
  const bottom = rowPx * rows.length;
  /** @type {(name: string, value: number) => SVGElement} */
  const rule = (name, value) => svg("line", { class: name, x1: x(value), x2: x(value), y2: bottom });
  const drawn = rows.map((row, i) => [
    i > 0 && svg("line", { class: "grid", x2: "100%", y1: i * rowPx, y2: i * rowPx }),
    svg("text", { class: "row", x: 4, y: i * rowPx + 16 }, row.name),
    row.results.map((result, index) => {
      const [value, y] = [compareOf(result), i * rowPx + NAME_PX + LANE_PX * (index + 0.5)];
      const known = result?.verdict === "identical" ? 100 : null;
      const [x1, x2] = [x(result?.low ?? known ?? 0), x(result?.high ?? known ?? Infinity)];
      return svg(
        "g",
        { class: seriesClass(index) },
        svg("title", {}, describe(table, row, index)),
        value !== null && svg("line", { class: "interval", x1, x2, y1: y, y2: y }),
        seriesMark(index, x(value ?? 0), y, value === null),
      );
    }),
  ]);
  const label = "Compare for each result and variant; the table has the figures";
  const drawing = svg(
    "svg",
    { class: "points", height: bottom + AXIS_PX, role: "img", "aria-label": label },
    ticks.map((tick) => [
      rule("grid", tick),
      svg("text", { x: x(tick), y: bottom + 16 }, `${tick}%`),
    ]),
    rule("par", 100),
    drawn,
  );
  return el("figure", { class: "card" }, drawing);
}

/**
 * What draws each chart: the curves, then the rows that are on none, a few at a time.
 * @param {VariantTable} table @param {VariantRow[]} rows
 */
export function variantCharts(table, rows) {
  const byName = new Map(rows.map((row) => [row.name, row]));
  // A curve is found from one result of each row: the one that is farthest from the baseline.
  const telling = rows.flatMap((row) => {
    /** @param {Result} result */
    const distance = ({ compare }) => (compare === null ? -1 : Math.abs(compare - 100));
    return resultsOf([row])
      .sort((a, b) => distance(b) - distance(a))
      .slice(0, 1);
  });
  const charts = curvesOf(telling).map((curve) => {
    const members = curve.results.flatMap(({ name }) => byName.get(name) ?? []);
    for (const { name } of members) byName.delete(name);
    return () => linesChart(table, members, curve);
  });
  const rest = [...byName.values()];
  const size = Math.ceil(40 / (2 + table.variants.length));
  for (let first = 0; first < rest.length; first += size)
    charts.push(() => pointsChart(table, rest.slice(first, first + size)));
  return charts;
}
