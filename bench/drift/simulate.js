// Usage: node bench/drift/simulate.js [SEED]
// A real server is given seeded results of 100 commits. Half of the benchmarks lose 0.7% in each of
// ten commits in a row; the others never change. Every comparison has noise, and the machine's pace
// wanders, for each benchmark on its own so that each is a trial.
import { Branch, timed } from "../../tests/e2e/support/history.js";
import { startServer } from "../../tests/e2e/support/server.js";
import { Workspace } from "../../tests/e2e/support/workspace.js";
import { claim, remark } from "../stress/claims.js";
import { seeded } from "../stress/subject.js";

const [COMMITS, TRIALS, LOSSES, LOSS] = [100, 100, 10, 1.007];
/** Of a comparison's log ratio; and in standard errors, Tare's interval for 200 results. */
const [ERROR, REACH] = [0.005, 4.7];
/** The pace's standard deviation, and how much of it lasts from one run to the next. */
const [WANDER, MEMORY] = [0.1, 0.95];

const random = seeded(Number(process.argv[2] ?? 900001));
const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
/** @param {string} prefix */
const named = (prefix) => Array.from({ length: TRIALS }, (_, i) => `${prefix}${i}`);
const [drifting, flat] = [named("drift"), named("flat")];
const starts = drifting.map(() => Math.floor(random() * (COMMITS - 2 * LOSSES)));

/** @param {number} commit @returns {Record<string, number>} */
function costs(commit) {
  const lost = starts.map((start) => LOSS ** Math.min(Math.max(commit - start, 0), LOSSES));
  return Object.fromEntries([...drifting, ...flat].map((name, i) => [name, lost[i] ?? 1]));
}

function noisyRunner() {
  /** @type {Record<string, number>} */
  const paces = {};
  return (/** @type {string} */ name, /** @type {number} */ base, /** @type {number} */ head) => {
    paces[name] = MEMORY * (paces[name] ?? 0) + WANDER * Math.sqrt(1 - MEMORY ** 2) * normal();
    const [pace, reach] = [Math.exp(paces[name]), Math.exp(REACH * ERROR)];
    const result = timed(name, base * pace, head * pace * Math.exp(ERROR * normal()));
    const [low, high] = [result.compare / reach, result.compare * reach];
    const verdict = high < 100 || low > 100 ? result.verdict : "unchanged";
    return { ...result, low, high, verdict, standard_error: 100 * ERROR };
  };
}

/** @param {any} branch */
async function reportAlerts(branch) {
  const runs = await branch.project.runs();
  const gates = runs.filter((/** @type {any} */ run) => run.origin === "push");
  const failed = gates.reduce((/** @type {number} */ n, /** @type {any} */ run) => n + run.counts.regression, 0);
  remark(`${failed} of ${gates.length * 2 * TRIALS} results failed their gate`);
  /** @param {string[]} names */
  const alerted = async (names) => {
    const all = await Promise.all(names.map((name) => branch.alerts(`?state=open&name=${name}`)));
    return all.filter((alerts) => alerts.length).length;
  };
  return { caught: await alerted(drifting), mistaken: await alerted(flat) };
}

/** How far the two levels are from the truth, each taken from its first point. @param {any} branch */
async function reportLevels(branch) {
  const sums = { count: 0, raw: 0, chained: 0, covered: 0 };
  const truths = Array.from({ length: COMMITS + 1 }, (_, commit) => costs(commit));
  for (const name of [...drifting, ...flat]) {
    const [first, ...rest] = (await branch.get(`history?name=${name}`)).points;
    for (const { index, value, level, level_low: low, level_high: high } of rest) {
      const truth = first.value * truths[index][name];
      sums.count++;
      sums.raw += Math.log(value / truth) ** 2;
      sums.chained += Math.log(level / truth) ** 2;
      sums.covered += Number(low <= truth && truth <= high);
    }
  }
  const rms = (/** @type {number} */ sum) => `${(100 * Math.sqrt(sum / sums.count)).toFixed(2)}%`;
  remark(`off the true level (rms): raw ${rms(sums.raw)}, chained ${rms(sums.chained)}`);
  remark(`the 95% band holds the truth at ${((100 * sums.covered) / sums.count).toFixed(1)}% of points`);
}

const ws = new Workspace({ after() {} });
try {
  const server = await startServer(ws, { runner: false });
  for (const anchor of ["release", "off"]) {
    console.log(`\n== anchor: ${anchor}`);
    /** @type {any} */
    const branch = await Branch.make(ws, server, anchor, costs, "--anchor", anchor, "--bisect=off");
    branch.repo.git("tag", "v1.0");
    branch.measure = noisyRunner();
    while (branch.commits.length <= COMMITS) {
      await branch.push(10);
      await branch.work();
    }
    const { caught, mistaken } = await reportAlerts(branch);
    const text = `an open alert names ${caught} of ${TRIALS} drifting benchmarks, and ${mistaken} flat ones`;
    if (anchor === "off") remark(text);
    else claim(caught === TRIALS && mistaken <= TRIALS / 100, text);
    await reportLevels(branch);
  }
} finally {
  await ws.close();
}
