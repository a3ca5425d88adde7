// The sentences that several views share.
import { changeWithBounds, estimate, roughPercent } from "./figures.js";

/** @import { Decision, Figure, Machine, Outcome, Result, Side, Summary, Verdict } from "./types.js" */
/** @typedef {{base: string, head: string}} Titles */

/** Worst first. @type {Verdict[]} */
export const verdicts = [
  "failed",
  "regression",
  "inconclusive",
  "removed",
  "new",
  "improvement",
  "unchanged",
  "identical",
];

/** @param {number} count @param {string} noun */
export const plural = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Only a hash is cut: an imported revision may have any name. @param {string | null} commit */
export const shortCommit = (commit, digits = 10) =>
  commit && /^[0-9a-f]{40,64}$/.test(commit) ? commit.slice(0, digits) : (commit ?? "unknown");

const [LONGEST_TITLE, BYPRODUCT_REACH] = [16, 64];

/** @param {Side} side */
function shortName({ name }) {
  const letters = [...(name ?? "")];
  if (letters.length <= LONGEST_TITLE) return letters.join("");
  const kept = letters.slice(0, LONGEST_TITLE - 3).join("");
  return `${kept.replace(/ +$/, "")}...`;
}

/** What heads each side's column, by the rule of common/report/wording.c. @param {Summary} run @returns {Titles} */
export function sideTitles(run) {
  const [base, head] = [run.base, run.head].map(shortName);
  const distinct = base !== head;
  return { base: (distinct && base) || "base", head: (distinct && head) || "head" };
}

/** @param {{verdict: Verdict, high: Figure}} result */
export const isWithinThreshold = ({ verdict, high }) =>
  verdict === "unchanged" && high !== null && high < 100;

/** @param {{verdict: Verdict, high: Figure}} result */
export const verdictWord = (result) =>
  isWithinThreshold(result) ? "within threshold" : result.verdict;

/** Unchanged, not gated, and beside a gated figure of the same benchmark. @param {Result[]} results @param {number} index */
export function isQuietByproduct(results, index) {
  const { gate, benchmark } = results[index];
  return (
    !gate &&
    ["unchanged", "identical"].includes(verdictWord(results[index])) &&
    results
      .slice(Math.max(0, index - BYPRODUCT_REACH), index + BYPRODUCT_REACH + 1)
      .some((other) => other.gate && other.benchmark === benchmark)
  );
}

/** An error's first line, without the words that lead in to a program's output. @param {string} error */
const gist = (error) => error.split("\n")[0].replace(/;[^;]*output ends:$/, "");

/** The line of a failed program's output that most likely says why. @param {string | null} error */
export function tellingLine(error) {
  const lines = (error ?? "")
    .split("\n")
    .slice(1)
    .map((line) => line.trim())
    .filter(Boolean);
  return lines.find((line) => /\berror\b/i.test(line)) ?? lines.at(-1);
}

/** @param {string | null} name */
export const runnerName = (name) =>
  name === "embedded" ? "the server's own runner" : `the runner ${name ?? "of that time"}`;

/** Who made a decision. @param {Decision} decision */
export const decider = ({ by }) => (by === "Slurm" ? by : by ? `token “${by}”` : "Tare");

/** One of the server's messages, which start in lower case and have no stop. @param {string} text */
export function sentence(text) {
  const opened = text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return /[.?!]$/.test(opened) ? opened : `${opened}.`;
}

/** @param {Machine} machine */
export function machineText({ cpu, cores, kernel, toolchain }) {
  return [cpu, cores && plural(cores, "core"), kernel, toolchain].filter(Boolean).join(", ");
}

/** @param {Summary} run */
export const isFinished = (run) => run.state !== "queued" && run.state !== "running";

/** Whether it is a whole table of variants, and not an ordinary run or one of the variants. @param {Summary} run */
export const isTable = (run) => run.origin === "variants" && !run.variant;

/** @param {Summary} run */
function variantsTitle({ title, variant, columns: [baseline, ...others] }) {
  if (variant) return `${variant} against ${baseline.name}`;
  return title || `${others.map(({ name }) => name).join(", ")} against ${baseline.name}`;
}

/** @param {Summary} run */
export function runTitle(run) {
  const { title, request, head, origin } = run;
  if (origin === "variants") return variantsTitle(run);
  const commit = head.subject || shortCommit(head.commit);
  // Only a runner reads a patch, so its subject comes with the result.
  const usual = origin === "patch" ? `A patch on top of “${commit}”` : commit;
  return title || request?.title || head.label || usual;
}

