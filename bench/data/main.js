// Usage: node bench/data/main.js [RUNS]
// Measures the demo's benchmarks once, for real, and has a server store that result for RUNS commits
// (1000). Prints the bytes that a run takes, and the time and memory of backup, restore and export
// at a tenth of that size and at the whole.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { sql } from "../../tests/e2e/support/database.js";
import { startServer } from "../../tests/e2e/support/server.js";
import { Workspace, binary, root, until } from "../../tests/e2e/support/workspace.js";

const RUNS = Number(process.argv[2] ?? 1000);
const recording = path.join(root, "build/bench-data.json");
/** @type {Record<string, string>} */
const PARTS = { samples: "samples", results: "results", reports: "report and log", points: "history", links: "history", packs: "history" };

/** @typedef {{run: {results: {samples?: unknown[]}[]}, log: string}} Recording */

/** @returns {Promise<Recording>} */
async function realRun() {
  if (fs.existsSync(recording)) return JSON.parse(fs.readFileSync(recording, "utf8"));
  const ws = new Workspace({ after() {} });
  try {
    const repo = ws.repo({ "tare.yml": fs.readFileSync(path.join(root, "scripts/demo.yml")) });
    execFileSync("sh", ["-c", 'git archive HEAD alloc_core | tar -x -C "$0"', repo.dir], { cwd: root });
    repo.commit({});
    repo.git("apply", path.join(root, "examples/allocator/1-comment.patch"));
    const server = await startServer(ws);
    const project = await server.addProject("real", repo);
    const { id } = (await project.post("runs", { head: repo.commit({}) })).json;
    await until("the real run", async () => (await server.get(`/api/v1/runs/${id}`)).json.finished_ms, 600_000);
    const run = (await server.get(`/api/v1/runs/${id}?samples=1`)).json;
    assert.equal(run.state, "done", run.error);
    fs.writeFileSync(recording, JSON.stringify({ run, log: (await server.get(`/api/v1/runs/${id}/log`)).text }));
  } finally {
    await ws.close();
  }
  return realRun();
}

/**
 * @param {import("../stress/subject.js").Setting} setting
 * @param {Recording} recorded
 * @param {number} count
 */
async function addRuns({ repo, server, project }, { run, log }, count) {
  const before = repo.git("rev-parse", "master");
  const commit = "commit refs/heads/master\ncommitter A <a@example.invalid> now\ndata 27\nChange the allocator a bit\n";
  const input = `reset refs/heads/master\nfrom ${before}\n${commit.repeat(count)}`;
  execFileSync("git", ["fast-import", "--quiet", "--date-format=now"], { cwd: repo.dir, input });
  await project.push("master", before, repo.git("rev-parse", "master"));
  for (let i = 0; i < count; i++) {
    assert.equal((await server.finish(await server.lease(project.token), run, log)).status, 200);
  }
}

/**
 * The pages in use, indexes and slack included.
 * @param {string} title
 * @param {string} file
 */
function printBytes(title, file) {
  const runs = Number(sql(file, "SELECT count(*) FROM runs WHERE state = 'done'"));
  const tables = sql(file, "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY 1");
  /** @type {Record<string, number>} */
  const parts = { all: 0 };
  for (const [table, bytes] of tables.split("\n").map((row) => row.split("|"))) {
    for (const part of ["all", PARTS[table] ?? "the rest"]) parts[part] = (parts[part] ?? 0) + Number(bytes) / runs;
  }
  const listed = Object.entries(parts).map(([part, bytes]) => `${part} ${Math.round(bytes)}`);
  console.log(`bytes per run, ${title}: ${listed.join(", ")}`);
}

/**
 * @param {Workspace} ws
 * @param {number} runs
 */
function printCosts(ws, runs) {
  const commands = [
    ["backup", "copy.db", "--force", "--data", "data"],
    ["restore", "copy.db", "--data", `restored${runs}`],
    ["export", "--data", "data"],
    ["export", `csv${runs}`, "--csv", "--data", "data"],
  ];
  for (const command of commands) {
    execFileSync("time", ["-o", "cost", "-f", "%e %M", binary, ...command], {
      cwd: ws.dir,
      stdio: ["ignore", "ignore", "inherit"],
    });
    const [seconds, peakKib] = fs.readFileSync(ws.path("cost"), "utf8").split(" ");
    const size = fs.statSync(ws.path("copy.db")).size / 2 ** 20;
    const name = command[0] + (command.includes("--csv") ? " --csv" : "");
    console.log(`${name}, ${runs} runs (${size.toFixed(0)} MiB): ${seconds} s, peak ${(Number(peakKib) / 1024).toFixed(1)} MiB`);
  }
}

const real = await realRun();
const pairs = real.run.results.reduce((sum, result) => sum + (result.samples?.length ?? 0), 0);
console.log(`a run: ${real.run.results.length} results, ${pairs} pairs, a log of ${real.log.length} bytes`);

const ws = new Workspace({ after() {} });
try {
  const repo = ws.repo({ a: "" });
  const server = await startServer(ws, { runner: false });
  const setting = { repo, server, project: await server.addProject("demo", repo) };
  const file = ws.path("data/tare.db");
  const tenth = Math.ceil(RUNS / 10);
  await addRuns(setting, real, tenth);
  printCosts(ws, tenth);
  await addRuns(setting, real, RUNS - tenth);
  printCosts(ws, RUNS);
  printBytes("new", file);

  await server.stop();
  sql(file, "UPDATE runs SET finished_ms = 1 WHERE state = 'done'");
  await server.start();
  await until("retention", () => server.process.output.stderr.includes("thinned"), 600_000);
  printBytes("thinned", file);
} finally {
  await ws.close();
}
