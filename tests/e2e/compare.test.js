import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { byName, config, printing, verdicts } from "./support/bench.js";
import { Workspace } from "./support/workspace.js";

const QUICK = ["compare", "--pairs", "6", "--json"];

function project(t, files, benchmarks = Object.keys(files).map((name) => printing(name))) {
  const ws = new Workspace(t);
  return { ws, repo: ws.repo({ ...files, "tare.yml": config(benchmarks) }) };
}

test("the working tree is compared with master, and the repository is left as it was", async (t) => {
  const { repo } = project(t, { time: "100 ms", rate: "100 tps", same: "5 ms", unit: "2 ms" });
  repo.write({ time: "125 ms", rate: "110 tps", unit: "2000 us" });
  const state = () => repo.git("status", "--short") + repo.git("count-objects") + repo.git("branch");
  const before = state();
  const { code, json } = await repo.tare([...QUICK, "--seed", "7"]);
  assert.equal(code, 1);
  assert.equal(state(), before);
  assert.deepEqual([json.state, json.verdict, json.seed], ["done", "regression", 7]);
  assert.equal(json.base.commit, repo.first);
  const expected = { time: "regression", rate: "improvement", same: "unchanged", unit: "unchanged" };
  assert.deepEqual(verdicts(json), expected);
  const { base, head, change, compare, pairs, layouts, better } = byName(json).time;
  assert.deepEqual([base, head, change, compare, pairs, layouts], [100, 125, 25, 80, 6, 1]);
  assert.equal(better, "lower");
});

test("the repeat line of an uncommitted edit says so, in every form for people", async (t) => {
  const { ws, repo } = project(t, { a: "100 ms" });
  const files = ["run.txt", "run.md", "run.html"].map((name) => ws.path(name));
  const forms = async (...flags) => {
    const reports = files.flatMap((file) => ["--report", file]);
    const { stdout } = await repo.tare(["compare", "--pairs", "6", "--plain", ...reports, ...flags]);
    return [stdout, ...files.map((file) => fs.readFileSync(file, "utf8"))];
  };
  for (const text of await forms()) assert.doesNotMatch(text, /uncommitted/);
  repo.write({ a: "125 ms" });
  for (const text of [...(await forms()), ...(await forms("--variant", "mine=."))])
    assert.match(text, /epeat( it)?, with the same uncommitted edit:/);
});

test("every form of output has the verdict, and progress stays out of it", async (t) => {
  const { ws, repo } = project(t, { a: "100 ms" });
  repo.write({ a: "125 ms" });
  const forms = { "": /a +125 ms +100 ms +80/, "--markdown": /\| a \|/, "--csv": /^a,/m };
  for (const [flag, pattern] of Object.entries(forms)) {
    const args = ["compare", "--pairs", "6", "--report", ws.path("junit.xml")];
    const { code, stdout, stderr } = await repo.tare(flag ? [...args, flag] : args);
    assert.equal(code, 1);
    assert.match(stdout.replace(/\.0+/g, ""), pattern);
    assert.doesNotMatch(stdout, /checking out/);
    assert.ok(!(stdout + stderr).includes("\x1b"));
  }
  assert.match(fs.readFileSync(ws.path("junit.xml"), "utf8"), /<failure/);
});

test("pairs are fresh pinned processes, in a balanced order that the seed repeats", async (t) => {
  const { ws, repo } = project(t, {}, [
    { name: "a", run: 'echo $TARE_SIDE $$ $(nproc) ${#PWD} "$TARE_TOKEN" >>"$TRACE"' },
  ]);
  const orders = [];
  for (const [index, seed] of ["1", "1", "2"].entries()) {
    const env = { TRACE: ws.path(`trace${index}`), TARE_TOKEN: "secret" };
    await repo.tare(["compare", "--no-skip", "--pairs", "24", "--seed", seed], { env });
    const lines = fs.readFileSync(env.TRACE, "utf8").trim().split("\n").slice(2);
    const rows = lines.map((line) => line.trim().split(" "));
    assert.equal(new Set(rows.map((row) => row[1])).size, 48);
    assert.deepEqual([...new Set(rows.map((row) => row.slice(2).join()))], [`1,${rows[0][3]}`]);
    const firsts = rows.filter((_, i) => i % 2 === 0).map((row) => row[0]);
    assert.equal(firsts.filter((side) => side === "head").length, 12);
    orders.push(firsts.join());
  }
  assert.equal(orders[0], orders[1]);
  assert.notEqual(orders[0], orders[2]);
});

