import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import test from "node:test";
import { Workspace } from "./support/workspace.js";

const QUICK = ["--pairs", "6", "--json"];
const PRINTED = ["--format", "lines", ...QUICK];

const names = (json) => [json.baseline, ...json.variants.map((run) => run.variant)];

test("commands are timed in this folder, with no repository", async (t) => {
  const ws = new Workspace(t);
  ws.file("here", "");
  const { code, json } = await ws.tare(["time", "cat here", "nap=sleep 0.02", ...QUICK]);
  assert.equal(code, 0);
  assert.deepEqual(names(json), ["cat here", "nap"]);
  const [{ results, head, command }] = json.variants;
  assert.deepEqual([results.length, results[0].unit, results[0].pairs, head.settings], [1, "ms", 6, "sleep 0.02"]);
  assert.ok(results[0].head > 0);
  assert.equal(command, "tare time 'cat here' 'nap=sleep 0.02' --pairs 6 --json");
});

test("a slower command fails only with a threshold, and a broken one always", async (t) => {
  const ws = new Workspace(t);
  const words = ["time", "echo 100 ms", "echo 110 ms", ...PRINTED];
  const { code, json } = await ws.tare(words);
  assert.deepEqual([code, json.variants[0].results[0].change], [0, 10]);
  assert.equal((await ws.tare([...words, "--threshold", "5%"])).code, 1);
  assert.equal((await ws.tare([...words, "--threshold", "15%"])).code, 0);
  const broken = await ws.tare(["time", "true", "echo why; exit 7", "true", ...QUICK]);
  assert.equal(broken.code, 3);
  assert.match(broken.stderr, /status 7[^]*why/);
  assert.deepEqual(names(broken.json), ["true", "echo why; exit 7", "true (3)"]);
});

test("--prepare runs before every run of its own command", async (t) => {
  const ws = new Workspace(t);
  const use = "cat figure && rm figure";
  const prepares = ["--prepare", "echo 10 ms >figure", "--prepare", "echo 20 ms >figure"];
  const { json } = await ws.tare(["time", `a=${use}`, `b=${use}`, ...prepares, ...PRINTED]);
  assert.equal(json.variants[0].results[0].compare, 50);
  const failed = await ws.tare(["time", "true", "true", "--prepare", "false", ...QUICK]);
  assert.equal(failed.code, 3);
  assert.match(failed.stderr, /--prepare command exited with status 1/);
});

test("parameters give the rows, or the columns of a single command", async (t) => {
  const ws = new Workspace(t);
  const scan = ["--param", "n=1..3:2,10", "--parameter-list", "m", "5"];
  const { json } = await ws.tare(["time", "a=echo {n}{m} ms", "b=echo 1{n} ms ${n}", ...scan, ...PRINTED]);
  assert.deepEqual(
    json.variants[0].results.map(({ name, params, base, head }) => [name, params.n, base, Math.round(head)]),
    [["n=1/m=5", "1", 15, 11], ["n=3/m=5", "3", 35, 13], ["n=10/m=5", "10", 105, 110]],
  );
  const range = ["--parameter-scan", "n", "0.1", "0.3", "--parameter-step-size", "0.1"];
  const single = await ws.tare(["time", "echo {n} ms", ...range, ...PRINTED]);
  assert.deepEqual(names(single.json), ["n=0.1", "n=0.2", "n=0.3"]);
  assert.deepEqual(names((await ws.tare(["time", "true", ...QUICK])).json), ["true", "again"]);
});

test("a variable before a command is not taken for its name", async (t) => {
  const ws = new Workspace(t);
  ws.file("show", "#!/bin/sh\necho ${N:-1} ms\n");
  const { json } = await ws.tare(["time", "OLD=./show", "N=4 ./show", "NEW=echo 2 ms", ...PRINTED]);
  assert.deepEqual(names(json), ["OLD", "N=4 ./show", "NEW"]);
  assert.deepEqual(json.variants.map((run) => run.results[0].head), [4, 2]);
});

