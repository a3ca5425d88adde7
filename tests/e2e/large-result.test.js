// A verdict that was reached arrives, whatever has to be left out of its upload.
import assert from "node:assert/strict";
import http from "node:http";
import { test } from "node:test";
import { startProject } from "./support/server.js";
import { Workspace } from "./support/workspace.js";

const RESULTS = 20;
const figures = (ns) => Array.from({ length: RESULTS }, (_, i) => `r${i} ${ns} ns\n`).join("");

/** Passes calls on to the server, but no body over `limit` bytes. */
async function startProxy(t, server, limit) {
  const proxy = http.createServer((request, response) => {
    const { url, method, headers } = request;
    if (headers["content-length"] > limit) return request.resume().on("end", () => response.writeHead(413).end());
    request.pipe(http.request(server.url + url, { method, headers }, (answer) => answer.pipe(response.writeHead(answer.statusCode))));
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  t.after(() => proxy.close());
  return `http://127.0.0.1:${proxy.address().port}`;
}

/** Has a runner behind the proxy measure what `orderFor` makes of a slower commit. */
async function measureBehindProxy(t, orderFor) {
  const ws = new Workspace(t);
  const config = "layouts: off\nbenchmarks:\n  - {name: b, run: cat f, format: lines, min_pairs: 100}\n";
  const { repo, server, project } = await startProject(ws, { "tare.yml": config, f: figures(100) });
  await project.set("--sandbox", "no");
  const { id } = (await project.post("runs", orderFor(repo.commit({ f: figures(150) }), repo.first))).json;
  const runner = await ws.tare(["runner", "--once", "--server", await startProxy(t, server, 60_000)], { env: project.env });
  assert.equal(runner.code, 0, runner.stderr);

  assert.match((await server.get(`/api/v1/runs/${id}/log`)).text, /regression/);
  return (await server.get(`/api/v1/runs/${id}?samples=1`)).json;
}

function assertCut(run) {
  assert.deepEqual([run.verdict, run.results.length], ["regression", RESULTS]);
  for (const { pairs, samples } of run.results) assert.ok(pairs >= 100 && samples.length > 0 && samples.length < pairs);
  assert.match(run.notes.join(), /Not all samples are kept/);
}

test("behind a proxy's limit, the verdict arrives with fewer samples", async (t) => {
  assertCut(await measureBehindProxy(t, (head) => ({ head })));
});

test("so does every variant's", async (t) => {
  const table = await measureBehindProxy(t, (rev, base) => ({ base, variants: [{ name: "base" }, { name: "a", rev }, { name: "b", rev }] }));
  assert.equal(table.variants.length, 2);
  table.variants.forEach(assertCut);
});
