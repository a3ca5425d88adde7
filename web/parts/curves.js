import { curveChart } from "../charts/curve_chart.js";
import { markKey } from "../charts/marks.js";
import { el } from "../lib/dom.js";
import { curvesOf } from "../lib/families.js";
import { verdicts } from "../lib/wording.js";
import { section } from "./facts.js";
import { paged } from "./paged.js";

/** @import { Result, Run } from "../lib/types.js" */

/** A chart for each family of a run's results, those with a regression first. @param {Run} run */
export function curvesSection(run) {
  /** @param {{results: Result[]}} curve */
  const regressed = ({ results }) => Number(results.some((one) => one.verdict === "regression"));
  const all = curvesOf(run.results).sort((a, b) => regressed(b) - regressed(a));
  if (!all.length) return null;
  const charts = el("div", { class: "cards wide" });
  const more = paged("curves", charts, all, 12, (curve) => [curveChart(curve)]);
  const key = markKey(
    verdicts.filter((kind) =>
      all.some(({ results }) => results.some((one) => one.verdict === kind && one.compare)),
    ),
    "shaded: within the threshold",
  );
  return section("Compare by parameter", charts, more, key);
}
