// `tare serve --slurm` against a real Slurm of two nodes: see tests/slurm/cluster.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { startProject } from "../e2e/support/server.js";
import { files, gone, nextBuild, stalledFiles } from "../e2e/support/stalled.js";
import { root, until, Workspace } from "../e2e/support/workspace.js";

const programs = path.join(root, "build/slurm/usr/bin");
const dir = fs.mkdtempSync(path.join(os.tmpdir(), "tare-slurm-"));
process.env.SLURM_CONF = path.join(dir, "slurm.conf");
process.env.PATH = `${programs}:${process.env.PATH}`;

const slurm = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();

/** The jobs that have not ended, oldest first. */
function jobs() {
  const lines = slurm("squeue", "--noheader", "--sort=i", "--format=%i %j %T %N").split("\n");
  return lines.filter(Boolean).map((line) => {
    const [number, name, state, node] = line.split(" ");
    return { number, run: Number(name.split("-")[1]), state, node };
  });
}

const jobsFor = (...runs) =>
  until(`jobs for runs ${runs}`, () => {
    const now = jobs();
    return now.map(({ run }) => run).join() === runs.join() && now;
  });

const read = (pid, name) => fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
const daemon = (name) => Number(fs.readFileSync(path.join(dir, `${name}.pid`), "utf8"));

/** The processes from a build up to the slurmstepd of its job. */
function lineage(pid) {
  if (read(pid, "comm").startsWith("slurmstepd")) return [pid];
  return [pid, ...lineage(Number(/PPid:\s*(\d+)/.exec(read(pid, "status"))[1]))];
}

const runnerOf = (build) => lineage(build).findLast((pid) => /--once/.test(read(pid, "cmdline")));

async function restart(name) {
  cluster.stdin.write(`${name}\n`);
  const nodes = () => spawnSync("sinfo", ["-h", "-N", "-p", "main", "-o", "%t"]).stdout;
  await until(`${name} to be back`, () => /^((idle|alloc)\n){2}$/.test(nodes()));
}

async function freePorts(count) {
  const holders = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(holders.map((holder) => once(holder, "listening")));
  const ports = holders.map((holder) => String(holder.address().port));
  await Promise.all(holders.map((holder) => once(holder.close(), "close")));
  return ports;
}

let cluster, clusterEnded;

before(async () => {
  const args = ["run", dir, ...(await freePorts(3))];
  cluster = spawn(path.join(root, "tests/slurm/cluster"), args, { stdio: ["pipe", "pipe", 2] });
  clusterEnded = once(cluster, "exit");
  const [said] = await Promise.race([once(cluster.stdout, "data"), clusterEnded]);
  assert.equal(String(said), "ready\n");
});

after(async () => {
  cluster.stdin.end();
  await clusterEnded;
  fs.rmSync(dir, { recursive: true, force: true });
});

/** A server whose project has these settings. Its builds stall, unless `tree` is given. */
async function start(t, settings, { tree, flags = [] } = {}) {
  const ws = new Workspace(t);
  ws.env.PATH = `${ws.path("bin")}:${ws.env.PATH}`;
  slurm("scancel", `--user=${os.userInfo().username}`);
  await jobsFor();
  const made = await startProject(ws, tree ?? stalledFiles(ws), { flags: ["--slurm", ...flags] });
  const { repo, server, project } = made;
  await project.set("--slurm-cache", ws.path("it's a cache"), ...settings);
  if (!tree) await project.set("--sandbox", "no");
  const ask = (more) =>
    project.post("runs", { head: repo.commit({ speed: "90 tps\n" }), base: repo.first, ...more });
  const waiting = (pattern) =>
    until(`a run that waits for ${pattern}`, async () =>
      (await server.get("/api/v1/queue")).json.queue.find(({ reason }) => pattern.test(reason)),
    );
  return { ...made, ws, ask, waiting };
}

test("each class is measured on a node with its features, an upload in the sandbox", async (t) => {
  const settings = ["--machine-classes", "old new", "--slurm-constraint", "quiet|old"];
  const { ws, server, ask } = await start(t, settings, { tree: files() });
  await ask({ config: { name: "upload.yml", text: files()["tare.yml"] } });
  const runs = [await server.run(1), await server.run(2)];
  assert.deepEqual(
    runs.map(({ labels, runner, verdict, untrusted }) => [labels[0], runner, verdict, untrusted]),
    [
      ["old", "n1", "regression", true],
      ["new", "n2", "regression", true],
    ],
  );
  await until("the jobs' tokens to end", async () => {
    const { stdout } = await ws.tare(["token", "list", "--data", server.data]);
    return /admin/.test(stdout) && !/Slurm/.test(stdout);
  });
});