test("a change cannot loosen what judges it", async (t) => {
  const { repo } = project(t, { a: "100 ms" });
  const loose = { threshold: "50%", gate: false, better: "higher", run: "cat ./a" };
  repo.write({ a: "110 ms", "tare.yml": config([printing("a", loose)]) });
  const { code, json } = await repo.tare(QUICK);
  assert.equal(code, 1);
  assert.match(json.results[0].note, /definition differs/);
  assert.equal((await repo.tare([...QUICK, "--threshold", "20%"])).code, 0);
});

test("new, removed, ungated and inconclusive results pass, but not all under --strict", async (t) => {
  const ungated = printing("b", { gate: false });
  const { repo } = project(t, { a: "1 ms", b: "1 ms" }, [printing("a"), ungated]);
  repo.write({ b: "2 ms", c: "3 ms", "tare.yml": config([ungated, printing("c")]) });
  const { code, json } = await repo.tare(QUICK);
  assert.equal(code, 0);
  assert.deepEqual(verdicts(json), { a: "removed", b: "regression", c: "new" });
  assert.equal((await repo.tare([...QUICK, "--strict"])).code, 4);
  assert.equal((await repo.tare([...QUICK, "--filter", "a"])).code, 3);

  repo.git("checkout", ".");
  const single = ["compare", "--pairs", "1", "--json"];
  assert.equal((await repo.tare(single)).json.verdict, "inconclusive");
  assert.equal((await repo.tare([...single, "--strict"])).code, 4);
});

test("--patch, --both and --config measure a tree that knows nothing of Tare", async (t) => {
  const ws = new Workspace(t);
  const repo = ws.repo({ cost: "10 ms\n" });
  const patch = (name, files) => {
    repo.commit(files, name);
    return ws.file(name, `${repo.git("format-patch", "-1", "--stdout")}\n`);
  };
  const both = patch("both.patch", { bench: "#!/bin/sh\ncat cost\n" });
  const series = [patch("1.patch", { cost: "20 ms\n" }), patch("2.patch", { cost: "10 ms\n" })];
  const file = ws.file("outside.yml", config([{ name: "a", run: "./bench", format: "lines" }]));
  const args = ["compare", repo.first, "--pairs", "6", "--both", both, "--config", file];
  const first = await repo.tare([...args, "--patch", series[0], "--json"]);
  assert.deepEqual([first.code, first.json.results[0].compare], [1, 50]);
  const repeated = await repo.tare([...first.json.command.split(" ").slice(1), "--json"]);
  assert.equal(repeated.json.results[0].compare, 50);

  const whole = [...args, "--patch", series[0], "--patch", series[1]];
  const all = await repo.tare([...whole, "--json"]);
  assert.equal(all.code, 0);
  assert.deepEqual(all.json.notes.slice(0, 2), [
    'Applied to both sides: both.patch "both.patch"',
    'Applied to the head: 1.patch "1.patch"; 2.patch "2.patch"',
  ]);
  const each = await repo.tare([...whole, "--each"]);
  assert.equal(each.code, 1);
  assert.match(each.stdout, /regression[^]*improvement/);
});

test("sampling stops once it is clear, and a slow benchmark still gets min_pairs", async (t) => {
  const slow = printing("slow", { budget: "1ms", min_pairs: 8 });
  const { repo } = project(t, { easy: "1 ms", slow: "1 ms" }, [printing("easy", { budget: "1h" }), slow]);
  repo.write({ easy: "2 ms", slow: "2 ms" });
  assert.equal((await repo.tare(["compare", "--json", "--filter", "easy"])).json.results[0].pairs, 64);
  const [result] = (await repo.tare(["compare", "--json", "--filter", "slow"])).json.results;
  assert.deepEqual([result.pairs, result.verdict], [8, "regression"]);
  assert.match(result.note, /assumes/);
});

test("a hard benchmark gets the time that an easy one leaves", async (t) => {
  const noisy = 'n=$(($(cat n 2>/dev/null) + 1)); echo $n >n; echo $((100 + n % 5 * $(cat hard))) ms';
  const hard = printing("hard", { run: noisy, budget: "1ms" });
  const easy = printing("easy", { budget: "1h", exact: true });
  const { repo } = project(t, { easy: "1 ms", hard: "0" }, [easy, hard]);
  repo.write({ hard: "3" });
  const alone = await repo.tare(["compare", "--json", "--filter", "hard"]);
  assert.equal(alone.json.results[0].pairs, 6);
  const together = byName((await repo.tare(["compare", "--json"])).json);
  assert.equal(together.hard.verdict, "regression");
  assert.ok(together.hard.pairs > 6);
});

