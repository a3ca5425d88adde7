import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { madeResult, madeRun, startProject } from "./support/server.js";
import { Workspace } from "./support/workspace.js";

test("a run is shown live, finishes once and keeps its samples and log", async (t) => {
  const { repo, server, project } = await startProject(new Workspace(t));
  const head = repo.commit({ a: "2\n" });
  const asked = await project.post("runs", { head: "master", title: "A title" });
  assert.deepEqual([asked.status, asked.json], [202, { id: 1, joined: false, ids: [1], held: false }]);
  const job = await server.lease(project.token);
  assert.deepEqual([job.base, job.head, job.repo], [repo.first, head, repo.dir]);
  await server.report(job, "progress", { activity: "Measuring x", fraction: 0.5, log: "so far\n" });
  const { progress } = await server.run(1, Boolean);
  assert.deepEqual(progress, { activity: "Measuring x", fraction: 0.5, silent: false, lease_ms: 60000 });
  assert.equal((await server.get("/api/v1/runs/1/log")).text, "so far\n");

  const name = "it's a/b & ü";
  const samples = [[1.25, null, 3, 1, true, false]];
  const results = [
    madeResult("mild", 97, "regression"),
    madeResult(name, 90, "regression", { samples }),
    madeResult("ungated", 50, "regression", { gate: false }),
  ];
  assert.equal((await server.finish(job, madeRun(results), "all of it\n")).status, 200);
  const run = await server.run(1);
  assert.deepEqual([run.verdict, run.worst.name, run.counts.regression], ["regression", name, 3]);
  assert.deepEqual([run.title, run.head.commit, run.results[1].low], ["A title", head, 89.5]);
  const raw = await server.get(`/api/v1/runs/1/samples?${new URLSearchParams({ name })}`);
  assert.deepEqual(raw.json.samples, samples);

  const other = madeRun([madeResult("mild", 100, "unchanged")]);
  assert.equal((await server.finish(job, other, "again")).status, 200);
  assert.equal((await server.finish({ ...job, lease: "guess" }, other)).status, 409);
  await server.stop();
  await server.start();
  assert.deepEqual(await server.run(1), run);
  assert.equal((await server.get("/api/v1/runs/1/log")).text, "all of it\n");
  assert.equal((await server.get(project.path)).json.latest.id, 1);
  assert.deepEqual((await project.post("runs", { head })).json, { id: 1, joined: true, ids: [1], held: false });
  assert.equal((await project.post("runs", { head, again: true })).json.id, 2);
});

test("a silent runner loses its run, and the third loss fails it", async (t) => {
  const options = { runner: false, flags: ["--lease", "200ms"] };
  const { repo, server, project } = await startProject(new Workspace(t), undefined, options);
  const head = repo.commit({ a: "2\n" });
  await project.post("runs", { head });
  await server.report(await server.lease(project.token), "release");
  const first = await server.lease(project.token);
  await server.lease(project.token);
  const late = await server.finish(first, madeRun([madeResult("x", 100, "unchanged")]));
  assert.equal(late.status, 409);
  await server.lease(project.token);
  const run = await server.run(1);
  assert.deepEqual([run.state, run.results], ["failed", []]);
  assert.match(run.error, /3 times/);
  assert.equal((await project.post("runs", { head })).json.id, 2);
});

test("lists are paged and filtered, and a gate's run goes first", async (t) => {
  const { repo, server, project } = await startProject(new Workspace(t));
  const commits = [1, 2, 3, 4, 5].map((n) => repo.commit({ a: `v${n}\n` }));
  await project.push("master", repo.first, commits[4]);
  await project.post("runs", { head: commits[2] });
  assert.equal((await server.lease(project.token)).id, 3);
  const pages = [];
  for (let next = `${project.path}/runs?limit=2&state=queued`; next;) {
    const page = (await server.get(next)).json;
    pages.push(page.runs.map((run) => run.id).join());
    next = page.next;
  }
  assert.deepEqual(pages, ["5,4", "2,1"]);
});

test("a branch keeps its base once it is merged, and a pull request's ref is found", async (t) => {
  const { repo, server, project } = await startProject(new Workspace(t));
  const baseOf = async (head) => {
    const { id } = (await project.post("runs", { head })).json;
    return (await server.run(id, Boolean)).base.commit;
  };
  repo.git("checkout", "-qb", "topic");
  repo.commit({ b: "1\n" });
  repo.commit({ b: "2\n" });
  repo.git("checkout", "-q", "master");
  repo.commit({ a: "2\n" });
  repo.git("merge", "-q", "--no-edit", "topic");
  const tip = repo.commit({ a: "3\n" });
  assert.equal(await baseOf("topic"), repo.first);
  repo.git("checkout", "-q", "--detach");
  repo.git("update-ref", "refs/pull/1/head", repo.commit({ c: "1\n" }));
  assert.equal(await baseOf("refs/pull/1/head"), tip);
});

