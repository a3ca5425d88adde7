import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { byName, config, printing, verdicts } from "./support/bench.js";
import { Workspace, until } from "./support/workspace.js";

const QUICK = ["--pairs", "6", "--json"];

function project(t, files, benchmarks = [printing("a")], settings = {}) {
  const ws = new Workspace(t);
  const repo = ws.repo({ ...files, "tare.yml": config(benchmarks, settings) });
  /** Writes the patch that makes these changes to master, and returns its path. */
  const patch = (name, changes) => {
    repo.write(changes);
    const file = ws.file(`${name}.patch`, `${repo.git("diff")}\n`);
    repo.git("checkout", ".");
    return file;
  };
  const table = (variants, flags = QUICK, options = {}) =>
    repo.tare(["compare", "--variants", ws.file("variants.yml", JSON.stringify({ variants })), ...flags], options);
  return { ws, repo, patch, table };
}

const columns = (json) => Object.fromEntries(json.variants.map((run) => [run.variant, run]));
const heads = (json) => json.variants.map((run) => run.results[0].head);

test("patches and revisions are each compared with one baseline, which is built once", async (t) => {
  const build = 'echo $TARE_SIDE >>"$BUILDS"';
  const { ws, repo, patch } = project(t, { a: "100 ms\n" }, [printing("a")], { build });
  const [slow, fast] = [patch("slow", { a: "125 ms\n" }), patch("fast", { a: "50 ms\n" })];
  repo.git("checkout", "-b", "topic");
  repo.commit({ a: "80 ms\n" });
  repo.git("checkout", "master");
  repo.write({ a: "90 ms\n" });
  const words = [`slow=${slow}`, fast, "topic", "mine=."].flatMap((word) => ["--variant", word]);
  const env = { BUILDS: ws.path("builds") };
  const { code, json } = await repo.tare(["compare", ...words, ...QUICK], { env });
  assert.equal(code, 1);
  assert.equal(json.baseline, "master");
  assert.deepEqual(Object.keys(columns(json)), ["slow", "fast", "topic", "mine"]);
  assert.deepEqual(heads(json), [125, 50, 80, 90]);
  assert.equal(fs.readFileSync(env.BUILDS, "utf8"), "base\nhead\nhead\nhead\nhead\n");
  const behind = { master: "behind", slow: "behind", topic: "behind", mine: "behind" };
  assert.deepEqual(json.ranking, [{ name: "a", ranks: { ...behind, fast: "best" } }]);
  const { slow: run } = columns(json);
  assert.deepEqual([run.base.commit, run.base.name, run.base.build], [repo.first, "master", build]);
  assert.equal(run.shared_results, 4);
  const again = await repo.tare([...run.command.split(" ").slice(1), "--json"], { env });
  assert.deepEqual(heads(again.json), heads(json));
});

test("env reaches the build and the benchmark, run_env only the benchmark", async (t) => {
  const build = 'echo ${BUILT:-1}${RUN:-} >built; echo >>"$BUILDS"';
  const run = "echo $(( $(cat built) * ${RUN:-1} * ${BUILT:-1} )) ms";
  const benchmark = { name: "a", run, format: "lines", inputs: ["tare.yml"] };
  const { ws, table } = project(t, {}, [benchmark], { build });
  const variants = [
    { name: "plain" },
    { name: "built", env: { BUILT: 3 } },
    { name: "run", run_env: { RUN: 5 } },
    { name: "run again", run_env: { RUN: 7 } },
    { name: "own", build: 'echo 11 >built; echo >>"$BUILDS"' },
    { name: "same" },
  ];
  const env = { BUILDS: ws.path("builds") };
  const { json } = await table(variants, QUICK, { env });
  assert.deepEqual(heads(json), [9, 5, 7, 11, null]);
  assert.equal(columns(json).same.verdict, "identical");
  assert.equal(columns(json).built.head.settings, "BUILT=3");
  assert.equal(fs.readFileSync(env.BUILDS, "utf8").length, 4, "two variants share a build");
  variants[1].env.BUILT = 4;
  assert.equal(heads((await table(variants, QUICK, { env })).json)[0], 16, "a stale build was used");
});

test("the baseline may be a variant too, and a search path may extend itself", async (t) => {
  const { ws, patch, table } = project(t, { a: "100 ms\n" }, [printing("a")]);
  patch("half", { a: "50 ms\n" });
  ws.file("bin/cat", "#!/bin/sh\necho 200 ms\n");
  const { json } = await table([
    { name: "half", patch: "half.patch" },
    { name: "master" },
    { name: "tool", run_env: { PATH: `${ws.path("bin")}:$PATH` } },
  ]);
  assert.deepEqual(json.variants.map((run) => run.results[0].compare), [50, 25]);
});

