// Gives the generated project what a project in use also has: a bisected alert, a run with the
// largest profiles that the server keeps, a run in progress and a long queue.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { Branch } from "../../tests/e2e/support/history.js";
import { until } from "../../tests/e2e/support/workspace.js";

const [BISECTED_COMMITS, BACKFILLED_COMMITS] = [64, 1000];
const [PROFILES, FUNCTIONS, STACKS] = [3, 30, 1000];
const PATIENCE_MS = 600_000;

/**
 * What views are chosen from.
 * @typedef {object} Scene
 * @property {string[]} names
 * @property {string[]} commits
 * @property {number[]} alerts
 * @property {number} runs how many were generated
 * @property {number} profiled a run
 * @property {number} running a run
 * @property {number} queued a run
 * @property {number} bisected an alert
 * @property {number} analysisMs from the profiled run's result until all was up to date
 */

/** Resolves to the milliseconds until the server had nothing left to analyse. @param {any} server */
export async function analysed(server) {
  const start = performance.now();
  const idle = async () => (await server.get("/metrics")).text.includes("histories_waiting 0\n");
  await until("the analysis", idle, PATIENCE_MS);
  return performance.now() - start;
}

/** @param {{name: string}} result */
function profileOf({ name }) {
  /** @param {number} i */
  const frames = (i) => [2, 4, 8, 20, 100, 500, STACKS].map((n) => `pool_function_${n}_${i % n}`);
  const costs = { base: 100 / STACKS, head: 105 / STACKS };
  return {
    ...{ benchmark: name, result: name, profiler: "perf", event: "cpu-clock" },
    ...{ samples: { base: 20000, head: 21000 }, total: { base: 100, head: 105 } },
    functions: Array.from({ length: FUNCTIONS }, (_, i) => ({ name: frames(i).pop(), ...costs })),
    stacks: Array.from({ length: STACKS }, (_, i) => [frames(i).join(";"), costs.base, costs.head]),
  };
}

/** Reports the newest commit's run once more, with profiles. @param {any} branch */
async function addProfiled(branch) {
  const { server, project, commits } = branch;
  const [{ id }] = (await branch.get("runs?origin=push&limit=1")).runs;
  const run = (await server.get(`/api/v1/runs/${id}?samples=1`)).json;
  await branch.ask(commits.length - 2, commits.length - 1, { again: true });
  const job = await server.lease(project.token);
  const profiles = run.results.slice(0, PROFILES).map(profileOf);
  const reply = await server.finish(job, { ...run, profiles }, "cc -O2 -c file.c\n".repeat(2000));
  assert.equal(reply.status, 200, reply.text);
  return job.id;
}

/** @param {any} branch */
async function addBisected(branch) {
  const tip = branch.commits.length - 1;
  const first = Math.max(0, tip - BISECTED_COMMITS);
  branch.costs = (/** @type {number} */ n) => ({ bisected: n > (first + 2 * tip) / 3 ? 1.1 : 1 });
  await branch.ask(first, tip, { again: true });
  await branch.work();
  const [alert] = await branch.alerts("?name=bisected");
  assert.equal(alert.bisection.state, "found");
  return alert.id;
}

/** @param {any} server @param {string} repoDir @returns {Promise<Scene>} */
export async function setScene(server, repoDir) {
  const path = "/api/v1/projects/big";
  const token = await server.addToken("--role", "admin", "--project", "big");
  /** @param {string} route @param {object} body */
  const post = (route, body) => server.post(`${path}/${route}`, body, token);
  const project = { name: "big", path, token, post };
  const listed = execFileSync("git", ["rev-list", "--reverse", "master"], { cwd: repoDir });
  const commits = listed.toString().trim().split("\n");
  /** @type {any} */
  const branch = Object.assign(new Branch(), { server, project, commits, jobs: [], machine: "other" });
  const [{ benchmarks }, { runs }, { alerts }] = await Promise.all(
    ["benchmarks", "runs?limit=1", "alerts?limit=200"].map((route) => branch.get(route)),
  );
  const profiled = await addProfiled(branch);
  const analysisMs = await analysed(server);
  const bisected = await addBisected(branch);
  const backfill = await project.post("backfills", { last: BACKFILLED_COMMITS, filters: ["s*"] });
  assert.equal(backfill.status, 202, backfill.text);
  const job = await server.lease(project.token);
  await server.report(job, "progress", { activity: "Measuring", fraction: 0.5, log: "Built\n" });
  return {
    ...{ commits, profiled, analysisMs, bisected, runs: runs[0].id },
    ...{ running: job.id, queued: backfill.json.ids.at(-1) },
    names: benchmarks.map((/** @type {{name: string}} */ { name }) => name),
    alerts: alerts.map((/** @type {{id: number}} */ { id }) => id),
  };
}
