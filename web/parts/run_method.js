// How a run was measured, and how to repeat it.
import { repeatCommand } from "../lib/command.js";
import { el } from "../lib/dom.js";
import { duration } from "../lib/time.js";
import { urls } from "../lib/urls.js";
import { machineText, plural, runnerName, span } from "../lib/wording.js";
import { snippet } from "./copy.js";
import { facts, section } from "./facts.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Project, Result, Run } from "../lib/types.js" */

/** @param {Result[]} estimated */
export function pairsText(estimated) {
  const pairs = estimated.map((result) => result.pairs);
  return `${span(pairs)} pairs of fresh processes, in random order.`;
}

/** @param {Result[]} estimated */
export function layoutsText(estimated) {
  const counts = estimated.map(({ layouts }) => layouts).filter((count) => count > 1);
  if (!counts.length) {
    return "Only one code layout was measured, so in native code a change may be the luck of where functions landed.";
  }
  const single = estimated.length - counts.length;
  return [
    `Averaged over ${span(counts)} code layouts.`,
    single ? `For ${plural(single, "result")} only one was measured.` : "",
    estimated.length === 1 && estimated[0].as_built
      ? "“As built” compares the two binaries as they came from the build."
      : "",
  ].join(" ");
}

/** @param {Result} result */
export const isEstimated = ({ pairs, exact, base, head }) =>
  pairs > 0 && !exact && base !== null && head !== null;

/** @param {Result[]} results */
export function slicingText(results) {
  const count = results.filter(({ sliced }) => sliced).length;
  const which = count < results.length ? `For ${plural(count, "result")}, the` : "The";
  return (
    count > 0 &&
    `${which} two processes of a pair took turns on one CPU in short time slices, so that both met the same noise. The ratio comes from those pairs, and the level shown from pairs that ran unsliced.`
  );
}

/** How the estimates were sampled. @param {Result[]} results @returns {[string, Child][]} */
export function methodFacts(results) {
  const estimated = results.filter(isEstimated);
  return [
    ["Each estimate", estimated.length > 0 && pairsText(estimated)],
    ["Sliced", slicingText(estimated)],
    ["Layouts", estimated.length > 0 && layoutsText(estimated)],
  ];
}

/** @param {Run} run @param {Project} project @param {string | null} [benchmark] to measure alone */
export function repeatSnippet(run, project, benchmark) {
  const command = repeatCommand(run, project, benchmark);
  if (!command) return null;
  const files = command.patches.join(", ");
  const needs = files && ` It needs these files in that folder: ${files}.`;
  return [
    snippet(command.line),
    el("p", { class: "hint" }, "Paste it in a clone of the project.", needs),
  ];
}

/** @param {Run} run @returns {[string, Child][]} */
export function whereFacts(run) {
  const { machine } = run;
  return [
    ["Machine", machine && machineText(machine)],
    [
      "Runner",
      run.runner && [
        el(
          "a",
          { href: urls.runners() },
          run.runner === "embedded" ? runnerName(run.runner) : run.runner,
        ),
        run.sandboxed && ", in the sandbox",
      ],
    ],
    ["Seed", String(run.seed)],
  ];
}

/** @param {Run} run @param {Project} project */
export function runMethod(run, project) {
  const repeat = repeatSnippet(run, project);
  if (!run.results.length)
    return repeat && section("Repeat it", el("div", { class: "card" }, repeat));
  const spent = Object.entries({
    building: run.build_s,
    layouts: run.layout_s,
    measuring: run.measure_s,
  });
  const rows = facts([
    ...methodFacts(run.results),
    [
      "Time",
      spent
        .flatMap(([what, seconds]) => (seconds ? `${what} ${duration(seconds)}` : []))
        .join(", "),
    ],
    ["Build", run.head.build && el("code", {}, run.head.build)],
    ...whereFacts(run),
    ["Repeat it", repeat],
  ]);
  return section("How it was measured", el("div", { class: "card" }, rows));
}
