// A table of variants on its way through the server: one run, one runner, and never any history.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { config, printing } from "./support/bench.js";
import { sql } from "./support/database.js";
import { madeResult, madeRun, madeTable, startProject } from "./support/server.js";
import { Workspace, until } from "./support/workspace.js";

const patchTo = (ns, from = 100) => `--- a/f\n+++ b/f\n@@ -1 +1 @@\n-${from} ns\n+${ns} ns\n`;
const uploaded = (name) => ({ name, files: [{ name: `${name}.patch`, data: btoa(patchTo(90)) }] });
const PATCHES = [{ name: "master" }, uploaded("a"), uploaded("b")];
const SAMPLES = { samples: [[200, 190, 0, 0, true, false]] };
const outcomes = (table) => table.variants.map(({ variant, verdict }) => [variant, verdict]);

test("submit measures patches, a branch and settings as one table", async (t) => {
  const ws = new Workspace(t);
  const run = 'if [ -n "$NS" ]; then echo "$NS ns"; else cat f; fi; test -z "$RUNNERS_OWN"';
  const files = { "tare.yml": config([printing("f", { run })], { build: "echo building-now", layouts: "off" }), f: "100 ns\n" };
  ws.env.RUNNERS_OWN = "kept-from-the-sandbox";
  const { repo, server, project } = await startProject(ws, files, { runner: true });
  repo.git("checkout", "-qb", "topic");
  const topic = repo.commit({ f: "120 ns\n" }, "Check more");
  ws.file("fast.patch", patchTo(80));
  ws.file("stale.patch", patchTo(80, 7));
  const submit = (...args) => ws.tare(["submit", ...args], { env: project.env });

  const flags = ["fast=fast.patch", "theirs=topic", "stale=stale.patch"].flatMap((word) => ["--variant", word]);
  const { code, json, stderr } = await submit(...flags, "--json", "--report", "table.html", "--chart", "table.svg");
  assert.equal(code, 2, stderr);
  assert.equal(json.baseline, "master");
  assert.deepEqual(outcomes(json), [["fast", "improvement"], ["theirs", "regression"], ["stale", "failed"]]);
  assert.deepEqual(json.ranking, [{ name: "f", ranks: { master: "behind", fast: "best", theirs: "behind", stale: "unmeasured" } }]);
  const [fast, theirs, stale] = json.variants;
  assert.deepEqual([theirs.base.commit, theirs.head.commit, theirs.head.subject], [repo.first, topic, "Check more"]);
  assert.deepEqual([fast.head.build, fast.sandboxed, fast.results[0].head], ["echo building-now", true, 80]);
  assert.match(fast.measured_at, /^\d{4}-.*Z$/);
  assert.match(stale.error, /stale\.patch.* does not apply/);
  for (const name of ["table.html", "table.svg"]) assert.match(fs.readFileSync(ws.path(name), "utf8"), /theirs/);
  const log = (await server.get(`/api/v1/runs/${json.id}/log`)).text;
  assert.equal(log.match(/^building-now$/gm).length, 3, "the baseline is built once");

  const variants = [{ name: "usual" }, { name: "tuned", env: { RUNNERS_OWN: "$RUNNERS_OWN" }, run_env: { NS: "50", RUNNERS_OWN: "$RUNNERS_OWN" } }, { name: "broken", build: "false" }];
  const settings = await submit("--variants", ws.file("variants.yml", JSON.stringify({ variants })), "--json");
  assert.equal(settings.code, 3, settings.stderr);
  assert.deepEqual(outcomes(settings.json), [["tuned", "improvement"], ["broken", "failed"]]);
  assert.match(settings.json.variants[0].head.settings, /NS=50/);
  assert.match(settings.json.command, / --variants /);
  assert.equal((await project.runs()).length, 2);

  for (const [args, message] of [
    [["--variant", "a=fast.patch", "stale.patch"], /cannot go with --each or with other patch files/],
    [["--variant", "a=."], /working tree, which the server cannot see/],
    [["--variant", "a=fast.pach"], /variant a.*fast\.pach/],
  ]) {
    const refused = await submit(...args);
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, message);
  }
});