test("a job has a whole node, and a token that is hidden and good for its run alone", async (t) => {
  const { ws, server, ask } = await start(t, ["--slurm-partition", "bench", "--slurm-jobs", "1"]);
  await ask();
  const build = await nextBuild(ws);
  await ask();
  const [job] = await jobsFor(1);
  const shown = slurm("scontrol", "show", "job", "--details", job.number);
  assert.match(shown, /Partition=bench[^]* NodeList=n2\n[^]*NumCPUs=2[^]*OverSubscribe=NO/);
  const token = /TARE_TOKEN=(\w+)/.exec(read(runnerOf(build), "environ"))[1];
  const script = slurm("scontrol", "write", "batch_script", job.number, "-");
  const open = [shown, script, read(build, "environ"), server.process.output.stderr];
  assert.ok(![...open, ...lineage(build).map((pid) => read(pid, "cmdline"))].join().includes(token));
  assert.equal((await server.post("/api/v1/leases", { runner: "n2" }, token)).status, 204);
  ws.file("go", "");
  assert.equal((await server.run(2)).verdict, "regression");
  const refused = async () => (await server.post("/api/v1/leases", {}, token)).status === 401;
  await until("the token to end with its job", refused);
});

test("only a few jobs wait, for the most urgent runs, and either side cancels", async (t) => {
  const settings = ["--slurm-partition", "closed", "--slurm-jobs", "2"];
  const { repo, server, project, ask, waiting } = await start(t, settings);
  const commits = [1, 2, 3, 4].map((n) => repo.commit({ note: `${n}\n` }));
  await project.push("master", repo.first, commits[3]);
  await jobsFor(1, 2);
  assert.equal((await waiting(/PENDING \(PartitionDown\)/)).run.id, 1);
  await ask();
  await jobsFor(1, 5);
  await server.post("/api/v1/runs/5/cancel", {}, project.token);
  const [first] = await jobsFor(1, 2);
  slurm("scancel", first.number);
  const { state, cancelled } = await server.run(1);
  assert.deepEqual([state, cancelled.by], ["cancelled", "Slurm"]);
  await jobsFor(2, 3);
  assert.equal((await server.lease(project.token)).id, 2);
  await jobsFor(3, 4);
  await project.set("--slurm-jobs", "0");
  await jobsFor();
  assert.equal((await project.runs()).map((run) => run.state[0]).join(""), "crqqc");
});

test("a running job is cancelled from either side", async (t) => {
  const { ws, server, project, ask } = await start(t, []);
  await ask();
  const first = await nextBuild(ws);
  await server.post("/api/v1/runs/1/cancel", {}, project.token);
  await Promise.all([gone(first), jobsFor()]);

  await ask();
  const second = await nextBuild(ws);
  slurm("scancel", jobs()[0].number);
  assert.equal((await server.run(2)).state, "cancelled");
  await Promise.all([gone(second), jobsFor()]);
});

test("a project's request goes before the backfill that another has handed in", async (t) => {
  const settings = ["--slurm-partition", "bench", "--slurm-jobs", "2"];
  const { ws, repo, server, project } = await start(t, settings);
  const commits = [1, 2].map((n) => repo.commit({ note: `${n}\n` }));
  await project.post("backfills", { last: 2 });
  await Promise.all([nextBuild(ws), jobsFor(1, 2)]);
  const cache = ["--slurm-cache", ws.path("other cache"), "--sandbox", "no"];
  const other = await server.addProject("other", repo, ...settings, ...cache);
  await other.post("runs", { head: commits[0] });
  await jobsFor(1, 2, 3);
  ws.file("go", "");
  const [backfill, request] = [await server.run(2), await server.run(3)];
  assert.ok(request.finished_ms < backfill.started_ms);
});

test("the run of a node that dies moves to the other", async (t) => {
  const { ws, server, ask } = await start(t, []);
  await ask();
  const build = await nextBuild(ws);
  const { node } = jobs()[0];
  for (const pid of [daemon(node), lineage(build).at(-1), runnerOf(build)]) {
    process.kill(pid, "SIGKILL");
  }
  await gone(build);
  ws.file("go", "");
  const { verdict, runner } = await server.run(1);
  await restart(node);
  assert.deepEqual([verdict, runner], ["regression", node === "n1" ? "n2" : "n1"]);
  assert.match(server.process.output.stderr, /run 1 is queued again: .*NODE_FAIL/);
});