test("a bad request gets its cause and the fitting status", async (t) => {
  const { repo, server, project } = await startProject(new Workspace(t));
  const bodies = [
    [{ head: "nope" }, /unknown revision "nope"/],
    [{ head: "--help" }, /unknown revision/],
    [{ head: repo.first }, /first commit/],
    [{}, /"head", "patches" or "variants"/],
    [[], /JSON object/],
    [{ head: 7 }, /"head" must be a string/],
    [{ head: "master", treshold: 2 }, /did you mean "threshold"/],
    [{ head: "master", threshold: "2%" }, /number of percent/],
    [{ head: "master", filters: "x" }, /list of globs/],
    [{ head: "master", parent: 9 }, /run of this project/],
    [{ patches: [{ name: "p", diff: "--- a" }] }, /base64/],
    [{ patches: [{ name: "p", diff: Buffer.alloc(2 ** 25 + 1).toString("base64") }] }, /32 MiB/],
  ];
  for (const [body, cause] of bodies) {
    const reply = await project.post("runs", body);
    assert.equal(reply.status, 400);
    assert.match(reply.json.error, cause);
  }
  const paths = {
    "/api/v1/runs/1": 404,
    "/api/v1/runs/x": 404,
    "/api/v1/projects/none/runs": 404,
    "/api/v2": 404,
    "/schema.sql": 404,
    "/api/v1/leases": 405,
    "/api/v1/runs?limit=501": 400,
    "/api/v1/runs?state=over": 400,
    [`${project.path}/history`]: 400,
  };
  for (const [path, status] of Object.entries(paths)) {
    const reply = await server.get(path);
    assert.deepEqual([path, reply.status, typeof reply.json.error], [path, status, "string"]);
  }
  assert.deepEqual(await project.runs(), []);
});

test("a token is good for its project and role, until it is revoked", async (t) => {
  const ws = new Workspace(t);
  const { repo, server, project } = await startProject(ws);
  const other = await server.addProject("other", repo);
  const body = { head: repo.commit({ a: "2\n" }) };
  const token = (...args) => ws.tare(["token", ...args, "--data", server.data, "--json"]);
  const add = async (role) => (await token("add", "--project", "demo", "--role", role)).json;
  const [read, submit, runner] = [await add("read"), await add("submit"), await add("runner")];
  const ask = async (bearer) => (await server.post(`${project.path}/runs`, body, bearer)).status;
  const lease = async (bearer) => (await server.post("/api/v1/leases", {}, bearer)).status;
  const tokens = [undefined, "wrong", other.token, read.token, runner.token, submit.token];
  assert.deepEqual(await Promise.all(tokens.map(ask)), [401, 401, 403, 403, 403, 202]);
  assert.deepEqual([await lease(submit.token), await lease(other.token)], [403, 204]);
  assert.equal(await lease(runner.token), 200);
  assert.equal((await token("revoke", String(submit.id))).code, 0);
  assert.equal(await ask(submit.token), 401);
  const roles = (await token("list")).json.tokens.map(({ role }) => role);
  assert.deepEqual(roles, ["admin", "admin", "read", "runner"]);
  await server.stop();
  const kept = fs.readFileSync(`${server.data}/tare.db`, "latin1") + server.process.output.stderr;
  assert.ok(kept.includes("other") && !kept.includes(runner.token.slice(5)));
  assert.equal(fs.statSync(`${server.data}/tare.db`).mode & 0o077, 0);
});

test("every view's URL gives the page, with a base that leads to the root", async (t) => {
  const { server } = await startProject(new Workspace(t));
  for (const path of ["/", "/runs/7", "/projects/demo/history?name=a/b", "/projects/demo/"]) {
    const page = await server.get(path);
    const base = /<base href="([^"]*)"/.exec(page.text)[1];
    assert.equal(new URL(base, `http://proxy/tare${path}`).href, "http://proxy/tare/");
    assert.match(page.headers.get("content-security-policy"), /default-src 'none'; script-src 'self';/);
    const headers = { "If-None-Match": page.headers.get("etag") };
    assert.equal((await server.request(path, { headers })).status, 304);
  }
});

test("serve and project add say what is wrong", async (t) => {
  const ws = new Workspace(t);
  const { repo, server } = await startProject(ws);
  const add = (name, ...flags) => ["project", "add", name, "--data", server.data, ...flags];
  const foreign = ws.file("foreign/tare.db", "some other file\n".repeat(99));
  const cases = [
    [["serve", "--data", "x", "--listen", new URL(server.url).host], 2, /already in use/],
    [["serve", "--data", server.data, "--listen", "0"], 2, /another server/],
    [["serve", "--data", "x", "--listen", "here"], 2, /HOST:PORT/],
    [["serve", "--data", "x", "--expose", "nope"], 2, /cannot expose .*nope/],
    [["serve", "--data", "foreign", "--listen", "0"], 2, /not a database/],
    [add("demo", "--repo", repo.dir), 2, /already has a project/],
    [add("a/b", "--repo", repo.dir), 2, /cannot name a project/],
    [add("b", "--repo", "missing"), 2, /neither a URL nor/],
    [add("b", "--repo", repo.dir, "--config", ws.file("c.yml", "treshold: 2%\n")), 2, /c.yml:1/],
    [["token", "list", "--data", "nowhere"], 2, /holds no Tare data/],
  ];
  for (const [args, code, cause] of cases) {
    const outcome = await ws.tare(args);
    assert.match(outcome.stderr, cause);
    assert.equal(outcome.code, code, outcome.stderr);
  }
  assert.equal(fs.readFileSync(foreign, "utf8"), "some other file\n".repeat(99));
});
