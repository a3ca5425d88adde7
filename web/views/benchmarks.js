// All of a project's benchmarks, each with its recent history in small.
import { markKey } from "../charts/marks.js";
import { sparkline } from "../charts/sparkline.js";
import { api } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { percent, quantity } from "../lib/figures.js";
import { watch } from "../lib/live.js";
import { here, remember, urls } from "../lib/urls.js";
import { plural } from "../lib/wording.js";
import { badge } from "../parts/badge.js";
import { byline, toolbar } from "../parts/facts.js";
import { choice, nameFilter } from "../parts/filters.js";
import { notice } from "../parts/notice.js";
import { paged } from "../parts/paged.js";
import { projectHeader } from "../parts/project.js";

/** @import { Trend, Trends } from "../lib/types.js" */

const RECENT_POINTS = 60;
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @param {string} project @param {Trend} trend */
function card(project, trend) {
  const { name, values, unit, compare, machine, open_alerts: alerts } = trend;
  /** @type {[number, "regression" | "improvement"][]} */
  const marks = trend.marks.flatMap(({ index, compare: step }) =>
    step === null ? [] : [[index, step < 100 ? "regression" : "improvement"]],
  );
  return el(
    "article",
    { class: "card tile" },
    el(
      "header",
      {},
      el("h3", {}, el("a", { href: urls.history(project, name, { machine }) }, name)),
      alerts > 0 && badge("open", plural(alerts, "alert")),
    ),
    sparkline({ values, marks }),
    byline(
      el("strong", {}, quantity(trend.latest, unit)),
      compare !== null &&
        values.length > 1 &&
        `${percent(compare, 1)} after ${plural(values.length - 1, "commit")}`,
      !trend.chained && values.length > 0 && "raw",
    ),
  );
}

function empty() {
  return notice(
    "No benchmark has a history yet.",
    "Push to the default branch, or measure its earlier commits:",
    el("code", {}, "tare backfill --help"),
    ["Results from another tool come in with ", el("code", {}, "tare import"), "."],
  );
}

/** @param {Trends} trends @param {string | null} chosen */
function machineChoice({ machines }, chosen) {
  /** @type {[string, string][]} */
  const options = machines.map(({ id, cpu }) => [id, cpu ? `${cpu}, ${id}` : id]);
  return (
    machines.length > 1 &&
    choice("Machine", [["", "Newest machine"], ...options], chosen, (machine) =>
      location.assign(here({ machine })),
    )
  );
}

/** @type {import("../app.js").View} */
export async function show(main, query, project) {
  const [grid, foot] = [el("div", { class: "cards" }), el("div")];
  const names = nameFilter(query, draw);
  /** @type {[string, string][]} */
  const orders = [
    ["", "By name"],
    ["compare", "Worst first"],
  ];
  const order = choice("Order", orders, query.get("sort"), (sort) => (draw(), remember({ sort })));
  /** @type {Trend[]} */
  let benchmarks = [];

  function draw() {
    const kept = benchmarks.filter(names.accepts).sort((a, b) => byName(a.name, b.name));
    if (order.value) kept.sort((a, b) => (a.compare ?? 100) - (b.compare ?? 100));
    const more = paged(grid, kept, 60, (trend) => [card(project, trend)]);
    fill(foot, more, !kept.length && notice("No benchmark matches the filter."));
  }

  const key = markKey(
    ["regression", "improvement"],
    `Each chart has the chained level over up to ${RECENT_POINTS} commits, and compares the last with the first: below 100% is worse.`,
  );
  await watch(
    () => api.benchmarks(project, { points: RECENT_POINTS, machine: query.get("machine") }),
    (trends) => {
      const framed = benchmarks.length > 0;
      benchmarks = trends.benchmarks;
      draw();
      if (framed) return;
      const title = plural(benchmarks.length, "benchmark");
      const controls = toolbar(
        title,
        names.input,
        order,
        machineChoice(trends, query.get("machine")),
      );
      fill(
        main,
        projectHeader(project, "Benchmarks"),
        benchmarks.length ? [controls, grid, foot, key] : empty(),
      );
    },
    ({ analysing }) => !analysing,
  );
}
