// The server's memory with years of history stored: while it analyses them, and over many requests.
import { execFileSync } from "node:child_process";
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { startServer } from "../../tests/e2e/support/server.js";
import { root, until } from "../../tests/e2e/support/workspace.js";
import { claim, remark, scaled } from "./claims.js";
import { memoryMiB } from "./processes.js";
import { call, inParallel, pushCall, seeded, sql } from "./subject.js";

const COMMITS = scaled(10_000);
const BENCHMARKS = 200;
const REQUESTS = scaled(100_000);
const STRETCHES = 10;
const MOST_MIB = 64;
/** A leak of one block a request, which takes at least 32 bytes, would add twice this. */
const MOST_GROWTH_MIB = 1;

/** @typedef {{share: number, status: number, ask: () => [string, Parameters<typeof call>[1]?]}} Kind */

/**
 * What dashboards, gates, runners, forges and strangers ask, each with its share of the requests.
 * @param {import("./subject.js").Setting} setting
 * @param {() => number} random
 * @returns {Promise<Kind[]>}
 */
async function kindsOfRequest({ repo, server, project }, random) {
  const big = "/api/v1/projects/big";
  const { benchmarks } = (await server.get(`${big}/benchmarks`)).json;
  // Not simply the last run: the server queues some of its own, which have no results.
  const newest = (await server.get(`${big}/runs?origin=push&limit=1`)).json.runs[0].id;
  const { alerts } = (await server.get(`${big}/alerts?limit=200`)).json;
  const below = (/** @type {number} */ count) => Math.floor(random() * count);
  const name = () => encodeURIComponent(benchmarks[below(benchmarks.length)].name);
  const run = () => `/api/v1/runs/${1 + below(newest)}`;
  const push = () => pushCall(project, { branch: "master", before: repo.first, after: repo.first });
  const lease = {
    method: "POST",
    headers: { Authorization: `Bearer ${project.token}` },
    body: JSON.stringify({ runner: "idle", sandbox: true }),
  };
  /** @type {[number, number, Kind["ask"]][]} */
  const rows = [
    [10, 200, () => ["/healthz"]],
    [5, 200, () => ["/metrics"]],
    [10, 200, () => ["/"]],
    [10, 200, () => ["/api/v1/health"]],
    [5, 200, () => ["/api/v1/queue"]],
    [5, 200, () => [`${big}/badge.svg`]],
    [8, 200, () => [`${big}/runs?limit=20`]],
    [5, 200, () => [`/api/v1/alerts/${alerts[below(alerts.length)].id}`]],
    [3, 200, () => [run()]],
    [1, 200, () => [`${run()}/report`]],
    [5, 200, () => [`${run()}/log`]],
    [1, 200, () => [`/api/v1/runs/${newest}/samples?name=${name()}`]],
    [1, 200, () => [`${big}/benchmarks?points=60`]],
    [0.7, 200, () => [`${big}/history?name=${name()}&limit=200`]],
    [0.2, 200, () => [`${big}/history?name=${name()}&thin=1000`]],
    [0.1, 200, () => [`${big}/history?name=${name()}&limit=10000`]],
    [10, 204, () => ["/api/v1/leases", lease]],
    [10, 202, () => [project.hook, push()]],
    [5, 401, () => [project.hook, { ...push(), body: "{}" }]],
    [5, 404, () => [`/api/v1/runs/${newest + 1e6}`]],
  ];
  return rows.map(([share, status, ask]) => ({ share, status, ask }));
}

/**
 * Returns the server's size after each stretch of the requests.
 * @param {import("./subject.js").Setting} setting
 */
async function askMuch(setting) {
  const { url, process: started } = setting.server;
  const random = seeded(5);
  const kinds = await kindsOfRequest(setting, random);
  const tickets = kinds.flatMap((kind) => Array(Math.round(10 * kind.share)).fill(kind));
  const agent = new http.Agent({ keepAlive: true });
  const surprises = new Set();
  const sizes = [];
  for (let stretch = 0; stretch < STRETCHES; stretch++) {
    await inParallel(REQUESTS / STRETCHES, 8, async (i) => {
      const kind = tickets[Math.floor(random() * tickets.length)];
      const [path, options] = kind.ask();
      const { status } = await call(url + path, { agent: i % 10 ? agent : false, ...options });
      if (status !== kind.status) surprises.add(`${status} for ${path}`);
    });
    sizes.push(memoryMiB(started.child.pid, "VmRSS"));
  }
  agent.destroy();
  claim(!surprises.size, `${REQUESTS} requests of ${kinds.length} kinds, ${surprises.size} with a wrong status`);
  [...surprises].slice(0, 5).forEach(remark);
  return sizes;
}

/** @param {import("./subject.js").Workspace} ws */
export default async function memory(ws) {
  execFileSync(`${root}/build/bench-server/generate`, [ws.dir, `${COMMITS}`, `${BENCHMARKS}`]);
  const server = await startServer(ws, { runner: false });
  const { pid } = server.process.child;
  const analysed = async () => /^tare_histories_waiting 0$/m.test((await server.get("/metrics")).text);
  await until("the analysis", async () => (await sleep(500), analysed()), 1_800_000);
  const results = sql(server, "SELECT count(*) FROM results");
  const analysing = memoryMiB(pid, "VmHWM");
  claim(
    analysing < MOST_MIB,
    `${COMMITS} commits of ${BENCHMARKS} benchmarks, ${results} results: analysed within ${analysing.toFixed(1)} MiB`,
  );

  const repo = ws.repo({ a: "1\n" }, "small");
  const sizes = await askMuch({ repo, server, project: await server.addProject("small", repo) });
  const peak = memoryMiB(pid, "VmHWM");
  claim(peak < MOST_MIB, `the server's peak is ${peak.toFixed(1)} MiB`);
  // The first stretch fills the caches.
  const [early, late] = [Math.max(...sizes.slice(1, 4)), Math.max(...sizes.slice(-3))];
  claim(
    late - early < MOST_GROWTH_MIB,
    `after each tenth of the requests it holds ${sizes.map((size) => size.toFixed(1)).join(", ")} MiB`,
  );
}