test("exact figures take two readings a side, which must agree", async (t) => {
  const exact = { exact: true, better: "lower" };
  const { repo } = project(t, { passes: "1 passes", zero: "0 B" }, [
    printing("passes", exact),
    printing("zero", exact),
    printing("moving", { ...exact, run: "echo $$ runs" }),
  ]);
  repo.write({ passes: "2 passes", zero: "8 B" });
  const { code, json } = await repo.tare(["compare", "--json"]);
  const { passes, zero, moving } = byName(json);
  assert.deepEqual([passes.verdict, passes.pairs, passes.low], ["regression", 2, 50]);
  assert.deepEqual([zero.verdict, zero.compare, zero.change], ["regression", null, null]);
  assert.match(moving.error, /declared exact, but on the old code/);
  assert.equal(code, 3);
});

test("a family is summarised by its geometric mean", async (t) => {
  const family = { name: "f/{n}", run: "cat f{n}", params: { n: [1, 2] }, format: "lines" };
  const { repo } = project(t, { f1: "1 tps", f2: "1 tps" }, [family]);
  repo.write({ f1: "4 tps" });
  const { json } = await repo.tare(QUICK);
  assert.deepEqual(json.groups, [{ name: "f/{n}", results: 2, compare: 200, low: 200, high: 200 }]);
});

test("a cached build whose files were damaged is built anew; what a benchmark writes is no damage", async (t) => {
  const ws = new Workspace(t);
  const build = `cp bench.in bench; echo built >>${ws.path("builds")}`;
  const benchmark = { name: "b", run: "date +%N >>notes; ./bench", format: "lines", exact: true };
  const repo = ws.repo({ "bench.in": "#!/bin/sh\necho 5 B\n", "tare.yml": config([benchmark], { build }) });
  const check = async () => {
    const { json } = await repo.tare(["check", "--json"]);
    return [json.results[0].head, fs.readFileSync(ws.path("builds"), "utf8").split("\n").length - 1];
  };
  assert.deepEqual([await check(), await check()], [[5, 1], [5, 1]]);
  const [key] = fs.readdirSync(ws.path("cache/builds"));
  const program = ws.path("cache/builds", key, "src/bench");
  const { atime, mtime } = fs.statSync(program);
  fs.truncateSync(program);
  fs.utimesSync(program, atime, mtime);
  assert.deepEqual(await check(), [5, 2]);
});

test("builds are cached by tree, command and toolchain, within a size limit", async (t) => {
  const ws = new Workspace(t);
  const build = `echo built >>${ws.path("builds")}`;
  const repo = ws.repo({ a: "1 ms", "tare.yml": config([printing("a")], { build }) });
  const builds = async (env) => {
    assert.equal((await repo.tare(QUICK, { env })).code, 0);
    return fs.readFileSync(ws.path("builds"), "utf8").split("\n").length - 1;
  };
  repo.write({ notes: "1" });
  assert.deepEqual([await builds(), await builds()], [2, 2]);
  repo.write({ notes: "2" });
  assert.equal(await builds(), 3);
  assert.equal(await builds({ CFLAGS: "-O1", TARE_CACHE_SIZE: "1KB" }), 5);
  assert.deepEqual(fs.readdirSync(ws.path("cache/builds")), []);
});

test("check shows what it read, and calibrate what the machine can see", async (t) => {
  const { repo } = project(t, { a: "Compiled 12 files\nfast 1.5 ms\n" });
  const checked = await repo.tare(["check"]);
  assert.equal(checked.code, 0);
  assert.match(checked.stdout, /a\/fast +1\.50? ms, lower is better/);
  assert.match(checked.stdout, /"files" were left out/);

  const run = 'n=$(($(cat n 2>/dev/null) + $$ % 7 + 1)); echo $n >n; echo $((n * n)) ms';
  repo.write({ "tare.yml": config([printing("a", { run, threshold: "0.01%" })]) });
  const calibrated = await repo.tare(["calibrate", "--pairs", "12"]);
  assert.equal(calibrated.code, 0);
  assert.match(calibrated.stdout, /smallest loss[^]*What would help:[^]*a: give it `budget: \d+s`/);
});
