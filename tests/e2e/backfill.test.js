import assert from "node:assert/strict";
import { test } from "node:test";
import { Branch } from "./support/history.js";
import { startServer } from "./support/server.js";
import { until, Workspace } from "./support/workspace.js";

test("tare backfill", async (t) => {
  const ws = new Workspace(t);
  const server = await startServer(ws, { runner: false });
  const backfill = ({ project }, ...args) => ws.tare(["backfill", ...args], { env: project.env });

  await t.test("goes from coarse to fine, behind a push, and narrows its alert", async () => {
    const costs = (n) => n !== 13 && { a: n < 6 ? 10 : 11 };
    const branch = await Branch.make(ws, server, "old", costs, "--bisect", "on");
    branch.pace = (n) => 1 + (n % 5) / 10;
    branch.grow(19);
    const waiting = backfill(branch, "--json");
    const next = async () => branch.answer(await until("a run", () => branch.take()));
    await next();
    await next();
    await branch.analysed();
    assert.deepEqual(await branch.outline(), [["open", 0, 15, "a"]]);
    await branch.push(1);
    await branch.work();

    const pairs = branch.jobs.map(({ pair }) => pair.join("-"));
    const coarse = ["15-19", "0-15", "19-20", "11-15", "7-11", "3-7", "0-3", "18-19"];
    assert.deepEqual([pairs.slice(0, 8), pairs.length], [coarse, 26]);
    const { code, json } = await waiting;
    assert.deepEqual([code, json.runs.done, json.runs.failed, json.open_alerts], [0, 23, 2, 1]);
    const [alert, ...others] = await branch.alerts();
    assert.deepEqual([alert.id, alert.range, alert.bisection, others], [1, [5, 6], null, []]);
    const { points } = await branch.get("history?name=a");
    assert.deepEqual(
      points.map(({ commit, level }) => [commit, (level / points[0].level).toFixed(4)]),
      branch.commits.flatMap((commit, n) => (costs(n) ? [[commit, (costs(n).a / 10).toFixed(4)]] : [])),
    );
    const again = await backfill(branch, "--last", "8", "--stride", "4", "--no-wait", "--json");
    assert.deepEqual([again.json.queued, again.json.joined], [1, 2]);
  });

  await t.test("plans, cancels, and says what it cannot do", async () => {
    const branch = await Branch.make(ws, server, "range", () => null);
    branch.grow(6);
    branch.repo.git("tag", "v1", branch.commits[1]);
    branch.repo.git("checkout", "-qb", "topic");
    branch.repo.commit({ b: "1\n" });
    const dry = await backfill(branch, "v1..master", "--dry-run");
    assert.match(dry.stdout, /^5 commits after .*\n +stride 4 +2 comparisons\n +stride 1 +5 /);
    assert.deepEqual(await branch.project.runs(), []);
    for (const [args, message] of [
      [["v1", "topic"], /topic is not among the first parents of master/],
      [["master", "v1"], /there are no commits after/],
      [["nothing"], /nothing/],
      [["v1", "--last", "3"], /not both/],
      [["--stride", "0"], /stride/],
    ]) {
      const { code, stderr } = await backfill(branch, ...args);
      assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
    }
    await backfill(branch, "v1", "--no-wait");
    assert.equal((await backfill(branch, "--cancel", "--json")).json.cancelled, 7);
    const hopeless = backfill(branch, "--last", "1");
    await branch.answer(await until("a run", () => branch.take()));
    assert.equal((await hopeless).code, 3);
  });
});
