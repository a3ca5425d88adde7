// The whole path with real runners. The benchmarks print a figure from the tree, so no verdict
// depends on the machine's timing.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { startProject, startServer } from "./support/server.js";
import { isAlive, until, Workspace } from "./support/workspace.js";

const benchmark = (name, run) =>
  `  - {name: ${name}, run: '${run}', format: lines, exact: true, min_pairs: 2, timeout: 20s}\n`;
const config = (build = "true", more = "") =>
  `build: '${build}'\nlayouts: off\nbenchmarks:\n${benchmark("speed", "cat speed")}${more}`;
const files = (...args) => ({ "tare.yml": config(...args), speed: "100 tps\n" });
const childrenOf = (pid) =>
  fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
const cpusOf = (pid) => /Cpus_allowed:.*/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[0];

/** A project whose build writes its process id and then waits for the file `go`. */
async function stalledProject(ws, options) {
  const wait = `until [ -e ${ws.path("go")} ]; do sleep 0.05; done`;
  const build = `echo building now; echo $$ > ${ws.path("pid")}; ${wait}`;
  const made = await startProject(ws, files(build), options);
  await made.project.set("--sandbox", "no");
  await made.project.post("runs", { head: made.repo.commit({ speed: "90 tps\n" }) });
  const nextBuild = async () => {
    const read = () => fs.existsSync(ws.path("pid")) && fs.readFileSync(ws.path("pid"), "utf8");
    const pid = Number(await until("a build", read));
    fs.rmSync(ws.path("pid"));
    return pid;
  };
  return { ...made, nextBuild };
}

test("a push is measured by the embedded runner, and bad commits never pass", async (t) => {
  const ws = new Workspace(t);
  const { repo, server, project } = await startProject(ws, files("env; echo built"), {});
  const gate = (...args) => repo.tare(["gate", "HEAD", ...args], { env: project.env });
  await project.push("master", repo.first, repo.commit({ speed: "90 tps\n" }));
  const slow = await gate("--json");
  assert.deepEqual([slow.code, slow.json.id, slow.json.results[0].compare], [1, 1, 90]);
  assert.equal((await gate("--max-drop", "15%")).code, 0);
  const { text } = await server.get("/api/v1/runs/1/log");
  assert.match(text, /built/);
  assert.doesNotMatch(text, /tare_[0-9a-f]{48}/);
  const { samples } = (await server.get("/api/v1/runs/1/samples?name=speed")).json;
  assert.deepEqual(samples[0].slice(0, 2), [100, 90]);
  const { points } = (await server.get(`${project.path}/history?name=speed`)).json;
  assert.equal(points.map(({ value }) => value).join(), "100,90");
  const unmatched = await gate("--filter", "nothing");
  assert.match(unmatched.stderr, /nothing/);
  assert.equal(unmatched.code, 2);

  const cases = [
    [config("echo no compiler; false"), 3, /patched[^]*no compiler/],
    ["treshold: 2%\n", 2, /tare.yml:1/],
    [config("true", benchmark("crash", "kill -SEGV $$")), 3, /crash/],
  ];
  for (const [text, code, cause] of cases) {
    repo.commit({ "tare.yml": text });
    const outcome = await gate("--base", repo.first);
    assert.match(outcome.stderr, cause);
    assert.equal(outcome.code, code);
  }
});

test("a killed runner is replaced, and a killed server leaves nothing and resumes", async (t) => {
  const ws = new Workspace(t);
  const { server, project, nextBuild } = await stalledProject(ws, {});
  const gone = (pid) => until(`the end of ${pid}`, () => !isAlive(pid));
  const runner = () => Number(childrenOf(server.process.child.pid)[0]);
  const first = await nextBuild();
  await until("the live log", async () =>
    (await server.get("/api/v1/runs/1/log")).text.includes("building now"),
  );
  assert.match((await server.run(1, Boolean)).progress.activity, /build/i);
  process.kill(runner(), "SIGKILL");
  await gone(first);

  const second = await nextBuild();
  const orphan = runner();
  await server.stop("SIGKILL");
  await Promise.all([gone(second), gone(orphan)]);
  ws.file("go", "");
  await server.start();
  assert.equal((await server.run(1)).verdict, "regression");
  assert.equal((await project.runs()).length, 1);
  assert.equal(cpusOf(runner()), cpusOf(process.pid));
});

test("a remote runner hands its run back when stopped, and outlasts the server", async (t) => {
  const ws = new Workspace(t);
  const { server, project, nextBuild } = await stalledProject(ws, { runner: false });
  const start = (env) => ws.start(["runner", "--once"], { env: { ...project.env, ...env } });
  assert.equal((await start({ TARE_TOKEN: "wrong" }).done).code, 2);
  const stopped = start();
  await nextBuild();
  stopped.child.kill("SIGTERM");
  await stopped.done;
  assert.equal((await server.run(1, Boolean)).state, "queued");

  const { output, done } = start();
  await nextBuild();
  await server.stop("SIGKILL");
  ws.file("go", "");
  await until("the result to be held", () => output.stderr.includes("holding run 1"));
  await server.start();
  assert.equal((await done).code, 0);
  assert.equal((await server.run(1)).verdict, "regression");
  assert.match((await start().done).stderr, /no run is waiting/);
});

test("a mailed series is measured whole or patch by patch, by the project's own set-up", async (t) => {
  const ws = new Workspace(t);
  const repo = ws.repo({ figure: "100 tps\n" });
  const mail = (change, subject) => {
    repo.commit(change, subject);
    return `${repo.git("format-patch", "-1", "--stdout")}\n`;
  };
  const both = ws.file("both.patch", mail({ bench: "#!/bin/sh\ncat figure\n" }, "Add a benchmark"));
  const latin1 = Buffer.from("caf\xe9\n", "latin1");
  const slower = mail({ figure: "50 tps\n" }, "Halve it");
  const series = ws.file("series.mbox.gz", gzipSync(slower + mail({ figure: "200 tps\n" }, "Fix")));
  repo.git("reset", "-q", "--hard", repo.first);
  const outside = ws.file("outside.yml", `benchmarks:\n${benchmark("speed", "./bench")}`);
  const server = await startServer(ws);
  const project = await server.addProject("demo", repo, "--both", both, "--config", outside);
  const submit = (...args) => ws.tare(["submit", ...args], { env: project.env });

  const whole = await submit(series, "--json");
  assert.deepEqual([whole.code, whole.json.results[0].compare], [0, 200]);
  const each = await ws.start(["submit", series, "--each", "--json"], { env: project.env }).done;
  const compared = each.stdout.split(/^(?={)/m).map((run) => JSON.parse(run).results[0].compare);
  assert.deepEqual([each.code, compared], [1, [50, 400]]);
  const links = (await submit(series, "--each", "--no-wait")).stdout;
  assert.match(links, /runs\/2 +\[1\/2\] Halve it\n.*runs\/3 +\[2\/2\] Fix\n$/);
  const added = Buffer.from("--- /dev/null\n+++ b/note\n@@ -0,0 +1 @@\n+");
  assert.equal((await submit(ws.file("latin1.diff", Buffer.concat([added, latin1])))).code, 0);
  const stale = await submit(ws.file("stale.patch", slower.replace("-100 tps", "-7 tps")));
  assert.match(stale.stderr, /stale.patch[^]*figure/);
  assert.equal(stale.code, 2);
  assert.equal((await submit(ws.file("letter.txt", "Hello\n"))).code, 2);
  assert.equal((await server.get(`${project.path}/history?name=speed`)).status, 404);
});