/** @param {string} verdict @param {number} count */
export function verdictCount(verdict, count) {
  const isNoun = verdict === "regression" || verdict === "improvement";
  return isNoun ? plural(count, verdict) : `${count.toLocaleString("en")} ${verdict}`;
}

/** "3 regressions, 1 within threshold, 6 unchanged". @param {Summary & {results?: Result[]}} run */
export function counts({ counts: all, verdict: overall, results }) {
  if (!all) return "";
  const within = results?.filter(isWithinThreshold).length ?? 0;
  /** @type {Record<string, number>} */
  const shown = { ...all, "within threshold": within, unchanged: all.unchanged - within };
  const ungated = overall !== "regression" && overall !== "failed" ? " (not gated)" : "";
  return verdicts
    .flatMap((verdict) => (verdict === "unchanged" ? ["within threshold", verdict] : verdict))
    .filter((word) => shown[word] > 0)
    .map((word) => verdictCount(word, shown[word]) + (word === "regression" ? ungated : ""))
    .join(", ");
}

/** @param {Outcome} result */
const lossIn = (result) => [result.name, changeWithBounds(result)].filter(Boolean).join(", ");

/** For a list, which lacks the ranking: "Regression: a, b; improvement: c". @param {Summary} run */
function variantsHeadline({ columns }) {
  const parts = verdicts.flatMap((verdict) => {
    const names = columns.filter((column) => column.verdict === verdict).map(({ name }) => name);
    return names.length ? `${verdict}: ${names.join(", ")}` : [];
  });
  return parts.join("; ").replace(/^./, (letter) => letter.toUpperCase());
}

/** The verdict in a sentence. @param {Summary} run */
export function headline(run) {
  const { state, worst, queue_position: position } = run;
  if (run.held) return "Waiting for a maintainer's approval";
  if (state === "queued") {
    return position && position > 1
      ? `Waiting behind ${plural(position - 1, "other run")}`
      : "Waiting for a runner";
  }
  if (state === "running") return run.progress?.activity || "Starting";
  if (state === "cancelled") return "Cancelled before it had a verdict";
  if (run.error) return `Could not measure: ${gist(run.error)}`;
  if (isTable(run)) return run.headline ?? variantsHeadline(run);
  if (run.verdict === "failed") {
    const lost = run.also_regressed ? `; regression in ${lossIn(run.also_regressed)}` : "";
    return `Could not measure ${worst?.name ?? "anything"}${lost}`;
  }
  const passed = run.counts?.regression ? "No gated regression" : "No regression";
  if (run.verdict === "inconclusive") return `${passed} found, but not ruled out either`;
  if (run.verdict !== "regression") return passed;
  return worst ? `Regression in ${lossIn(worst)}` : "Regression";
}

/**
 * The server's answer for the gate, once there is one.
 * @param {Summary & {other_classes?: Pick<Summary, "id" | "labels" | "gate">[]}} run
 */
export function gateText({ gate: { outcome, passes, verdict }, other_classes: others = [] }) {
  if (outcome === "pending") return null;
  const other = others.find(({ gate }) => !gate.passes);
  if (passes && other) {
    const how = other.gate.outcome === "pending" ? "waits for" : "fails by";
    return `it passes here, but the gate ${how} run ${other.id} on ${other.labels.join(", ")}`;
  }
  const why = outcome === "undecided" ? `: the project is strict, and a result is ${verdict}` : "";
  return `the gate ${passes ? "passes" : "fails"}${why}`;
}

/** The sentences that a result's row leaves unsaid, apart from its error. @param {Result} result */
export function remarks(result) {
  const { base, head, could_see: couldSee } = result;
  const undecided = result.verdict === "inconclusive";
  const noRatio = base !== null && head !== null && base !== head && result.change === null;
  return [
    undecided &&
      couldSee !== null &&
      `These pairs could only have shown a loss of ${roughPercent(couldSee)} or more.`,
    result.tail && "Only some processes got worse (the tail), so its figures are plain means.",
    result.layout_effect &&
      result.as_built &&
      `Layout effect: the binaries as built compare at ${estimate(result.as_built)}, ` +
        "but the average over layouts shows no such change.",
    noRatio &&
      `${base && head ? "The sides have no ratio" : "One side is zero"}, so the difference decides.`,
    result.note && sentence(result.note),
  ].flatMap((text) => text || []);
}

/** "24" or "24 to 120". @param {number[]} values */
export function span(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return least === most ? `${least}` : `${least} to ${most}`;
}
