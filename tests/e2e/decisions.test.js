// Accepting, approving, cancelling and repeating runs, and what the gate makes of each.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { sql } from "./support/database.js";
import { madeResult, madeRun, startProject } from "./support/server.js";
import { until, Workspace } from "./support/workspace.js";

async function setUp(t) {
  const ws = new Workspace(t);
  const { repo, server, project } = await startProject(ws);
  const head = repo.commit({ a: "2\n" });
  const tokens = {
    admin: await server.addToken("--project", "demo", "--role", "admin", "--name", "maintainer"),
    submit: await server.addToken("--project", "demo", "--name", "ci"),
  };
  const as = (role, ...args) =>
    repo.tare(args, { env: { ...project.env, TARE_TOKEN: tokens[role] } });
  const answer = async (...results) =>
    server.finish(await server.lease(project.token), madeRun(results));
  return { ws, repo, server, project, head, tokens, as, answer };
}

test("an accepted loss passes the gate, and who and why are kept", async (t) => {
  const { ws, server, project, head, as, answer } = await setUp(t);
  await project.post("runs", { head });
  const accept = (role, ...more) => as(role, "accept", `${server.url}/runs/1`, ...more);
  assert.match((await accept("admin", "--reason", "Early")).stderr, /has not finished/);
  await answer(madeResult("x", 95, "regression"), madeResult("y", 99, "inconclusive"));
  assert.equal((await as("submit", "gate", head)).code, 1);
  assert.match((await accept("submit", "--reason", "Mine")).stderr, /role admin/);
  assert.match((await accept("admin")).stderr, /--reason/);
  assert.match((await accept("admin", "--reason", " ")).stderr, /say why/);
  assert.equal((await accept("admin", "--reason", "Fixes a crash")).code, 0);
  assert.match((await accept("admin", "--reason", "Twice")).stderr, /already been accepted/);

  const gate = await as("submit", "gate", head, "--json");
  assert.deepEqual([gate.code, gate.json.verdict], [0, "regression"]);
  assert.deepEqual([gate.json.accepted.by, gate.json.accepted.reason], ["maintainer", "Fixes a crash"]);
  assert.equal((await ws.tare(["report", ws.file("run.json", gate.stdout)])).code, 0);
  const strict = await as("submit", "gate", head, "--strict");
  assert.equal(strict.code, 4);
  assert.match(strict.stdout, /accepted by maintainer: Fixes a crash/);

  const again = await server.post("/api/v1/runs/1/again", {}, project.token);
  assert.deepEqual([again.status, again.json.id], [202, 2]);
  await answer(madeResult("x", 95, "regression"), { name: "y", verdict: "failed", error: "crash" });
  assert.equal((await server.run(2)).parent, 1);
  const broken = await as("admin", "accept", "2", "--reason", "Never mind");
  assert.match(broken.stderr, /could not be measured/);
});

