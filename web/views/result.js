// One result of a run: every figure that it has, and the pairs that they came from.
import { intervalBar, reachOf, scaleLabels } from "../charts/interval_bar.js";
import { sampleCharts } from "../charts/sample_charts.js";
import { ApiError, api } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import * as figures from "../lib/figures.js";
import { setTrail } from "../lib/page.js";
import { duration } from "../lib/time.js";
import { urls } from "../lib/urls.js";
import {
  isWithinThreshold,
  remarks,
  runTitle,
  sentence,
  sideTitles,
  verdictWord,
} from "../lib/wording.js";
import { badge } from "../parts/badge.js";
import { byline, facts, section } from "../parts/facts.js";
import { notice, verbatim, withCode } from "../parts/notice.js";
import { placement } from "../parts/placement.js";
import { profileDetails, profileTitle } from "../parts/profile.js";
import { provenance, runTrail } from "../parts/run_list.js";
import {
  isEstimated,
  layoutsText,
  pairsText,
  repeatSnippet,
  slicingText,
} from "../parts/run_method.js";

/** @import { Project, Result, Run, Sides, Verdict } from "../lib/types.js" */
/** @import { Titles } from "../lib/wording.js" */

/** @type {Record<Verdict, string>} */
const meanings = {
  failed: "It could not be measured, which never passes.",
  regression: "The whole interval is worse than the base, and the loss reaches the threshold.",
  inconclusive: "The budget ended before a loss as large as the threshold was shown or ruled out.",
  removed: "Only the base has it.",
  new: "Only the head has it.",
  improvement: "The whole interval is better than the base, and the gain reaches the threshold.",
  unchanged: "A loss as large as the threshold is ruled out.",
  identical: "Nothing that it reads has changed, so it was not measured.",
};

/** @param {Result} result */
function meaningOf(result) {
  if (result.tail) return "Some processes got worse.";
  return isWithinThreshold(result)
    ? "The loss is proven, but too small to fail."
    : meanings[result.verdict];
}

/** @param {Sides} sides @param {string} unit @param {Titles} titles */
function perProcess({ base, head }, unit, titles) {
  if (base === null || head === null) return null;
  return `${figures.quantity(head, unit)} on ${titles.head}, ${figures.quantity(base, unit)} on ${titles.base} (median process)`;
}

/** @param {Result} result @param {Titles} titles */
function keyFigures(result, titles) {
  const { base, head } = figures.sides(result);
  const reach = reachOf([result]);
  const bar = intervalBar(result, result.verdict, reach);
  const shown = [
    [titles.head, head],
    [titles.base, base],
    ["Change", figures.changeWithBounds(result)],
    ["Compare; below 100% is worse", figures.estimate(result)],
  ].map(([title, text]) => text && el("div", {}, el("dt", {}, title), el("dd", {}, text)));
  return (
    shown.some(Boolean) &&
    el(
      "div",
      { class: "card figures" },
      el("dl", {}, shown),
      bar && el("div", { class: "gauge" }, scaleLabels(reach), el("div", { class: "drawn" }, bar)),
    )
  );
}

/** @param {Run} run @param {Result} result @param {Project} project */
function method(run, result, project) {
  const titles = sideTitles(run);
  const { as_built: built, ruled_out: ruledOut, noise, seconds, threshold, benchmark } = result;
  const estimated = isEstimated(result);
  const excluded =
    Number(ruledOut) > 0 ? `a loss over ${figures.roughPercent(ruledOut)}` : "any loss";
  const rows = facts([
    [
      "Threshold",
      result.gate ? threshold !== null && `${threshold}%` : "not gated: it is only reported",
    ],
    [
      "Ruled out",
      estimated &&
        result.verdict !== "regression" &&
        ruledOut !== null &&
        `${excluded} (one-sided 95%)`,
    ],
    ["Samples", estimated && pairsText([result])],
    ["Sliced", slicingText([result])],
    ["Layouts", estimated && layoutsText([result])],
    ["As built", built && (built.low === null ? figures.asBuilt(built) : figures.estimate(built))],
    ["Noise", estimated && noise !== null && `${figures.roughPercent(noise)} in one pair`],
    ["CPU time", perProcess(result.cpu_ms, "ms", titles)],
    ["Peak memory", perProcess(result.peak_bytes, "B", titles)],
    ["Measured for", seconds ? duration(seconds) : null],
    ["Repeat it", benchmark && repeatSnippet(run, project, benchmark)],
  ]);
  return (
    rows.childElementCount > 0 && section("How it was measured", el("div", { class: "card" }, rows))
  );
}

/** @param {Run} run @param {Result} result */
async function why(run, { benchmark }) {
  if (!run.profiles?.some((profile) => profile.benchmark === benchmark)) return null;
  const profile = (await api.profiles(run.id)).profiles.find(
    (each) => each.benchmark === benchmark,
  );
  if (!profile) return null;
  const node = section(profileTitle(profile), profileDetails(profile));
  node.id = "profile";
  return node;
}

/** @param {Result} result @param {string} gone why it has none @param {Titles} titles */
function samples(result, gone, titles) {
  if (!isEstimated(result)) return null;
  return section("Samples", sampleCharts(result, titles) ?? notice(withCode(sentence(gone))));
}

/** Retention may have taken the samples, but never the figures. @param {string} id @param {string} name */
async function load(id, name) {
  let gone = "It has no raw samples.";
  const [run, sampled] = await Promise.all([
    api.run(id),
    api.samples(id, name).catch((error) => {
      if (error.status !== 410) throw error;
      gone = error.message;
    }),
  ]);
  const result = sampled ?? run.results.find((each) => each.name === name);
  if (!result) throw new ApiError(404, `Run ${id} has no result ${name}.`);
  return { run, result, gone };
}

/** @type {import("../app.js").View} */
export async function show(main, query, id) {
  const { run, result, gone } = await load(id, query.get("name") ?? "");
  const { name, verdict } = result;
  const [project, titles] = [await api.project(run.project), sideTitles(run)];
  const [profile, history] = await Promise.all([why(run, result), placement(run, result, project)]);
  setTrail([[run.project, urls.project(run.project)], ...runTrail(run), [name]]);
  fill(
    main,
    el("h1", {}, name),
    byline(
      el("a", { href: urls.variant(run.id, run.variant) }, `Run ${run.id}: ${runTitle(run)}`),
      ...provenance(run),
    ),
    el(
      "div",
      { class: `card edged is-${verdict}` },
      el("p", { class: "finding" }, badge(verdict, verdictWord(result)), " ", meaningOf(result)),
      byline(remarks(result).join(" ")),
      result.error && verbatim(result.error),
    ),
    keyFigures(result, titles),
    profile,
    samples(result, gone, titles),
    history,
    method(run, result, project),
  );
}
