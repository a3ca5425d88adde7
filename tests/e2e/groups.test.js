import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { byName, config, printing, verdicts } from "./support/bench.js";
import { sql } from "./support/database.js";
import { startProject } from "./support/server.js";
import { Workspace } from "./support/workspace.js";

const NAME = "geomean(f*)";
const groups = { "f*": { threshold: "1%" } };
const suite = (names, settings = { groups }, each = () => ({})) =>
  config(
    names.map((name) => printing(name, each(name))),
    settings,
  );

function project(t, base, head) {
  const repo = new Workspace(t).repo(base);
  repo.write(head);
  return repo;
}

const compare = (repo, ...flags) => repo.tare(["compare", "--pairs", "8", "--json", ...flags]);

test("a loss under each member's threshold fails the group, whatever their units", async (t) => {
  const yml = suite(["f1", "f2", "other"], { groups }, () => ({ also: ["memory"], results: { memory: { gate: false } } }));
  const base = { "tare.yml": yml, f1: "1000 ms", f2: "1015 tps", other: "1 s" };
  // The change drops the group, but the base's file judges.
  const repo = project(t, base, { f1: "1015 ms", f2: "1000 tps", "tare.yml": yml.replace('"groups"', '"x-groups"') });
  const { code, json, stdout } = await compare(repo, "--samples");
  const { [NAME]: group, f1, f2 } = byName(json);
  assert.deepEqual([code, f1.verdict, f2.verdict, group.verdict], [1, "unchanged", "unchanged", "regression"]);
  assert.deepEqual([group.change, group.unit, group.group], [1.5, "index", { members: ["f1", "f2"], identical: 0 }]);

  const saved = path.join(repo.dir, "run.json");
  fs.writeFileSync(saved, stdout);
  const again = (threshold) => repo.tare(["report", saved, "--threshold", threshold, "--json"]);
  assert.equal(verdicts((await again("1.6%")).json)[NAME], "unchanged");
  assert.equal(verdicts((await again("1.4%")).json)[NAME], "regression");

  assert.equal(verdicts((await compare(repo, "--filter", NAME)).json)[NAME], "regression");
  assert.deepEqual(Object.keys(verdicts((await compare(repo, "--filter", "f1")).json)), ["f1", "f1/memory"]);
});

test("each figure of a skipped benchmark counts as no change", async (t) => {
  const yml = suite(["f1", "f2"], { groups }, (name) => ({ inputs: [name] }));
  const repo = project(t, { "tare.yml": yml, f1: "1 ms", f2: "a 1 ms\nb 1 ms\nc 1 ms\n" }, { f1: "16 ms" });
  const { [NAME]: group, f2 } = byName((await compare(repo)).json);
  assert.deepEqual([f2.verdict, group.compare, group.group.identical], ["identical", 50, 3]);
  assert.match((await repo.tare(["compare", "--pairs", "8"])).stdout, /geomean\(f\*\).* 50(\.0+)?% +100(\.0+)?% slower/);
});

test("a member that fails, is new or is gone never lets the group pass in silence", async (t) => {
  const base = { "tare.yml": suite(["f1", "f2"]), f1: "1 ms", f2: "1 ms", f3: "1 ms" };
  const cases = [
    [{ f2: "nothing" }, "failed", /could not be measured: f2/],
    [{ "tare.yml": suite(["f1"]) }, "inconclusive", /removed: f2/],
    [{ "tare.yml": suite(["f1", "f2", "f3"]) }, "unchanged", /new: f3/],
    [{ f2: "0 ms" }, "inconclusive", /f2, which is zero on one side/],
  ];
  for (const [head, verdict, remark] of cases) {
    const group = byName((await compare(project(t, base, head))).json)[NAME];
    assert.equal(group.verdict, verdict);
    assert.match(group.error ?? group.note, remark);
  }
});

test("a glob that matches nothing is an error, which a change can mend", async (t) => {
  const typo = suite(["f1"], { groups: { "g*": null } });
  const repo = project(t, { "tare.yml": typo, f1: "1 ms" }, { f1: "1.0 ms" });
  const { code, json } = await compare(repo);
  assert.equal(code, 2);
  assert.match(byName(json)["geomean(g*)"].error, /matches no result/);
  repo.write({ "tare.yml": suite(["f1"]) });
  assert.match((await repo.tare(["check"])).stdout, /geomean\(f\*\) +the mean of 1, with a threshold of 1%/);
  const mended = await compare(repo);
  assert.equal(mended.code, 0);
  assert.deepEqual(verdicts(mended.json), { f1: "unchanged", "geomean(g*)": "removed", [NAME]: "unchanged" });
});

test("a server keeps a group, judges it again, accepts it and follows it past skipped members", async (t) => {
  const yml = suite(["f1", "f2"], { groups }, (name) => ({ inputs: [name] }));
  const { repo, server, project } = await startProject(new Workspace(t), { "tare.yml": yml, f1: "1 s", f2: "4 s" });
  const land = async (before, files) => {
    const after = repo.commit(files);
    await project.push("master", before, after);
    await server.finish(await server.lease(project.token), (await compare(repo, before, after, "--samples")).json);
    return after;
  };
  const gate = async (...args) => (await repo.tare(["gate", ...args], { env: project.env })).code;
  const first = await land(repo.first, { f1: "1.015 s", f2: "4.06 s" });
  assert.deepEqual([await gate(first), await gate(first, "--max-drop", "1.8%")], [1, 0]);
  await repo.tare(["accept", "1", "--reason", "Safer"], { env: project.env });
  assert.equal(await gate(first), 0);
  await land(first, { f1: "1.0353 s" });
  const query = `SELECT round(exp(ratio), 3) FROM links JOIN series s ON s.id = series_id WHERE name = '${NAME}'`;
  assert.equal(sql(`${server.data}/tare.db`, `${query} ORDER BY run_id`), "1.015\n1.01");
});