test("an upload waits for approval, unless an admin sent it or the project allows it", async (t) => {
  const { ws, repo, server, project, head, tokens, as } = await setUp(t);
  const patch = ws.file("change.patch", `${repo.git("diff", repo.first, head)}\n`);
  const submit = async (role, ...more) => {
    const { json } = await as(role, "submit", patch, "--no-wait", "--json", ...more);
    return server.run(json.id, () => true);
  };
  const held = await submit("submit");
  assert.deepEqual([held.state, held.held, held.untrusted], ["queued", true, true]);
  const lease = await server.post("/api/v1/leases", { sandbox: true }, project.token);
  assert.equal(lease.status, 204);
  const { output } = ws.start(["submit", patch], { env: { ...project.env, TARE_TOKEN: tokens.submit } });
  await until("the reason for waiting", () => output.stderr.includes("approval: tare approve 1"));
  assert.equal((await server.get("/api/v1/runs/1/inputs", tokens.submit)).status, 403);
  const { patches } = (await server.get("/api/v1/runs/1/inputs", tokens.admin)).json;
  assert.match(Buffer.from(patches[0].diff, "base64").toString(), /^\+2$/m);
  assert.equal((await as("submit", "approve", "1")).code, 2);
  assert.equal((await as("admin", "approve", "1")).code, 0);
  assert.equal((await server.lease(project.token)).untrusted, true);
  assert.equal((await server.run(1, () => true)).approved.by, "maintainer");

  const own = await submit("admin", "--again");
  assert.deepEqual([own.held, own.untrusted], [false, true]);
  const config = { name: "tare.yml", text: "benchmarks: []" };
  const configured = await server.post(`${project.path}/runs`, { head, config }, tokens.submit);
  assert.equal(configured.json.held, true);
  await as("submit", "cancel", `${configured.json.id}`);
  const repeated = await server.post(`/api/v1/runs/${configured.json.id}/again`, {}, tokens.submit);
  assert.equal(repeated.json.held, true);
  await project.set("--patches", "run");
  assert.equal((await submit("submit", "--again")).held, false);

  const asked = (await project.post("runs", { head })).json.id;
  assert.deepEqual((await server.get(`/api/v1/runs/${asked}/inputs`, tokens.admin)).json, {});
  const from = (origins) => server.get(`/api/v1/runs?origin=${origins}`);
  const { runs } = (await from("push,request")).json;
  assert.deepEqual(runs.map(({ id }) => id), [asked, repeated.json.id, configured.json.id]);
  assert.equal((await from("request,patch")).json.runs.length, asked);
  assert.match((await from("request,pach")).json.error, /did you mean "patch"/);
});

test("Run again never stands in for an approval", async (t) => {
  const { server, project, tokens } = await setUp(t);
  const act = async (id, action, role) => (await server.post(`/api/v1/runs/${id}/${action}`, {}, tokens[role])).json;
  const patches = [{ name: "a.diff", diff: btoa("--- a/a\n") }];
  let { id } = (await server.post(`${project.path}/runs`, { patches }, tokens.submit)).json;
  for (const [approved, role] of [[false, "admin"], [true, "submit"], [true, "admin"]]) {
    if (approved) await act(id, "approve", "admin");
    await act(id, "cancel", "submit");
    ({ id } = await act(id, "again", role));
    const run = await server.run(id, () => true);
    assert.deepEqual([run.held, run.approved], [true, null]);
  }
  assert.equal((await server.get(`/api/v1/runs/${id}/diff`, tokens.admin)).json.sender, "ci");
});

test("an admin reads a mailed, gzipped patch as the diff that will run", async (t) => {
  const { repo, server, project, head, tokens } = await setUp(t);
  repo.commit({ a: "3 \u001b]0;hidden\u0007\n" }, "Count to three");
  const mail = `${repo.git("format-patch", "-1", "--stdout")}\n`;
  const upload = async (bytes) => {
    const files = [{ name: "v1.patch.gz", data: bytes.toString("base64") }];
    const { json } = await server.post(`${project.path}/runs`, { head, files }, tokens.submit);
    assert.equal((await server.get(`/api/v1/runs/${json.id}/diff`, tokens.submit)).status, 403);
    return (await server.get(`/api/v1/runs/${json.id}/diff`, tokens.admin)).json;
  };
  const { sender, error, patches } = await upload(gzipSync(mail));
  assert.deepEqual([sender, error, patches.length], ["ci", null, 1]);
  assert.deepEqual([patches[0].subject, patches[0].author], ["Count to three", "Tare tests <tests@example.invalid>"]);
  assert.match(patches[0].diff, /^-2\n\+3 ␛\]0;hidden␇$/m);
  assert.match((await upload(gzipSync("Hello\n"))).error, /holds no patch/);
});

