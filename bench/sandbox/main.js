// Usage: node bench/sandbox/main.js [ROUNDS]   (through `make bench-sandbox`)
// Runs `tare calibrate` in and out of the sandbox by turns. Each figure compares the two runs of one
// round, so that the machine's drift cancels, and its interval comes from the scatter over rounds.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { config } from "../../tests/e2e/support/bench.js";
import { root, Workspace } from "../../tests/e2e/support/workspace.js";

const ROUNDS = Number(process.argv[2] ?? 120);
const PAIRS = 24;
const COST_ROUNDS = Math.min(ROUNDS, 20);
const COST_PAIRS = 100;
const BENCHMARKS = [
  { name: "allocator", run: "./bench fifo --context generation --chunk 64", format: "lines" },
  { name: "file", run: "dd if=bench of=copy bs=512 conv=notrunc status=none" },
  { name: "empty", run: "./empty" },
];

/** @typedef {{ratio: number, speed: number, noise: number, alarm: boolean}} Reading Figures are logarithms. */
/** @typedef {{run: any, wallMs: number}} Outcome */

const mean = (/** @type {number[]} */ values) => values.reduce((sum, value) => sum + value) / values.length;

/** @param {number[]} values */
function deviation(values) {
  const centre = mean(values);
  return Math.sqrt(values.reduce((sum, value) => sum + (value - centre) ** 2, 0) / (values.length - 1));
}

/** The mean with its 95% interval, from ten values up. @param {number[]} values @param {number} digits */
function estimate(values, digits) {
  const student = 1.96 + 2.5 / (values.length - 1);
  const margin = (student * deviation(values)) / Math.sqrt(values.length);
  return `${mean(values) < 0 ? "" : "+"}${mean(values).toFixed(digits)} ± ${margin.toFixed(digits)}`;
}

/** @param {number[]} logs @param {number} digits */
const percent = (logs, digits) => `${estimate(logs.map((log) => 100 * log), digits)}%`;

/** The programs are committed, so every round has fresh copies of the same bytes, and no build.
 * @param {Workspace} ws */
function makeRepository(ws) {
  const repo = ws.repo({ "tare.yml": config(BENCHMARKS, { layouts: "off" }) });
  execFileSync("make", ["-s", "-j2", "-C", `${root}/alloc_core`, "bench", `BUILD=${ws.path("alloc")}`]);
  fs.copyFileSync(ws.path("alloc/bench"), `${repo.dir}/bench`);
  execFileSync("cc", [ws.file("empty.c", "int main(void) { return 0; }\n"), "-o", `${repo.dir}/empty`]);
  return repo;
}

/** @param {Outcome} outcome @param {string} name @returns {Reading} */
function readResult({ run }, name) {
  const result = run.results.find((/** @type {any} */ each) => each.name === name);
  /** @type {number[]} */
  const logs = result.samples.flatMap((/** @type {number[]} */ row) => row.slice(0, 2).map(Math.log));
  return {
    ratio: Math.log(result.compare / 100),
    speed: (result.better === "higher" ? 1 : -1) * mean(logs),
    noise: Math.log(result.noise),
    alarm: result.low > 100 || result.high < 100,
  };
}

/** Gives the outcomes inside, and those outside.
 * @param {ReturnType<Workspace["repo"]>} repo @param {number} rounds @param {string[]} flags */
async function byTurns(repo, rounds, flags) {
  /** @type {Outcome[][]} */
  const [inside, outside] = [[], []];
  for (let round = 0; round < rounds; round++) {
    repo.commit({ round: `${round} of ${flags}\n` });
    for (const confined of round % 2 ? [true, false] : [false, true]) {
      const args = ["calibrate", "HEAD", "--json", "--seed", `${round}`, ...flags, ...(confined ? ["--sandbox"] : [])];
      const start = performance.now();
      const { code, json, stderr } = await repo.tare(args);
      if (code || json.sandboxed !== confined) throw new Error(stderr);
      (confined ? inside : outside).push({ run: json, wallMs: performance.now() - start });
    }
  }
  return [inside, outside];
}

/** Inside less outside, round by round. @param {number[][]} figures */
const gaps = ([inside, outside]) => inside.map((figure, round) => figure - outside[round]);

/** @param {Outcome[][]} outcomes */
function reportReadings(outcomes) {
  const columns = ["benchmark", "bias", "scatter of runs", "false alarms", "noise", "noise, in over out", "speed, in over out"];
  console.log(`${ROUNDS} rounds of ${PAIRS} pairs; in / out, with 95% intervals\n`);
  console.log(`| ${columns.join(" | ")} |\n${"|---".repeat(columns.length)}|`);
  for (const { name } of BENCHMARKS) {
    const figures = (/** @type {keyof Reading} */ key) =>
      outcomes.map((place) => place.map((outcome) => Number(readResult(outcome, name)[key])));
    const cells = [
      figures("ratio").map((logs) => percent(logs, 2)),
      figures("ratio").map((logs) => `${(100 * deviation(logs)).toFixed(2)}%`),
      figures("alarm").map((alarms) => alarms.filter(Boolean).length),
      figures("noise").map((logs) => `${Math.exp(mean(logs)).toFixed(1)}%`),
      [percent(gaps(figures("noise")), 0)],
      [percent(gaps(figures("speed")), 1)],
    ];
    console.log(`| ${name} | ${cells.map((cell) => cell.join(" / ")).join(" | ")} |`);
  }
}

/** @param {Outcome[][]} outcomes */
function reportCosts(outcomes) {
  /** @param {string} title @param {number} digits @param {(outcome: Outcome) => number} cost */
  const line = (title, digits, cost) => {
    const costs = outcomes.map((place) => place.map(cost));
    const shown = costs.map((each) => mean(each).toFixed(digits)).join(" / ");
    console.log(`${title}: ${shown} ms, a difference of ${estimate(gaps(costs), digits)} ms`);
  };
  console.log();
  line("A sample of the empty program, all told", 3, ({ run }) => (1000 * run.measure_s) / (2 * (COST_PAIRS + 1)));
  line("The rest of a run", 0, ({ run, wallMs }) => wallMs - 1000 * run.measure_s);
}

const ws = new Workspace({ after() {} });
try {
  const repo = makeRepository(ws);
  reportReadings(await byTurns(repo, ROUNDS, ["--pairs", `${PAIRS}`, "--samples"]));
  reportCosts(await byTurns(repo, COST_ROUNDS, ["--pairs", `${COST_PAIRS}`, "--filter", "empty"]));
} finally {
  await ws.close();
}
