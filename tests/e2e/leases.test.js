// Who gets which run, and what the server says about runners and its queue.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startGitHost } from "./support/git-host.js";
import { madeResult, madeRun, startProject, startServer } from "./support/server.js";
import { Workspace } from "./support/workspace.js";

const noisy = (...noises) =>
  madeRun(noises.map((noise, i) => madeResult(`b${i}`, 100, "unchanged", { noise })));

test("a run goes only to a runner that fits, and the queue says what is missing", async (t) => {
  const { repo, server, project } = await startProject(new Workspace(t));
  const secret = await server.addProject("secret", repo, "--private", "yes");
  const all = await server.addToken("--all-projects", "--role", "runner");
  const submit = await server.addToken("--project", "demo", "--role", "submit");
  const ask = (body, token = all) => server.post("/api/v1/leases", body, token);
  const queue = async (query = "", token) => (await server.get(`/api/v1/queue${query}`, token)).json;
  const waits = async () =>
    (await queue()).queue.map(({ run, waits_for }) => `${run.id} ${waits_for}`).join();
  const head = repo.commit({ a: "2\n" });
  const upload = { head, config: { name: "tare.yml", text: "benchmarks: []\n" } };
  await project.set("--machine-classes", "arm,big x86");
  await server.post(`${project.path}/runs`, upload, submit);
  await project.post("runs", { head });
  await secret.post("runs", { head });
  assert.equal(await waits(), "3 runner,4 runner,1 approval,2 approval");

  assert.equal((await ask({ runner: "small", labels: ["arm"] }, project.token)).status, 204);
  assert.equal((await queue()).queue[0].reason, "no runner has the labels arm, big");
  const theirs = (await ask({ runner: "old" })).json;
  assert.equal(theirs.project, "secret");
  assert.equal((await ask({ runner: "hidden" }, secret.token)).status, 204);
  assert.equal((await ask({ runner: "pc", labels: ["x86", "quiet"] })).json.id, 4);
  await server.post("/api/v1/runs/2/approve", {}, project.token);
  await project.post("runs", { head, again: true });
  assert.equal(await waits(), "7 turn,2 sandbox,3 labels,6 labels,1 approval");
  assert.match((await server.get("/metrics")).text, /^tare_queue_stuck{project="demo"} 3$/m);
  const limited = await queue("?limit=1");
  assert.deepEqual([limited.queued, limited.queue.length, limited.running[0].id], [5, 1, 4]);
  assert.equal((await server.get("/api/v1/queue?project=secret")).status, 404);
  assert.equal((await queue("?project=secret", secret.token)).running[0].id, 5);

  const { runners } = (await server.get("/api/v1/runners")).json;
  assert.equal(
    runners.map(({ name, state, run }) => `${name} ${state} ${run?.id}`).join(),
    "old busy undefined,pc busy 4,small idle undefined",
  );
  const boxed = { runner: "boxed", labels: ["x86"], sandbox: true };
  const taken = [await ask(boxed), await ask(boxed), await ask(boxed)];
  assert.deepEqual(taken.map(({ json }) => json?.id), [2, 7, undefined]);
  for (const bad of [{ labels: "arm" }, { labels: [7] }, { labels: ["a b"] }, { lease: "short" }]) {
    assert.equal((await ask(bad)).status, 400);
  }
});

test("a late result counts while nobody else has the run, and gives its runner's noise", async (t) => {
  const options = { runner: false, flags: ["--lease", "200ms"] };
  const { repo, server, project } = await startProject(new Workspace(t), undefined, options);
  const head = repo.commit({ a: "2\n" });
  for (const noises of [[1, 2, 9], [4, 6], [], [3]]) {
    const { id } = (await project.post("runs", { head, again: true })).json;
    const job = await server.lease(project.token);
    if (id === 1) {
      await server.run(id, (run) => run.state === "queued");
      assert.equal((await server.report(job, "progress")).status, 409);
    }
    const run = noises.length ? noisy(...noises) : madeRun([madeResult("x", 100, "identical")]);
    for (let i = 0; i < 2; i++) assert.equal((await server.finish(job, run)).status, 200);
  }
  const late = await server.run(1);
  assert.deepEqual([late.state, late.runner, late.started_ms > 0], ["done", "test", true]);
  await server.stop();
  await server.start();
  const [runner] = (await server.get("/api/v1/runners")).json.runners;
  assert.deepEqual([runner.runs, runner.noise, runner.machine.cpu], [4, 3, "A CPU"]);
  assert.deepEqual(runner.noise_history.map(({ noise }) => noise), [2, 5, 3]);
  await server.post("/api/v1/leases", { runner: 'a"\\\nb' }, project.token);
  const { text } = await server.get("/metrics");
  assert.match(text, /^tare_runner_noise_percent{runner="test",id="1"} 3$/m);
  assert.match(text, /^tare_runner_last_seen_seconds{runner="a\\"\\\\\\nb",id="2"} \d{10}/m);
});

test("a runner from before the sandbox gets trusted runs alone, and they say so", async (t) => {
  const ws = new Workspace(t);
  const host = await startGitHost(t, ws, "bot:p@ss");
  const repo = ws.repo({ a: "1\n" });
  const server = await startServer(ws, { runner: false });
  const dir = `${host.url.replace("//", "//bot:p%40ss@")}/repo`;
  const project = await server.addProject("demo", { dir });
  const head = repo.commit({ a: "2\n" });
  const ask = async (more) =>
    (await server.post("/api/v1/leases", { runner: "pc", ...more }, project.token)).json;
  const measure = async (more) => {
    await project.post("runs", { head, again: true });
    const job = await ask(more);
    await server.finish({ ...job, token: project.token }, noisy(1));
    return [job.repo, (await server.run(job.id)).notes];
  };
  await project.post("runs", { head, config: { name: "tare.yml", text: "benchmarks: []\n" } });
  assert.equal(await ask(), undefined);
  const note = "The runner has no sandbox, so this run was not confined.";
  assert.deepEqual(await measure(), [dir, [note]]);
  assert.match(server.process.output.stderr, /run 2 started on pc, which has no sandbox/);
  assert.deepEqual(await measure({ version: "1" }), [`${host.url}/repo`, [note]]);
  await project.set("--sandbox", "no");
  assert.deepEqual(await measure(), [dir, []]);
});

test("projects take turns, and a project's backfill waits for everybody's requests", async (t) => {
  const { repo, server, project } = await startProject(new Workspace(t));
  const other = await server.addProject("other", repo);
  const all = await server.addToken("--all-projects", "--role", "runner");
  const commits = [2, 3, 4, 5, 6].map((n) => repo.commit({ a: `${n}\n` }));
  await project.post("backfills", { last: 2 });
  for (const head of commits.slice(0, 3)) await other.post("runs", { head });
  await project.post("runs", { head: commits[0] });
  const foretold = (await server.get("/api/v1/queue")).json.queue.map(({ run }) => run.id);
  const started = [];
  for (const id of foretold) {
    assert.equal((await server.lease(all)).id, id);
    const run = await server.run(id, Boolean);
    started.push(`${run.project} ${run.origin}`);
  }
  const requests = ["other", "demo", "other", "other"].map((name) => `${name} request`);
  assert.deepEqual(started, [...requests, "demo backfill", "demo backfill"]);
});
