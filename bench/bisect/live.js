// Usage: node bench/bisect/live.js TRIES FIRST_SEED   (through `make bench-bisect`)
// Bisects real histories with a known culprit, and goes on from what build/verdicts/ holds.
// STOP_AFTER=N starts no new try after N seconds.
import { addRecord, records, tareJson } from "../verdicts/cases.js";
import { makeHistory } from "./subject.js";

const SIZING_PAIRS = 4000;
const [tries, firstSeed] = process.argv.slice(2).map(Number);
const tried = `bisected-${firstSeed}`;
const sized = `bisected-size-${firstSeed}`;
const hasTime = () => performance.now() < 1000 * Number(process.env.STOP_AFTER ?? Infinity);

/** The planted loss, from a comparison far longer than any of a bisection's. */
function measureLoss() {
  const { dir, commits, guilty } = makeHistory(firstSeed);
  const args = ["compare", commits[guilty - 1], commits[guilty], "--pairs", `${SIZING_PAIRS}`];
  addRecord(sized, tareJson(args, dir).results[0]);
}

/** @param {number} seed */
function tryOnce(seed) {
  const { dir, commits, guilty } = makeHistory(seed);
  const start = performance.now();
  const found = tareJson(["bisect", commits[0], "HEAD", "--seed", `${seed}`], dir);
  const seconds = (performance.now() - start) / 1000;
  /** @type {number[]} */
  const named = found.culprits.map((/** @type {any} */ each) => commits.indexOf(each.commit));
  const holdsIt = (/** @type {any} */ { good, bad }) =>
    commits.indexOf(good) < guilty && guilty <= commits.indexOf(bad);
  let grade = "missed";
  if (named.some((index) => index !== guilty) || !found.ranges.every(holdsIt)) grade = "wrongly named";
  else if (named.length) grade = "right";
  else if (found.ranges.length) grade = "in a range";
  addRecord(tried, { seed, guilty, grade, seconds, found });
  console.error(`seed ${seed}: commit ${guilty}, ${grade}, ${found.comparisons.length} comparisons, ${seconds.toFixed(0)} s`);
}

function report() {
  const all = records(tried);
  const [{ change, compare, low, high, base, unit }] = records(sized);
  const spread = (/** @type {number[]} */ values) => {
    const sorted = values.map(Math.round).sort((a, b) => a - b);
    return `${sorted[sorted.length >> 1]} (${sorted[0]}-${sorted[sorted.length - 1]})`;
  };
  const grades = ["right", "in a range", "missed", "wrongly named"];
  const cells = grades.map((grade) => `${all.filter((each) => each.grade === grade).length}`);
  cells.push(spread(all.map(({ found }) => found.comparisons.length)), spread(all.map(({ seconds }) => seconds)));
  const [shown, from, to] = [compare, low, high].map((percent) => percent.toFixed(2));
  console.log(`\nThe planted loss is ${change.toFixed(2)}% of ${base} ${unit}: compare ${shown} (${from}-${to}).\n`);
  console.log(`| tries | ${grades.join(" | ")} | comparisons | seconds |\n${"|---".repeat(7)}|`);
  console.log(`| ${all.length} | ${cells.join(" | ")} |`);
}

if (!records(sized).length) measureLoss();
for (let done = records(tried).length; done < tries && hasTime(); done++) tryOnce(firstSeed + done);
report();
