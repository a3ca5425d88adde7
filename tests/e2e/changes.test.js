import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";
import { Workspace, binary } from "./support/workspace.js";

const values = Array.from({ length: 60 }, (_, i) => (i < 20 ? 100 : i < 40 ? 125 : 126) + (i % 2 ? 0.1 : -0.1));

test("changes", async (t) => {
  const space = new Workspace(t);
  const rows = values.map((value, i) => `c${i},${i === 3 ? "" : value}\r\n`).join("");
  const plain = space.file("plain.csv", `\ufeffcommit,value\r\n${rows}`);
  const timed = space.file("timed.csv", `commit,time (ms)\n${rows}`);
  const summary = ({ json }) => json.changes.map((each) => [each.index, Math.round(each.compare), each.verdict]);

  await t.test("counts gaps as rows, and judges only when it knows which way is better", async () => {
    const unknown = await space.tare(["changes", plain, "--json"]);
    assert.equal(unknown.code, 0);
    assert.deepEqual(summary(unknown), [[20, 125, null], [40, 101, null]]);
    const lower = await space.tare(["changes", plain, "--json", "--better", "lower", "--threshold", "2%"]);
    assert.deepEqual(summary(lower), [[20, 80, "regression"]]);
  });

  await t.test("prints a table with the commit and the unit", async () => {
    const { stdout } = await space.tare(["changes", timed, "--column", "time"]);
    assert.match(stdout, /^2 changes in 59 values.\n[^]*\n20 +c20 +99.99 ms +125 ms +\+25.0% worse\n/);
  });

  await t.test("points out a jump that is too new to be a level", async () => {
    const { stdout } = await space.tare(["changes", space.file("new.csv", `${"7\n".repeat(20)}9\n`)]);
    assert.match(stdout, /^No change in 21 values.\nFrom row 20 on/);
  });

  await t.test("reads bare numbers from standard input", () => {
    const input = values.join("\n");
    const printed = execFileSync("sh", ["-c", 'cat | "$0" changes - --json', binary], { input });
    assert.deepEqual(JSON.parse(printed).changes.map(({ index }) => index), [20, 40]);
  });

  await t.test("names what is wrong with its input", async () => {
    for (const [args, message] of [
      [[timed], /no column is titled "value"; name one with --column.*commit, time/],
      [[plain, "--better", "less"], /--better takes higher or lower/],
      [[space.path("none.csv")], /none.csv/],
    ]) {
      const { code, stderr } = await space.tare(["changes", ...args]);
      assert.equal(code, 2);
      assert.match(stderr, message);
    }
  });
});