test("a table is held, queued, cancelled and repeated as one run, for runners that know variants", async (t) => {
  const ws = new Workspace(t);
  const { repo, server, project } = await startProject(ws);
  const submitter = await server.addToken("--project", "demo");
  const ask = (body) => server.post(`${project.path}/runs`, body, submitter);
  const act = (id, action, body = {}) => server.post(`/api/v1/runs/${id}/${action}`, body, project.token);
  const earlierRunner = async () => (await server.post("/api/v1/leases", { runner: "old", sandbox: true, version: "1" }, project.token)).json;

  for (const [variants, message, more] of [
    [[{ name: "a" }], /at least one more/],
    [[{ name: "a" }, { name: "a" }], /two variants are named/],
    [[{ name: "a" }, { rev: "master" }], /needs a "name"/],
    [[{ name: "a" }, { name: "b", envs: {} }], /variant b: unknown member "envs"; did you mean "env"/],
    [[{ name: "a" }, { name: "b", env: ["CC=clang"] }], /"env" must be like/],
    [[{ name: "a" }, { name: "b", files: [{ name: "x" }] }], /"files" must be a list/],
    [Array.from({ length: 33 }, (_, i) => ({ name: `v${i}` })), /at most 32/],
    [PATCHES, /take the place of "head"/, { head: "master" }],
  ]) {
    const { status, json } = await ask({ variants, ...more });
    assert.equal(status, 400);
    assert.match(json.error, message);
  }

  const lost = repo.git("commit-tree", "-m", "On no branch", "HEAD^{tree}");
  repo.git("update-ref", "refs/pull/1/head", lost);
  for (const own of [{ build: "make" }, { env: { CC: "x" } }, { run_env: { A: "\x1b[8m" } }, { rev: lost }, uploaded("b")]) {
    for (const variants of [[{ name: "a" }, { name: "b", ...own }], [{ ...own, name: "first" }, { name: "b" }]])
      assert.equal((await ask({ variants })).json.held, true, JSON.stringify(variants));
  }
  assert.deepEqual((await server.get("/api/v1/runs/5/diff", project.token)).json.variants[1].run_env, ["A=␛[8m"]);

  repo.git("checkout", "-qb", "topic");
  const first = repo.commit({ a: "2\n" });
  const branches = { variants: [{ name: "master" }, { name: "topic", rev: "topic" }] };
  const { id, held } = (await ask(branches)).json;
  assert.deepEqual([held, (await ask(branches)).json.id], [false, id]);
  repo.commit({ a: "3\n" });
  const moved = (await ask(branches)).json.id;
  assert.notEqual(moved, id);
  await act(moved, "cancel");

  const patch = (await project.post("runs", { files: uploaded("a").files })).json.id;
  assert.equal((await earlierRunner()).id, patch, "a table does not block the runs behind it");
  assert.equal(await earlierRunner(), undefined);
  assert.equal((await server.get("/api/v1/queue")).json.queue[0].waits_for, "upgrade");

  await server.report(await server.lease(project.token), "release", { lost: true });
  const job = await server.lease(project.token);
  assert.deepEqual([job.id, job.untrusted, job.variants[1].rev], [id, false, first]);
  const result = madeRun([madeResult("a", 100, "unchanged")]);
  assert.match((await server.finish(job, result)).json.error, /compares variants/);
  assert.match((await server.report(job, "result", madeTable("master", { other: result }))).json.error, /not the variants of this run/);

  ws.file("a.patch", patchTo(90));
  const waiting = ws.start(["submit", "--variant", "x=a.patch"], { env: project.env });
  await act(await until("its run", () => /Run (\d+)/.exec(waiting.output.stderr)?.[1]), "cancel", { reason: "Not now" });
  const { code, stderr } = await waiting.done;
  assert.equal(code, 3);
  assert.match(stderr, /cancelled.*Not now/);

  await server.finish(job, { state: "failed", error: "no space left" });
  assert.deepEqual((await server.run(id)).variants.map(({ variant, error }) => [variant, error]), [["topic", "no space left"]]);
  const again = (await act(id, "again")).json.id;
  const repeated = await server.lease(project.token);
  assert.deepEqual([repeated.id, repeated.variants], [again, job.variants]);

  // A Slurm job's token is for one run, whatever its runner knows.
  await server.report(repeated, "release");
  const token = await server.addToken("--project", "demo", "--role", "runner");
  sql(`${server.data}/tare.db`, `INSERT INTO slurm_jobs (run_id, name, token_id, lost_before, created_ms) SELECT ${again}, 'job', max(id), 0, 1 FROM tokens`);
  const forced = (await server.post("/api/v1/leases", { runner: "old", version: "1" }, token)).json;
  assert.deepEqual([forced.id, forced.base, forced.head], [again, repo.first, undefined]);
});