test("with no base, a patch is measured against the commit that it is applied to", async (t) => {
  const { repo, server, project, head } = await setUp(t);
  repo.git("checkout", "-qb", "topic");
  const topic = repo.commit({ a: "3\n" });
  const patches = [{ name: "a.diff", diff: btoa("--- a/a\n") }];
  for (const [name, commit] of [["master", head], ["topic", topic]]) {
    const run = await server.run((await project.post("runs", { head: name, patches })).json.id, () => true);
    assert.deepEqual([run.base.commit, run.head.commit], [commit, commit]);
  }
});

test("a commit that no branch has is held until a maintainer pushes it", async (t) => {
  const { repo, server, project, head, tokens } = await setUp(t);
  const stranger = repo.commit({ a: "3\n" });
  repo.git("update-ref", "refs/pull/1/head", stranger);
  repo.git("reset", "--hard", head);
  const asked = await server.post(`${project.path}/runs`, { head: stranger }, tokens.submit);
  assert.equal(asked.json.held, true);
  repo.git("merge", "--ff-only", stranger);
  await project.push("master", head, stranger);
  const runs = await project.runs();
  assert.deepEqual(
    runs.map((run) => [run.held, run.untrusted]),
    [[false, false]],
  );
});

test("a cancelled run stops its runner and fails the gate that waits for it", async (t) => {
  const { server, project, head, as } = await setUp(t);
  const waiting = as("submit", "gate", head);
  const job = await server.lease(project.token);
  assert.equal((await as("submit", "cancel", "1", "--reason", "Wrong branch")).code, 0);
  assert.equal((await server.report(job, "progress")).status, 409);
  assert.equal((await server.finish(job, madeRun([madeResult("x", 100, "unchanged")]))).status, 409);
  const gate = await waiting;
  assert.equal(gate.code, 3);
  assert.match(gate.stderr, /cancelled by ci: Wrong branch/);
  assert.match((await as("submit", "cancel", "1")).stderr, /already ended/);
  assert.equal((await project.post("runs", { head })).json.id, 2);
});

test("the gate waits for every machine class, and the worst decides", async (t) => {
  const { server, project, head, as } = await setUp(t);
  await project.set("--machine-classes", "arm64 x86");
  const waiting = as("submit", "gate", head, "--json");
  for (const [label, compare, verdict] of [
    ["arm64", 100, "unchanged"],
    ["x86", 95, "regression"],
  ]) {
    const ask = () => server.post("/api/v1/leases", { runner: label, labels: [label] }, project.token);
    const job = await until("a run", async () => (await ask()).json);
    await server.finish({ ...job, token: project.token }, madeRun([madeResult("x", compare, verdict)]));
  }
  const { code, json } = await waiting;
  assert.deepEqual([code, json.labels], [1, ["x86"]]);
  assert.equal(json.notes.filter((note) => /^On (arm64|x86) /.test(note)).length, 2);
});

test("a queued run is expected to end a usual run after the one that it waits for", async (t) => {
  const { server, project, head, answer } = await setUp(t);
  for (let i = 0; i < 4; i++) await project.post("runs", { head, again: true });
  await answer(madeResult("x", 100, "unchanged"));
  const hour = 3_600_000;
  sql(`${server.data}/tare.db`, `UPDATE runs SET started_ms = finished_ms - ${hour} WHERE id = 1`);
  await server.lease(project.token);
  const [done, running, ...queued] = await project.runs();
  assert.equal(done.expected_end_ms, null);
  assert.deepEqual(
    [running, ...queued].map((run) => (run.expected_end_ms - running.started_ms) / hour),
    [1, 2, 3],
  );
});

test("a finished run can be had as text, Markdown and CSV", async (t) => {
  const { server, project, head, answer } = await setUp(t);
  await project.post("runs", { head });
  const report = (format) => server.get(`/api/v1/runs/1/report?format=${format}`);
  assert.equal((await report("text")).status, 409);
  await answer(madeResult("=sum", 95, "regression"));
  assert.match((await report("text")).text, /=sum .*regression/);
  assert.match((await report("markdown")).text, /^\|.*sum/m);
  assert.match((await report("csv")).text, /'=sum/);
  assert.equal((await report("pdf")).status, 400);
});
