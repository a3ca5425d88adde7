import assert from "node:assert/strict";
import test from "node:test";
import { byName, config, printing, verdicts } from "./support/bench.js";
import { Workspace } from "./support/workspace.js";

/** 200 repetitions, of which the last four have the value `slow`. */
const repetitions = (usual, slow, unit) => `${usual} ${unit}\n`.repeat(196) + `${slow} ${unit}\n`.repeat(4);

async function compare(t, base, head, ...flags) {
  const repo = new Workspace(t).repo(base);
  repo.write(head);
  return repo.tare(["compare", "--pairs", "8", "--json", ...flags]);
}

test("a tenfold p99 fails the gate although the median holds, for a time and for a rate", async (t) => {
  const yml = config([printing("time"), printing("rate")], { defaults: { percentiles: [50, 99] } });
  const base = { "tare.yml": yml, time: repetitions(1, 2, "ms"), rate: repetitions(100, 50, "tps") };
  const head = { time: repetitions(1, 20, "ms"), rate: repetitions(100, 5, "tps") };
  const { code, json } = await compare(t, base, head, "--slices", "1ms");
  const failing = json.results.filter(({ verdict }) => verdict !== "unchanged");
  const figures = failing.map(({ name, base, head }) => [name, base, Math.round(head)]);
  assert.deepEqual([code, json.results.length], [1, 6]);
  assert.deepEqual(figures, [
    ["time/p99", 2, 20],
    ["rate/p99", 50, 5],
  ]);
  assert.equal(failing[0].sliced, false);
  assert.match(failing[0].note, /slicing was set aside: .* percentiles/);
});

test("a change cannot drop the key to pass, and one that adds it is compared at once", async (t) => {
  const [plain, asking] = [{}, { percentiles: [99] }].map((keys) => config([printing("b", keys)]));
  const [fast, slow] = [repetitions(1, 2, "ms"), repetitions(1, 20, "ms")];
  for (const [before, after] of [
    [asking, plain],
    [plain, asking],
  ]) {
    const { json } = await compare(t, { "tare.yml": before, b: fast }, { "tare.yml": after, b: slow });
    assert.deepEqual(verdicts(json), { b: "unchanged", "b/p99": "regression" });
  }
  const { json } = await compare(t, { "tare.yml": plain, b: "1 ms\n" }, { "tare.yml": asking, b: slow });
  assert.equal(verdicts(json)["b/p99"], "new");
});

test("rules and filters reach a percentile, and too few repetitions fail it", async (t) => {
  const results = { get: { threshold: "7%" }, "*/p99": { gate: false }, setup: { percentiles: [] } };
  const yml = config([printing("b", { percentiles: [90, 99], results })]);
  const lines = (count) => "get 1 ms\n".repeat(count) + "setup 5 ms\n".repeat(3) + "total 9 s\n";
  const files = [{ "tare.yml": yml, b: lines(100) }, { b: lines(99) }];
  const { code, json } = await compare(t, ...files);
  const { "b/get/p90": p90, "b/get/p99": p99 } = byName(json);
  assert.deepEqual([code, json.results.length, p90.threshold, p90.gate, p99.gate], [3, 5, 7, true, false]);
  assert.match(p99.error, /\(head\): p99 takes at least 100 repetitions in one process, and the output has 99/);
  assert.deepEqual(verdicts((await compare(t, ...files, "--filter", "b/*/p90")).json), { "b/get/p90": "unchanged" });
});
