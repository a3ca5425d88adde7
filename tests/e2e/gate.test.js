// The gate against a real server, with the test as the runner, so that the figures are known.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { madeResult, madeRun, startProject } from "./support/server.js";
import { until, Workspace } from "./support/workspace.js";

async function setUp(t) {
  const ws = new Workspace(t);
  const { repo, server, project } = await startProject(ws);
  const head = repo.commit({ a: "2\n" });
  const gate = (...args) => repo.tare(["gate", ...args], { env: project.env });
  const answer = async (...results) => {
    const job = await server.lease(project.token);
    await server.finish(job, madeRun(results));
    return job;
  };
  return { ws, repo, server, project, head, gate, answer };
}

/** A result with its samples: `count` pairs, whose heads are `percentOf(i)` of their bases. */
function sampled(compare, verdict, count, percentOf, more) {
  const samples = Array.from({ length: count }, (_, i) => [200, 2 * percentOf(i), i, i, i % 2 === 1, false]);
  return madeResult("x", compare, verdict, { pairs: count, samples, ...more });
}

test("the gate joins the webhook's run and judges it by --max-drop", async (t) => {
  const { repo, server, project, head, gate, answer } = await setUp(t);
  await project.push("master", repo.first, head);
  await answer(sampled(95, "regression", 24, (i) => 95 + 0.3 * Math.sin(2.4 * i)));
  const stored = await server.run(1);
  const plain = await gate("HEAD");
  assert.equal(plain.code, 1);
  assert.match(plain.stdout, /regression/);
  assert.ok(plain.stdout.includes(`${server.url}/runs/1`));
  const lenient = await gate(head, "--max-drop", "10%", "--json");
  assert.deepEqual([lenient.code, lenient.json.verdict], [0, "unchanged"]);
  assert.equal((await gate(head, "--max-drop", "4%")).code, 1);
  assert.equal((await project.runs()).length, 1);
  assert.deepEqual(await server.run(1), stored);
});

test("a drop that the stored run cannot decide gets a linked run, once", async (t) => {
  const { server, head, gate, answer } = await setUp(t);
  const waiting = gate(head, "--max-drop", "0.5%", "--filter", "x*", "--json");
  await answer(sampled(99.6, "unchanged", 24, (i) => 99.6 + 2 * Math.sin(2.4 * i), { margin: 1 }));
  const job = await answer(madeResult("x", 99.2, "regression", { margin: 0.1, threshold: 0.5 }));
  assert.deepEqual([job.threshold, job.filters], [0.5, ["x*"]]);
  const { code, json } = await waiting;
  assert.deepEqual([code, json.id, (await server.run(2)).parent], [1, 2, 1]);
  assert.equal((await gate(head, "--max-drop", "0.5%", "--filter", "x*", "--json")).json.id, 2);
});

test("--max-drop sees a slow tail that the stored figures hide", async (t) => {
  const { project, head, gate, answer } = await setUp(t);
  const waiting = gate(head, "--max-drop", "10%", "--json");
  await answer(sampled(97, "regression", 1000, (i) => (97 + 0.3 * Math.sin(2.4 * i)) / (i % 20 ? 1 : 10)));
  const { code, json } = await waiting;
  assert.deepEqual([code, json.results[0].tail, json.gate.outcome], [1, true, "regression"]);
  assert.equal(json.results[0].samples, undefined);
  assert.equal((await project.runs()).length, 1);
});

test("--max-drop measures again where the samples are gone", async (t) => {
  const { head, gate, answer } = await setUp(t);
  const waiting = gate(head, "--max-drop", "10%", "--json");
  await answer(madeResult("x", 100, "unchanged"));
  assert.equal((await answer(madeResult("x", 100, "unchanged", { threshold: 10 }))).threshold, 10);
  const { code, json } = await waiting;
  assert.deepEqual([code, json.id, json.parent], [0, 2, 1]);
});

test("the gate rides out a killed server", async (t) => {
  const { ws, server, project, head } = await setUp(t);
  const { output, done } = ws.start(["gate", head, "--strict"], { env: project.env });
  const job = await server.lease(project.token);
  await until("the gate's run", () => output.stderr.includes("/runs/1"));
  await server.stop("SIGKILL");
  await until("the gate to notice", () => output.stderr.includes("to come back"));
  await server.start();
  await server.finish(job, madeRun([madeResult("x", 99, "inconclusive", { margin: 3 })]));
  assert.equal((await done).code, 4);
});

test("the gate never passes what it could not measure", async (t) => {
  const { ws, server, project, head, gate, answer } = await setUp(t);
  const expect = async (running, code, cause) => {
    const outcome = await running;
    assert.match(outcome.stderr, cause);
    assert.equal(outcome.code, code);
  };
  const withEnv = (env) => ws.tare(["gate", head], { env: { ...project.env, ...env } });
  await expect(gate("nope"), 2, /unknown revision "nope"/);
  await expect(gate(head, "--max-drop", "2"), 2, /%/);
  await expect(withEnv({ TARE_TOKEN: "" }), 2, /no token/);
  await expect(withEnv({ TARE_TOKEN: "wrong" }), 2, /unknown or revoked/);
  await expect(withEnv({ TARE_PROJECT: "none" }), 2, /no project "none"/);
  await expect(gate(head, "--timeout", "1s"), 3, /no verdict within.*Queued/);
  const file = ws.file("token", `\ufeff${project.token}\r\n\r\n`);
  await answer({ name: "y", verdict: "failed", error: "the first try broke" });
  const waiting = gate(head, "--max-drop", "90%", "--token-file", file);
  const broken = { name: "y", verdict: "failed", error: "patched crashed" };
  await answer(madeResult("x", 100, "unchanged"), broken);
  await expect(waiting, 3, /patched crashed/);
  await server.stop();
  await expect(gate(head, "--timeout", "300ms"), 3, /cannot reach the server/);
});

test("the gate writes the forms that are sent, and a server's run is reported again", async (t) => {
  const { ws, server, project, head, gate, answer } = await setUp(t);
  await project.post("runs", { head });
  await answer(sampled(95, "regression", 24, (i) => 95 + 0.3 * Math.sin(2.4 * i)));
  const [page, chart, kept] = ["r.html", "r.svg", "r.json"].map((name) => ws.path(name));
  const sent = await gate(head, "--plain", "--report", page, "--chart", chart, "--report", kept);
  assert.equal(sent.code, 1);
  for (const file of [page, chart]) assert.match(fs.readFileSync(file, "utf8"), /Regression in x/);
  assert.equal((await ws.tare(["report", kept, "--plain"])).stdout.match(/^x .*/m)[0], sent.stdout.match(/^x .*/m)[0]);
  assert.equal((await ws.tare(["report", kept, "--threshold", "10%"])).code, 0);

  const fetched = async (query, ...flags) => {
    const { text } = await server.get(`/api/v1/runs/1${query}`);
    return ws.tare(["report", ws.file("api.json", text), ...flags]);
  };
  const shown = await fetched("");
  assert.equal(shown.code, 1);
  assert.match(shown.stdout, /^Date: +\d{4}-/m);
  assert.equal((await fetched("", "--threshold", "10%")).code, 2);
  const lenient = await fetched("?samples=1", "--threshold", "10%", "--json");
  assert.deepEqual([lenient.code, lenient.json.gate.passes], [0, true]);
});
