// Usage: node bench/runners/main.js [renewals | queue | RUNNERS | idle:RUNNERS]...
// Whether a renewal disturbs a sample, what a long queue costs, and how many runners one server
// carries. docs/runners.md has the method and the figures. WINDOW_S shortens each measurement.
import assert from "node:assert/strict";
import http from "node:http";
import os from "node:os";
import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { startProject } from "../../tests/e2e/support/server.js";
import { Workspace } from "../../tests/e2e/support/workspace.js";
import { cpuMs, memoryMiB } from "../stress/processes.js";
import { sql } from "../stress/subject.js";
import { printHead, printRow, quantile } from "./figures.js";
import { Fleet, PAIRS, RESULTS, RUN_MS, upload } from "./fleet.js";
import { timeRenewals } from "./renewals.js";

const WINDOW_MS = 1000 * Number(process.env.WINDOW_S ?? 15);
const RAMP_MS = WINDOW_MS / 3;
const COMMITS = 10;
const PARTS = ["renewals", "queue", "100", "500", "1000", "2000", "idle:2000"];

/** @param {number[]} times */
const spread = (times) =>
  times.length ? [0.5, 0.99].map((share) => quantile(times, share).toFixed(1)).join(" / ") : "";

/**
 * @template T
 * @param {(ws: Workspace) => Promise<T>} work
 */
async function inWorkspace(work) {
  const ws = new Workspace({ after() {} });
  try {
    return await work(ws);
  } finally {
    await ws.close();
  }
}

/**
 * A server with `count` queued pushes: a few real ones, copied in the database.
 * @param {Workspace} ws
 * @param {number} count
 */
async function startQueue(ws, count) {
  const { repo, server, project } = await startProject(ws);
  const commits = Array.from({ length: COMMITS }, (_, i) => repo.commit({ a: `v${i}\n` }));
  if (count) await project.push("master", repo.first, commits.at(-1));
  const columns = `project_id, comparison, base, head, against_parent, filters, origin, branch,
    priority, created_ms`;
  sql(
    server,
    `INSERT INTO runs (${columns}) SELECT ${columns}
     FROM generate_series(2, ${count / COMMITS}) CROSS JOIN runs`,
  );
  return { server, fleet: new Fleet(server.url, project.token) };
}

/** @param {Workspace} ws @param {number} queued */
async function timeLeases(ws, queued) {
  const { server, fleet } = await startQueue(ws, queued);
  const agent = new http.Agent({ keepAlive: true });
  const views = [];
  for (let i = 0; i < 90; i++) {
    assert.ok(await fleet.ask(agent, "one"));
    if (i % 3) continue;
    const start = performance.now();
    assert.equal((await server.get("/api/v1/queue?limit=10")).status, 200);
    views.push(performance.now() - start);
  }
  agent.destroy();
  return [queued, ...[fleet.times.leases, views].map((times) => quantile(times, 0.5).toFixed(2))];
}

/** @param {Workspace} ws @param {number} count @param {boolean} idle */
async function carry(ws, count, idle) {
  const { server, fleet } = await startQueue(ws, idle ? 0 : 10_000);
  const { pid } = server.process.child;
  // The runs' ends are spread evenly, as in a fleet that has worked for a while.
  const runners = Array.from({ length: count }, async (_, i) => {
    await sleep((RAMP_MS * i) / count);
    await fleet.work(`runner-${i}`, RUN_MS * ((i * 0.618034) % 1));
  });
  await sleep(RAMP_MS + 1000);
  fleet.reset();
  const [startMs, startCpuMs] = [performance.now(), cpuMs(pid)];
  while (performance.now() - startMs < WINDOW_MS) {
    const watched = ["runners", "queue"].map((name) => server.get(`/api/v1/${name}`));
    const [replies] = await Promise.all([Promise.allSettled(watched), sleep(WINDOW_MS / 3)]);
    for (const reply of replies) {
      if (reply.status === "rejected" || reply.value.status !== 200) fleet.faults++;
    }
  }
  const seconds = (performance.now() - startMs) / 1000;
  const { progress, leases, result } = fleet.times;
  const row = [
    idle ? `${count}, idle` : count,
    ((progress.length + leases.length + result.length) / seconds).toFixed(0),
    (result.length / seconds).toFixed(1),
    ...[spread(progress), spread(leases), spread(result), fleet.faults],
    `${((cpuMs(pid) - startCpuMs) / seconds / 10).toFixed(0)}%`,
    memoryMiB(pid, "VmHWM").toFixed(0),
  ];
  fleet.stopping = true;
  await Promise.all(runners);
  return row;
}

const parts = process.argv.length > 2 ? process.argv.slice(2) : PARTS;
console.log(`${os.cpus().length} CPUs, ${os.cpus()[0].model}`);
if (parts.includes("renewals")) {
  printHead("the renewing thread", "a sample, ms", "samples that met one", "their change (95%)");
  (await inWorkspace((ws) => timeRenewals(ws, WINDOW_MS))).forEach((row) => printRow(row));
}
if (parts.includes("queue")) {
  printHead("queued runs", "taking a run, ms", "the queue's first ten, ms");
  for (const queued of [100, 10_000]) printRow(await inWorkspace((ws) => timeLeases(ws, queued)));
}
const fleets = parts.filter((part) => /\d/.test(part));
if (fleets.length) {
  const size = `${RESULTS} results of ${PAIRS} pairs (${Math.round(upload.length / 1024)} KiB)`;
  console.log(`\nRuns of ${RUN_MS / 1000} s with ${size}. Times are median / 99th percentile.`);
  printHead(
    ...["runners", "calls/s", "results/s", "renewal, ms", "asking, ms", "result, ms", "faults"],
    ...["server's CPU", "peak MiB"],
  );
}
for (const part of fleets) {
  const count = Number(part.replace("idle:", ""));
  printRow(await inWorkspace((ws) => carry(ws, count, part.startsWith("idle:"))));
}