test("commands that share a file do not take turns with it", async (t) => {
  const ws = new Workspace(t);
  const { json } = await ws.tare(["time", "echo 1 >file", "cat file", "--slices", "1ms", ...QUICK]);
  assert.equal(json.variants[0].results[0].sliced, false);
  assert.match(json.variants[0].results[0].note, /both sides use .*file/);
});

test("commands may use every CPU, and all get a shell if one needs it", async (t) => {
  const ws = new Workspace(t);
  ws.file("cpus", '#!/bin/sh\necho $(nproc) ms\necho "$1 $(cat /proc/$PPID/comm)" >>parents\n');
  const { json } = await ws.tare(["time", "./cpus a", "./cpus b 2>&1", ...PRINTED]);
  assert.equal(json.variants[0].results[0].base, os.availableParallelism());
  const parents = fs.readFileSync(ws.path("parents"), "utf8").trim().split("\n");
  assert.equal(new Set(parents.map((line) => line.slice(2))).size, 1);
});

test("long commands with one thread keep to one CPU, and a second thread anywhere frees them", async (t) => {
  const ws = new Workspace(t);
  ws.file("one", '#!/usr/bin/perl\nselect undef, undef, undef, 0.06;\nopen STDOUT, ">seen";\nexec "grep", "Cpus_allowed_list", "/proc/self/status";\n');
  const seen = async (other) => {
    await ws.tare(["time", "./one", other, "--pairs", "1", "--slices", "off"]);
    return fs.readFileSync(ws.path("seen"), "utf8");
  };
  const [all] = fs.readFileSync("/proc/self/status", "utf8").match(/Cpus_allowed_list.*\n/);
  assert.match(await seen("sleep 0.06"), /:\s+\d+\n/);
  assert.equal(await seen("sleep 0.06 | sleep 0.06"), all);
});

test("the processes of a pair get the same addresses, and each pair other ones", async (t) => {
  if (spawnSync("sh", ["-c", "ulimit -s 700000 && setarch -R true"]).status) return t.skip("not allowed here");
  const ws = new Workspace(t);
  const script = 'select undef, undef, undef, 0.06; open M, "/proc/self/maps"; open O, ">>seen"; print O +(grep /libc/, <M>)[0];';
  ws.file("where", `#!/usr/bin/perl\n${script}\n`);
  await ws.tare(["time", "./where", "./where", "--pairs", "4", "--seed", "1"]);
  const seen = fs.readFileSync(ws.path("seen"), "utf8").trim().split("\n").slice(2);
  for (let i = 0; i < 8; i += 2) assert.equal(seen[i], seen[i + 1]);
  assert.equal(new Set(seen).size, 4);
});

test("bad words are refused with their cause", async (t) => {
  const ws = new Workspace(t);
  for (const [words, cause] of [
    [[], /too few arguments/],
    [["a=true", "a=false"], /two variants are named "a"/],
    [["a=", "true"], /has no command/],
    [["CC=cat true", "true"], /is CC a name or a variable/],
    [["true", "false", "--param", "n=1,2"], /no command has \{n\}/],
    [["echo {n}", "--param", "n=1,1"], /"1" twice/],
    [["echo {n}", "--param", "n=5..1"], /from 5 to 1/],
    [["echo {n}", "true", "--param", "n=1..1000000000"], /limit of 1000/],
    [["echo {n}", "--param", "n=1..40"], /at most 32/],
    [["echo {n}", "--parameter-scan", "n", "1"], /needs NAME MIN MAX/],
    [["a", "b", "c", "--prepare", "x", "--prepare", "y"], /once for each of the 3/],
    [["a", "b", "--format", "gogle"], /google/],
  ]) {
    const { code, stderr } = await ws.tare(["time", ...words]);
    assert.equal(code, 2, stderr);
    assert.match(stderr, cause);
  }
});
