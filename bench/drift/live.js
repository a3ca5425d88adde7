// Usage: node bench/drift/live.js drift|culprit...
// Real commits of a C program, timed by a server's own runner with the default settings.
//   drift: ten commits each add 0.7% of work. Their gates must pass, and the anchor catch them.
//   culprit: one of 16 commits, which are compared as a whole, slows one function. The server must
//   find both by itself.
import { startServer } from "../../tests/e2e/support/server.js";
import { Workspace, until } from "../../tests/e2e/support/workspace.js";
import { claim, remark } from "../stress/claims.js";

const [STEPS, PATIENCE_MS] = [1_000_000, 900_000];
const config = `build: cc -O2 -g work.c -o work
benchmarks: [{name: work, run: ./work, format: lines}]
`;

/** Each function's share of STEPS. @param {number} take @param {number} give */
const program = (take, give) => `#include <stdio.h>
#include <time.h>
static volatile unsigned long state = 1;
#define WORK(name, factor) __attribute__((noinline)) void name(long steps) { \\
    unsigned long x = state; while (steps--) x = (x ^ x >> 7) * factor; state = x; }
WORK(pool_take, 0x9e3779b97f4a7c15)
WORK(pool_give, 0xbf58476d1ce4e5b9)
int main(void) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    pool_take(${Math.round(take * STEPS)});
    pool_give(${Math.round(give * STEPS)});
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%ld ns\\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
}
`;

/** @typedef {{repo: any, project: any, get: (route: string) => Promise<any>}} Setting */

/** Waits for the project's first alert to pass `ready`. @param {Setting} setting @param {(alert: any) => unknown} ready */
function alertWhen({ get, project }, ready) {
  const probe = async () => (await get(`${project.path}/alerts`)).alerts.find(ready);
  return until("an alert", probe, PATIENCE_MS);
}

/** @param {Setting} setting */
async function drift(setting) {
  const { repo, project } = setting;
  await project.set("--bisect", "off");
  repo.git("tag", "v1.0");
  const gates = [];
  for (let i = 1; i <= 10; i++) {
    const head = repo.commit({ "work.c": program(1.007 ** i / 2, 1.007 ** i / 2) });
    const { code, json } = await repo.tare(["gate", head, "--json"], { env: project.env });
    remark(`commit ${i}: ${json.results[0].change.toFixed(2)}%, ${json.verdict}`);
    gates.push(code);
  }
  claim(!gates.some(Boolean), `the gates' exit codes: ${gates.join(" ")}`);
  const { source, title, results } = await alertWhen(setting, () => true);
  const [low, high] = [results[0].high, results[0].low].map((end) => (1e4 / end - 100).toFixed(1));
  claim(source === "anchor", `${source}: ${title} (${low} to ${high}%; 7.2% more work)`);
}

/** @param {Setting} setting */
async function culprit(setting) {
  const { repo, project, get } = setting;
  const guilty = 10;
  const commits = Array.from({ length: 16 }, (_, i) =>
    repo.commit({ "work.c": `${program(0.6, i < guilty ? 0.4 : 0.5)}/* ${i} */\n` }),
  );
  await project.post("runs", { base: repo.first, head: commits.at(-1) });
  const { id } = await alertWhen(setting, ({ bisection }) => bisection && bisection.state !== "running");
  const { title, culprit: found, bisection } = await get(`/api/v1/alerts/${id}`);
  claim(found?.commit === commits[guilty], `${title}: ${bisection.state} in ${bisection.runs} runs`);
  const step = bisection.steps.findLast(
    (/** @type {any} */ { commits: span, head }) => span === 1 && head.commit === commits[guilty],
  );
  const [profile] = (await get(`/api/v1/runs/${step.run}/profiles`)).profiles;
  const first = profile.functions[0]?.name ?? profile.error;
  claim(first === "pool_give", `first in its profile, by ${profile.profiler}: ${first}`);
}

/** @type {Record<string, (setting: Setting) => Promise<void>>} */
const parts = { drift, culprit };
const ws = new Workspace({ after() {} });
try {
  const server = await startServer(ws);
  const get = async (/** @type {string} */ route) => (await server.get(route)).json;
  for (const name of process.argv.slice(2)) {
    console.log(`\n== ${name}`);
    const repo = ws.repo({ "tare.yml": config, "work.c": program(0.5, 0.5) }, name);
    await parts[name]({ repo, get, project: await server.addProject(name, repo) });
  }
} finally {
  await ws.close();
}
