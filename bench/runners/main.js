// Usage: node bench/runners/main.js [RUNNERS...]
// How many runners one server carries, what a long queue costs, and what a renewal costs a real
// runner. docs/runners.md has the method and the figures. WINDOW_S shortens each measurement.
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "../../tests/e2e/support/database.js";
import { startProject } from "../../tests/e2e/support/server.js";
import { nextBuild, stalledFiles } from "../../tests/e2e/support/stalled.js";
import { Workspace } from "../../tests/e2e/support/workspace.js";
import { Fleet, PAIRS, RESULTS, RUN_MS, upload } from "./fleet.js";

const WINDOW_MS = 1000 * Number(process.env.WINDOW_S ?? 20);
const RAMP_MS = WINDOW_MS / 4;
const COMMITS = 10;

const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))];
const spread = (values) => [0.5, 0.99].map((share) => quantile(values, share)?.toFixed(1)).join(" / ");
const threads = (pid) => fs.readdirSync(`/proc/${pid}/task`);
const threadFile = (pid, thread, name) => fs.readFileSync(`/proc/${pid}/task/${thread}/${name}`, "utf8");
const threadMs = (pid, thread) => parseInt(threadFile(pid, thread, "schedstat")) / 1e6;
const cpuMs = (pid) => threads(pid).reduce((sum, thread) => sum + threadMs(pid, thread), 0);

async function inWorkspace(work) {
  const ws = new Workspace({ after() {} });
  try {
    return await work(ws);
  } finally {
    await ws.close();
  }
}

/** A server with about `count` queued pushes: a few real ones, copied in the database. */
async function startQueue(ws, count) {
  const { repo, server, project } = await startProject(ws);
  const commits = Array.from({ length: COMMITS }, (_, i) => repo.commit({ a: `v${i}\n` }));
  await project.push("master", repo.first, commits.at(-1));
  const columns = "project_id, comparison, base, head, against_parent, filters, origin, branch, priority, created_ms";
  sql(
    `${server.data}/tare.db`,
    `INSERT INTO runs (${columns}) SELECT ${columns}
     FROM generate_series(2, ${count / COMMITS}) CROSS JOIN runs`,
  );
  return { server, fleet: new Fleet(server, project.token) };
}

async function timeLeases(ws, queued) {
  const { server, fleet } = await startQueue(ws, queued);
  const agent = new http.Agent({ keepAlive: true });
  const views = [];
  for (let i = 0; i < 90; i++) {
    assert.ok(await fleet.ask(agent, "one"));
    const start = performance.now();
    if (i % 3) continue;
    assert.equal((await server.get("/api/v1/queue?limit=10")).status, 200);
    views.push(performance.now() - start);
  }
  agent.destroy();
  return [fleet.times.leases, views].map((times) => quantile(times, 0.5).toFixed(2));
}

async function carry(ws, count) {
  const { server, fleet } = await startQueue(ws, 10_000);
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
    const watched = ["runners", "queue"].map((name) => server.get(`/api/v1/${name}`).catch(() => ({})));
    await sleep(WINDOW_MS / 4);
    for (const { status } of await Promise.all(watched)) fleet.faults += status !== 200;
  }
  const seconds = (performance.now() - startMs) / 1000;
  const { times, faults } = fleet;
  const peakKib = /VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1];
  const row = [
    ...[count, ...[times.progress, times.result].map(({ length }) => (length / seconds).toFixed(1))],
    ...[spread(times.progress), spread(times.leases), spread(times.result), faults],
    ...[`${((cpuMs(pid) - startCpuMs) / seconds / 10).toFixed(0)}%`, (peakKib / 1024).toFixed(0)],
  ];
  fleet.stopping = true;
  await Promise.all(runners);
  return row;
}

async function timeRenewals(ws) {
  const { repo, project } = await startProject(ws, stalledFiles(ws));
  await project.set("--sandbox", "no");
  await project.post("runs", { head: repo.commit({ speed: "90 tps\n" }) });
  const { pid } = ws.start(["runner"], { env: project.env }).child;
  await nextBuild(ws);
  await sleep(1500);
  const reporter = threads(pid).find((thread) => thread !== String(pid));
  const before = threadMs(pid, reporter);
  await sleep(WINDOW_MS / 2);
  const cpus = /Cpus_allowed_list:\s*(\S+)/.exec(threadFile(pid, reporter, "status"))[1];
  const msASecond = (threadMs(pid, reporter) - before) / (WINDOW_MS / 2000);
  return `A real runner's renewals take ${msASecond.toFixed(2)} ms of CPU a second, on CPU ${cpus}.`;
}

const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

function printHead(...titles) {
  console.log();
  printRow(titles);
  printRow(titles.map(() => "---"));
}

console.log(`${os.cpus().length} CPUs, ${os.cpus()[0].model}`);
console.log(await inWorkspace(timeRenewals));
printHead("queued runs", "taking a run, ms", "the queue's first ten, ms");
for (const queued of [100, 10_000]) {
  printRow([queued, ...(await inWorkspace((ws) => timeLeases(ws, queued)))]);
}
const size = `${RESULTS} results of ${PAIRS} pairs (${Math.round(upload.length / 1024)} KiB)`;
console.log(`\nRuns of ${RUN_MS / 1000} s with ${size}. Times are median / 99th percentile.`);
printHead(
  ...["runners", "renewals/s", "results/s", "renewal, ms", "lease, ms", "result, ms", "faults"],
  ...["server's CPU", "peak MiB"],
);
const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 500, 1000, 1900];
for (const count of counts) printRow(await inWorkspace((ws) => carry(ws, count)));