test("a job whose runner falls silent is replaced before Slurm notices", async (t) => {
  const { ws, server, ask } = await start(t, [], { flags: ["--lease", "4s"] });
  await ask();
  const runner = runnerOf(await nextBuild(ws));
  process.kill(runner, "SIGSTOP");
  await gone(runner);
  ws.file("go", "");
  assert.equal((await server.run(1)).verdict, "regression");
  assert.equal(server.process.output.stderr.match(/run 1 is Slurm job/g).length, 2);
});

test("while the controller is away a job goes on, and the queue says why it waits", async (t) => {
  const { ws, server, ask, waiting } = await start(t, ["--slurm-jobs", "1"]);
  await ask();
  await nextBuild(ws);
  await ask();
  const controller = daemon("slurmctld");
  process.kill(controller, "SIGTERM");
  await gone(controller);
  assert.equal((await waiting(/squeue failed.*controller/)).waits_for, "slurm-error");
  ws.file("go", "");
  assert.equal((await server.run(1)).verdict, "regression");
  await restart("slurmctld");
  assert.equal((await server.run(2)).verdict, "regression");
  assert.equal(server.process.output.stderr.match(/is Slurm job/g).length, 2);
});

test("a run may be preempted more often than its runner may die", async (t) => {
  const { ws, server, ask } = await start(t, ["--slurm-partition", "bench"]);
  await ask();
  for (let i = 0; i < 3; i++) {
    const build = await nextBuild(ws);
    slurm("sbatch", "--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true");
    await gone(build);
  }
  ws.file("go", "");
  assert.equal((await server.run(1)).verdict, "regression");
  assert.equal(server.process.output.stderr.match(/queued again: .*PREEMPTED/g).length, 3);
});

test("a job that reaches its time limit fails its run", async (t) => {
  const { ws, server, ask } = await start(t, ["--slurm-time", "90s"]);
  await ask();
  await nextBuild(ws);
  const [{ number }] = jobs();
  assert.match(slurm("scontrol", "show", "job", number), /TimeLimit=00:02:00/);
  slurm("scontrol", "update", `JobId=${number}`, "EndTime=now+2");
  const { verdict, error } = await server.run(1);
  assert.equal(verdict, "failed");
  assert.match(error, /time limit; raise the project's slurm-time/);
});

test("a server killed just before or just after sbatch ends up with one job", async (t) => {
  const { ws, server, project, ask } = await start(t, []);
  const submitThenHang = (command) =>
    ws.file("bin/sbatch", `#!/bin/sh\n${command}\nrm "$0"\nexec sleep 600\n`);
  const killInSbatch = async () => {
    await until("sbatch", () => !fs.existsSync(ws.path("bin/sbatch")));
    await server.stop("SIGKILL");
  };
  submitThenHang("");
  await ask();
  await killInSbatch();
  assert.deepEqual(jobs(), []);
  submitThenHang(`${programs}/sbatch "$@"`);
  await server.start();
  await killInSbatch();
  const [{ number }] = await jobsFor(1);
  await server.start();
  await nextBuild(ws);

  await server.stop("SIGKILL");
  await server.start();
  await server.run(1, (run) => /build/i.test(run.progress.activity));
  assert.deepEqual(jobs().map((job) => job.number), [number]);
  await server.post("/api/v1/runs/1/cancel", {}, project.token);
  await jobsFor();
});

test("what its jobs did while the server was away is found when it is back", async (t) => {
  const { ws, server, ask } = await start(t, []);
  await ask();
  const cancelled = await nextBuild(ws);
  await ask();
  await server.run(2, (run) => run.state === "running"); // the nodes share one machine's lock
  const [first, second] = await jobsFor(1, 2);
  await server.stop("SIGKILL");
  slurm("scancel", first.number);
  await gone(cancelled);
  ws.file("go", "");
  const log = ws.path("it's a cache", second.node, "runner.log");
  await until("a finished result", () => fs.readFileSync(log, "utf8").includes("holding run 2"));
  await server.start();
  const runs = [await server.run(1), await server.run(2)];
  assert.deepEqual([runs[0].state, runs[1].verdict], ["cancelled", "regression"]);
  assert.doesNotMatch(server.process.output.stderr, /is Slurm job/);
});

test("a wrong setting is named, and a job that cannot start fails its run", async (t) => {
  const { server, project, ask, waiting } = await start(t, ["--slurm-partition", "nope"], {
    tree: files(),
  });
  await ask();
  assert.equal((await waiting(/invalid partition.*nope/)).waits_for, "slurm-error");
  await project.set("--slurm-partition", "main", "--slurm-program", "/nowhere/tare");
  await waiting(/cannot run tare; set slurm-program/);
  assert.match((await server.run(1)).error, /3 times; Slurm job \d+ ended as FAILED on n\d/);
});
