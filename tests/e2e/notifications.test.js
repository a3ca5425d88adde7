// The generic and the Slack-style webhook.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { same, slower, startScene } from "./support/forges/scene.js";
import { Slack } from "./support/forges/slack.js";
import { StandIn } from "./support/forges/stand-in.js";
import { pushEvent, send } from "./support/payloads.js";
import { madeResult, madeRun, startServer } from "./support/server.js";
import { until, Workspace } from "./support/workspace.js";

test("notifications", async (t) => {
  const server = await startServer(new Workspace(t), { runner: false });
  const scene = await startScene(t, server, "github", "--status", "no", "--comment", "never");
  const [hook, slack] = [await new StandIn().start(t), await new Slack().start(t)];
  await scene.setSecret("notify-url", `${hook.url}/in`);
  await scene.setSecret("notify-secret", "our-key");
  const push = (before, after) =>
    send(scene.project, pushEvent("github", { branch: "master", before, after }));
  const land = async (run, message) => {
    await push(scene.repo.git("rev-parse", "master"), scene.commit("master", null, message));
    return scene.finish(run);
  };
  const regressions = () => hook.calls.filter(({ body }) => body.event === "regression");

  await t.test("only a regression on the default branch is told, once, and signed", async () => {
    await land(same());
    await scene.open();
    await scene.finish(slower());
    const id = await land(slower(), "Slow down");
    await scene.act(id, "again");
    await scene.finish(slower());
    await scene.drained();
    assert.equal(hook.calls.length, 1);
    assert.deepEqual(scene.forge.calls, []);
    const [{ headers, text, body }] = hook.calls;
    const signature = createHmac("sha256", "our-key").update(text).digest("hex");
    assert.equal(headers["x-tare-signature-256"], `sha256=${signature}`);
    assert.deepEqual([headers["x-tare-event"], headers["x-tare-delivery"]], [body.event, body.id]);
    assert.deepEqual(
      [body.event, body.run, body.url, body.branch, body.head.subject],
      ["regression", id, `${server.url}/runs/${id}`, "master", "Slow down"],
    );
    assert.deepEqual(body.results, [
      { name: "fifo", unit: "tps", change: -10, compare: 90, low: 89.5, high: 90.5 },
    ]);
  });

  await t.test("a request's regression is told when its commit lands as it is", async () => {
    const before = scene.repo.git("rev-parse", "master");
    const { head } = await scene.open();
    await scene.finish(slower());
    scene.repo.git("merge", "-q", "--ff-only", head);
    await push(before, head);
    await scene.drained();
    assert.equal(regressions().at(-1).body.head.commit, head);
  });

  await t.test("what was refused is sent again, and what may have arrived is not", async () => {
    hook.calls = [];
    const mend = hook.fail(/./, { status: 503, body: "" }, Infinity);
    hook.fail(/./, "lose");
    await land(slower());
    await scene.channel("webhook", "unreachable");
    mend();
    assert.match((await scene.channel("webhook", "failing")).error, /may have arrived/);
    await scene.drained();
    assert.equal((await scene.channel("webhook", "failing")).dropped, 1);
    const arrived = () => regressions().filter(({ status }) => status === 200);
    assert.equal(arrived().length, 1);
    await scene.retry();
    await scene.drained();
    assert.equal(arrived().length, 2);
    assert.equal(new Set(regressions().map(({ text }) => text)).size, 1);
  });

  await t.test(
    "Slack gets text that fits and mentions nobody; its address stays secret",
    async () => {
      await scene.setSecret("slack-url", `${slack.url}/services/revoked-secret`);
      const loss = (_, i) => madeResult(`<!channel> ${"&".repeat(200)}${i}`, 90, "regression");
      await land(madeRun(Array.from({ length: 30 }, loss)), "Ask <@U1> and @here");
      assert.match((await scene.channel("slack", "unauthorized")).error, /404: no_service/);
      const shown = JSON.stringify(await scene.outbox()) + server.process.output.stderr;
      assert.doesNotMatch(shown, /revoked-secret/);
      await scene.setSecret("slack-url", slack.url + slack.path);
      const { text, blocks } = await until("the message", () => slack.messages[0]);
      assert.equal(blocks[0].text.type, "plain_text");
      assert.match(text, /&lt;!channel&gt;.*\nand \d+ more\n<http:\S+\/runs\/\d+\|Open in Tare>$/s);
      assert.doesNotMatch(text, /<[!@]|@here/);
    },
  );
});