test("each variant is kept with its samples, outside the history", async (t) => {
  const ws = new Workspace(t);
  const { repo, server, project } = await startProject(ws);
  const tip = repo.commit({ a: "2\n" });
  const variants = [{ name: "old" }, { name: "new & odd", rev: "master" }, { name: "same", rev: repo.first }];
  const { id } = (await project.post("runs", { base: repo.first, variants })).json;
  const table = madeTable("old", {
    "new & odd": madeRun([madeResult("a", 90, "regression", SAMPLES), madeResult("b", 100, "unchanged", SAMPLES)]),
    same: madeRun([madeResult("a", 100, "unchanged", SAMPLES)]),
  });
  const job = await server.lease(project.token);
  for (let i = 0; i < 2; i++) assert.equal((await server.report(job, "result", table)).status, 200);
  const get = (path, query = {}) => server.get(`/api/v1/runs/${id}${path}?${new URLSearchParams(query)}`);

  const [listed] = await project.runs();
  assert.deepEqual([listed.verdict, listed.counts.unchanged], ["regression", 2]);
  assert.deepEqual(listed.columns.map(({ commit, verdict, worst }) => [commit, verdict, worst?.compare]), [[repo.first, null, undefined], [tip, "regression", 90], [repo.first, "unchanged", 100]]);
  const { json: same } = await get("", { variant: "same" });
  assert.deepEqual([same.verdict, same.gate.passes, same.results.length, same.counts.regression], ["unchanged", true, 1, 0]);
  assert.equal(Date.parse(same.measured_at), Math.floor(listed.started_ms / 1000) * 1000);
  assert.equal((await get("/samples", { name: "a", variant: "new & odd" })).json.compare, 90);
  assert.deepEqual([(await get("/samples", { name: "a" })).status, (await get("", { variant: "old" })).status], [400, 404]);
  assert.match((await get("/report")).text, /old +new & odd +same/);
  assert.equal((await server.post(`/api/v1/runs/${id}/accept`, { reason: "Fine" }, project.token)).status, 409);

  const counts = ["points", "links", "series", "alerts", "outbox"].map((name) => `(SELECT count(*) FROM ${name})`);
  assert.equal(sql(`${server.data}/tare.db`, `SELECT ${counts.join(" + ")}`), "0");

  const rows = (await ws.tare(["export", "--data", server.data])).stdout.trim().split("\n").map((line) => JSON.parse(line));
  const exported = (name, key) => rows.filter((row) => row.table === name).map((row) => [row.variant, row[key]]);
  assert.deepEqual(exported("results", "head_commit"), [["new & odd", tip], ["new & odd", tip], ["same", repo.first]]);
  assert.deepEqual(exported("samples", "name"), [["new & odd", "a"], ["new & odd", "b"], ["same", "a"]]);

  await server.stop();
  sql(`${server.data}/tare.db`, "UPDATE runs SET finished_ms = 1");
  for (const command of ["backup", "restore"]) assert.equal((await ws.tare([command, "copy.db", "--data", server.data])).code, 0);
  await server.start();
  await server.run(id, (run) => run.samples_thinned_ms);
  const thinned = (await get("", { samples: 1 })).json.variants;
  assert.deepEqual(thinned.map(({ results }) => results.map(({ samples }) => samples.length)), [[1, 0], [0]]);
});
