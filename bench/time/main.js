// Usage: node bench/time/main.js [ROUNDS]   (through `make bench-time`)
// `tare time` with no options, and hyperfine for as many seconds straight after it, on commands whose
// true difference is known. docs/time.md has the figures.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { tare } from "../verdicts/cases.js";

const THRESHOLD = 2;
/** Two-sided 99%, as Tare's intervals are; the normal quantile, which favours hyperfine. */
const Z = 2.576;

const dir = fs.mkdtempSync(path.join(os.tmpdir(), "tare-time-"));

/** A file of one compressed block for each 1,000 steps. @param {number} count */
function compressedText(count) {
  const block = gzipSync(Array.from({ length: 5000 }, (_, i) => (i * i) % 9973).join(" "));
  const name = `${count}.gz`;
  fs.writeFileSync(path.join(dir, name), Buffer.concat(Array(Math.round(count / 1000)).fill(block)));
  return name;
}

/** Commands that do `count` equal steps.
 * @type {Record<string, (count: number) => string>} */
const subjects = {
  gzip: (count) => `gzip -t ${compressedText(count)}`,
  SQLite: (count) =>
    `sqlite3 :memory: 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count}) SELECT sum(i) FROM n'`,
  Perl: (count) => `perl -e '$h{$_ % 5000} .= "x" for 1 .. ${count}'`,
};

/** @param {string} program @param {string[]} args */
function timed(program, args) {
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: dir, encoding: "utf8" });
  if (status !== 0) throw new Error(`${program} failed: ${error ?? stderr}`);
  return { stdout, seconds: (performance.now() - start) / 1000 };
}

/** The steps that take `seconds` at the speed that this machine has now.
 * @param {(count: number) => string} command @param {number} seconds */
function stepsFor(command, seconds) {
  const tried = 1_000_000;
  const line = command(tried);
  const times = [1, 2, 3].map(() => timed("sh", ["-c", line]).seconds);
  return Math.round((tried * seconds) / times.toSorted((a, b) => a - b)[1]);
}

/** @typedef {{change: number, slower: boolean, seconds: number, each: number}} Reading */

/** @param {string[]} commands @returns {Reading} */
function byTare(commands) {
  const { stdout, seconds } = timed(tare, ["time", ...commands, "--json"]);
  const [result] = JSON.parse(stdout).variants[0].results;
  return { change: result.change, slower: result.high < 100, seconds, each: result.base / 1000 };
}

/** @param {string[]} commands @param {Reading} rival @returns {Reading} */
function byHyperfine(commands, rival) {
  const runs = Math.max(2, Math.ceil(rival.seconds / 2 / rival.each));
  const { seconds } = timed("hyperfine", ["-N", "--runs", `${runs}`, "--export-json", "out.json", ...commands]);
  const [base, head] = JSON.parse(fs.readFileSync(path.join(dir, "out.json"), "utf8")).results;
  const error = Math.hypot(base.stddev, head.stddev) / Math.sqrt(runs);
  const change = 100 * (head.mean / base.mean - 1);
  return { change, slower: head.mean - base.mean > Z * error, seconds, each: base.mean };
}

/** @param {string} label @param {number} truth @param {Reading[]} readings */
function summarise(label, truth, readings) {
  const count = (/** @type {(reading: Reading) => boolean} */ test) =>
    `${readings.filter(test).length} of ${readings.length}`;
  const squares = readings.reduce((sum, { change }) => sum + (change - truth) ** 2, 0);
  const seconds = readings.map((reading) => reading.seconds);
  return {
    case: label,
    "proven slower": count(({ slower }) => slower),
    [`read ${THRESHOLD}% or more`]: count(({ change }) => change >= THRESHOLD),
    "RMS error, points": Math.sqrt(squares / readings.length).toFixed(2),
    seconds: `${Math.min(...seconds).toFixed(1)} to ${Math.max(...seconds).toFixed(1)}`,
  };
}

const rounds = Number(process.argv[2] ?? 3);
const cases = [
  { label: "300 ms, 3% more", seconds: 0.3, more: 3, rounds },
  { label: "300 ms, the same", seconds: 0.3, more: 0, rounds: Math.ceil(rounds / 3) },
  { label: "10 ms, 50% more", seconds: 0.01, more: 50, rounds, tareOnly: true },
];
const table = [];
for (const { label, seconds, more, tareOnly, ...each } of cases) {
  /** @type {Record<string, Reading[]>} */
  const readings = { Tare: [], hyperfine: [] };
  for (const [name, command] of Object.entries(subjects)) {
    for (let round = 0; round < each.rounds; round++) {
      const steps = stepsFor(command, seconds);
      const commands = [command(steps), command(Math.round(steps * (1 + more / 100)))];
      const ours = byTare(commands);
      readings.Tare.push(ours);
      if (!tareOnly) readings.hyperfine.push(byHyperfine(commands, ours));
      console.error(label, name, JSON.stringify([ours, readings.hyperfine.at(-1)]));
    }
  }
  for (const [tool, all] of Object.entries(readings)) {
    if (all.length) table.push(summarise(`${label}: ${tool}`, more, all));
  }
}
fs.rmSync(dir, { recursive: true });
console.table(table);