test("an old revision runs by the base's tare.yml, and a patch by what it makes of it", async (t) => {
  const { repo, patch, table } = project(t, { a: "100 ms\n" }, [printing("a", { run: "false" })]);
  const scaled = (factor) => config([printing("b")], { build: `echo $((${factor} * $(cut -d' ' -f1 a))) ms >b` });
  repo.commit({ a: "60 ms\n", "tare.yml": `${scaled(1)}\n` });
  patch("flags", { "tare.yml": `${scaled(2)}\n` });
  const { json } = await table([{ name: "now" }, { name: "old", rev: repo.first }, { name: "flags", patch: "flags.patch" }]);
  assert.deepEqual(heads(json), [100, 120]);
  assert.match(columns(json).old.notes.join(), /old has another tare.yml/);
});

test("a tare.yml that is not yet committed is used, and other edits are said to be left out", async (t) => {
  const ws = new Workspace(t);
  const repo = ws.repo({ a: "100 ms\n" });
  repo.write({ "tare.yml": config([printing("a", { run: "echo ${N:-$(cat a)}" })]), a: "1 ms\n" });
  const file = ws.file("v.yml", "\uFEFFvariants:\r\n- name: x\r\n\r\n- {name: y, env: {N: 50 ms}}\r\n");
  const { json } = await repo.tare(["compare", "--variants", file, ...QUICK]);
  assert.equal(json.variants[0].results[0].compare, 200);
  assert.match(json.variants[0].notes.join("\n"), /without your own changes[^]*working tree's was used/);
});

test("a variant that does not apply or build fails alone, and never passes", async (t) => {
  const { ws, patch, table } = project(t, { a: "100 ms\n" });
  ws.file("stale.patch", fs.readFileSync(patch("good", { a: "50 ms\n" }), "utf8").replace("-100", "-7"));
  const good = { name: "good", patch: "good.patch" };
  const broken = await table([{ name: "base" }, { name: "broken", build: "echo oops; false" }, good]);
  assert.equal(broken.code, 3);
  assert.match(columns(broken.json).broken.error, /build of broken[^]*oops/);
  assert.equal(columns(broken.json).good.verdict, "improvement");
  assert.equal(broken.json.ranking[0].ranks.broken, "unmeasured");
  const stale = await table([{ name: "base" }, { name: "stale", patch: "stale.patch" }, good]);
  assert.deepEqual([stale.code, columns(stale.json).good.verdict], [2, "improvement"]);
  const noBase = await table([{ name: "first", build: "false" }, good, { name: "other", env: { A: 1 } }]);
  assert.equal(noBase.code, 3);
  for (const run of noBase.json.variants) assert.match(run.error, /build of first/);
});

test("variants whose builds overwrite each other's files are not measured as one", async (t) => {
  const build = 'echo ${N:-100} ms >"$OUT/$TARE_SIDE"';
  const { ws, table } = project(t, {}, [printing("a", { run: 'cat "$OUT/$TARE_SIDE"' })], { build });
  fs.mkdirSync(ws.path("out"));
  const variants = [{ name: "base" }, { name: "slow", env: { N: 200 } }, { name: "fast", env: { N: 50 } }];
  const { code, json } = await table(variants, QUICK, { env: { OUT: ws.path("out") } });
  assert.equal(code, 3);
  assert.match(columns(json).slow.results[0].error, /another variant's build wrote/);
});

test("a preloaded library is kept in sliced pairs, and one that does not load is refused", async (t) => {
  const files = {
    "lib.c": "int figure = 50;\n",
    "main.c": `#include <stdio.h>
      #include <time.h>
      extern int figure __attribute__((weak));
      int main(void) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        printf("%d ms\\n", &figure ? figure : 100);
      }\n`,
    "sub/keep": "",
  };
  const build = "cc -shared -fPIC lib.c -o lib.so && cc -fPIC main.c -o main";
  const { table } = project(t, files, [printing("a", { run: "cd sub && ../main" })], { build, layouts: "off" });
  const { code, json } = await table(
    [{ name: "plain" }, { name: "lib", run_env: { LD_PRELOAD: "./lib.so" } }, { name: "typo", run_env: { LD_PRELOAD: "libnone.so.9" } }],
    [...QUICK, "--slices", "1ms", "--samples"],
  );
  const { a } = byName(columns(json).lib);
  assert.deepEqual([...new Set([...a.samples, ...(a.check_samples ?? [])].map((pair) => pair[1]))], [50]);
  assert.equal(code, 2);
  assert.match(columns(json).typo.error, /does not load[^]*libnone.so.9/);
});

test("a static benchmark, which would ignore a preload, is not called unchanged", async (t) => {
  const files = { "main.c": "int main(void) { return 0; }\n" };
  const settings = { build: "cc -static main.c -o main", layouts: "off" };
  const { table } = project(t, files, [{ name: "a", run: "./main && true" }], settings);
  const { code, json } = await table([{ name: "plain" }, { name: "lib", run_env: { LD_PRELOAD: "libm.so.6" } }]);
  assert.equal(code, 3);
  assert.match(json.variants[0].results[0].error, /main is statically linked/);
});

test("the variants take turns, so that none has the machine's good minute to itself", async (t) => {
  const run = 'echo ${V:-} >>"$TRACE"; echo 5 ms';
  const { ws, table } = project(t, {}, [printing("a", { run })]);
  const env = { TRACE: ws.path("trace") };
  const variants = ["", "x", "y"].map((V) => ({ name: `is ${V}`, run_env: { V } }));
  await table(variants, ["--pairs", "8", "--slices", "off"], { env });
  assert.equal(fs.readFileSync(env.TRACE, "utf8").replaceAll("\n", ""), "xyxxxxyyyyxxxxyyyy");
});

test("each variant is sandboxed when asked", async (t) => {
  const { table } = project(t, {}, [printing("a", { run: "echo $(cat n)${R:-} ms" })], { build: "echo ${N:-1} >n" });
  const variants = [{ name: "one" }, { name: "two", env: { N: 2 } }, { name: "ten", run_env: { R: 0 } }];
  const { json } = await table(variants, [...QUICK, "--untrusted"]);
  assert.deepEqual(heads(json), [2, 10]);
  assert.ok(json.variants.every((run) => run.sandboxed));
});

test("an interrupted table keeps what was finished", async (t) => {
  const slow = { name: "slow", run: 'if [ -n "$WAIT" ]; then touch "$WAIT"; sleep 60; fi' };
  const { ws, repo } = project(t, { a: "5 ms" }, [printing("a", { exact: true }), slow]);
  const variants = [{ name: "base" }, { name: "waits", run_env: { WAIT: ws.path("waiting") } }];
  const file = ws.file("v.yml", JSON.stringify({ variants }));
  const { child, done } = ws.start(["compare", "--variants", file, "--json"], { cwd: repo.dir });
  await until("the benchmark", () => fs.existsSync(ws.path("waiting")));
  child.kill("SIGINT");
  const { code, stdout } = await done;
  assert.ok(code > 1);
  assert.equal(JSON.parse(stdout).variants[0].state, "cancelled");
  assert.equal(verdicts(JSON.parse(stdout).variants[0]).slow, "failed");
});

test("bad variants are refused with their cause, before anything is built", async (t) => {
  const { ws, repo, table } = project(t, { a: "1 ms" }, [printing("a")], { build: 'touch "$BUILT"' });
  const options = { env: { BUILT: ws.path("built") } };
  const first = { name: "a" };
  for (const [variants, cause] of [
    [[first], /at least two/],
    [[first, first], /variants.yml:1: two variants are named "a"/],
    [[first, { rev: "x" }], /needs a name/],
    [[first, { name: "b", enw: {} }], /did you mean "env"/],
    [[first, { name: "b", env: ["A=1"] }], /must be a map/],
    [[first, { name: "b", env: { "A=1": null } }], /not a variable's name/],
    [[first, { name: "b", patch: "gone.patch" }], /variants.yml:1: .*gone.patch/],
    [[first, { name: "c", env: { A: 1 } }, { name: "b", rev: "v9" }], /variant b: .*v9/],
    [Array.from({ length: 33 }, (_, i) => ({ name: `v${i}` })), /at most 32/],
  ]) {
    const { code, stderr } = await table(variants, [], options);
    assert.equal(code, 2, stderr);
    assert.match(stderr, cause);
  }
  for (const [words, cause] of [
    [["--variant", "x=gone.patch"], /neither a file nor a revision/],
    [["--variant", "x="], /names no patch/],
    [["master", "HEAD", "--variant", "x=master"], /take the place of HEAD/],
  ]) {
    const { code, stderr } = await repo.tare(["compare", ...words], options);
    assert.equal(code, 2, stderr);
    assert.match(stderr, cause);
  }
  assert.ok(!fs.existsSync(options.env.BUILT));
});
