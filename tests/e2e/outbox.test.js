// Messages arrive once, whatever the network, the forge or the server does.
import assert from "node:assert/strict";
import { test } from "node:test";
import { same, slower, startScene } from "./support/forges/scene.js";
import { StandIn } from "./support/forges/stand-in.js";
import { FORGES, pushEvent, send } from "./support/payloads.js";
import { startServer } from "./support/server.js";
import { until, Workspace } from "./support/workspace.js";

const STATUS = /^POST .*\/statuses\//;
const COMMENT = /^POST .*\/(comments|notes)$/;
const ANY = /./;

async function loseReplies(t, server, kind) {
  const scene = await startScene(t, server, kind);
  const { forge } = scene;
  const elsewhere = await new StandIn().start(t);
  const request = await scene.open();
  await scene.drained();
  const imitate = () => forge.addComment(1, `<!-- tare: ${scene.name} -->\nAll is well`);
  const imitations = Array.from({ length: 120 }, imitate);
  forge.fail(STATUS, "lose");
  forge.fail(COMMENT, "lose");
  forge.linkOrigin = elsewhere.url;
  await scene.finish(slower());
  await until("the comment", async () => (await scene.retry(), forge.ours(1).length));
  imitations.push(...Array.from({ length: 120 }, imitate));
  await scene.drained({ hurry: true });
  assert.equal(scene.states(request.head).length, 2);
  assert.match(await scene.comment(request), /Regression/);

  await scene.push(request);
  await scene.finish(same());
  assert.match(await scene.comment(request), /### No regression/);
  assert.ok(imitations.every(({ body }) => body.endsWith("All is well")));
  assert.deepEqual(elsewhere.calls, []);

  forge.comments = [];
  await scene.push(request);
  await scene.finish(slower());
  assert.match(await scene.comment(request), /Regression/);
}

test("the outbox", async (t) => {
  const server = await startServer(new Workspace(t), { runner: false });

  for (const kind of FORGES) {
    await t.test(`${kind}: lost replies, imitations and deletion leave one comment`, (t) =>
      loseReplies(t, server, kind),
    );
  }

  await t.test("a kill after posting repeats nothing, and loses nothing", async (t) => {
    const [posted, down] = [
      await startScene(t, server, "github"),
      await startScene(t, server, "gitea"),
    ];
    await down.forge.stop();
    const waiting = await down.open();
    await down.finish(slower());
    assert.match((await down.channel("forge", "unreachable")).error, /^Gitea does not answer/);
    const request = await posted.open();
    posted.forge.fail(COMMENT, "hang");
    await posted.finish(slower());
    await until("the comment", () => posted.forge.comments.length);
    await server.stop("SIGKILL");
    await down.forge.start();
    await server.start();
    await Promise.all([posted, down].map((scene) => scene.drained({ hurry: true })));
    assert.match(await posted.comment(request), /Regression/);
    assert.match(await down.comment(waiting), /Regression/);
    assert.deepEqual(down.states(waiting.head), ["failure"]);
  });

  await t.test("a forge that hangs holds up no run and no other forge", async (t) => {
    const [stuck, sound] = [
      await startScene(t, server, "github"),
      await startScene(t, server, "github"),
    ];
    stuck.forge.fail(ANY, "hang");
    await stuck.open();
    await until("the call", () => stuck.forge.calls.length);
    await stuck.finish(slower());
    const { head } = await sound.open();
    await sound.finish(same());
    assert.equal((await sound.status(head)).state, "success");
    assert.equal(stuck.forge.calls.length, 1);
    assert.equal((await stuck.outbox()).channels[0].state, "ok");
  });

  await t.test("a bad token shows until it is replaced", async (t) => {
    const scene = await startScene(t, server, "gitlab");
    const revoked = scene.forge.token;
    scene.forge.token = "the-new-secret";
    const { head } = await scene.open();
    const { error } = await scene.channel("forge", "unauthorized");
    assert.match(error, /^GitLab refused the token \(401: .*--forge-token-file/);
    const labels = `project="${scene.name}",channel="forge"`;
    const { text } = await server.get("/metrics");
    assert.ok(text.includes(`tare_outbox_state{${labels},state="unauthorized"} 1\n`));
    const echo = { status: 401, body: { message: `no such token: ${revoked}` } };
    const mend = scene.forge.fail(ANY, echo, Infinity);
    await scene.retry();
    await until("the echo", async () => /\(401\)/.test((await scene.outbox()).channels[0].error));
    assert.ok(!server.process.output.stderr.includes(revoked));
    mend();
    await scene.setSecret("forge-token", scene.forge.token);
    assert.equal((await scene.status(head)).state, "pending");
    assert.equal((await scene.channel("forge", "ok")).error, null);
  });

  await t.test("a message that is refused holds up no other", async (t) => {
    const scene = await startScene(t, server, "github");
    const mend = scene.forge.fail(COMMENT, { status: 422, body: { message: "No" } }, Infinity);
    const request = await scene.open();
    await scene.finish(slower());
    assert.match((await scene.channel("forge", "failing")).error, /refused a message \(422: No\)/);
    const other = await scene.open();
    await until("the other status", () => scene.states(other.head).length);
    const [{ kind, request: number }] = (await scene.outbox()).stuck;
    assert.deepEqual([kind, number], ["comment", request.number]);
    mend();
    await scene.drained({ hurry: true });
    assert.match(await scene.comment(request), /Regression/);
    assert.deepEqual((await scene.outbox()).stuck, []);
  });

  await t.test("a request does not wait behind a long push", async (t) => {
    const scene = await startScene(t, server, "gitea");
    const mend = scene.forge.fail(ANY, { status: 503, body: "" }, Infinity);
    const after = Array.from({ length: 5 }, () => scene.commit("master")).at(-1);
    await send(
      scene.project,
      pushEvent("gitea", { branch: "master", before: scene.repo.first, after }),
    );
    const { head } = await scene.open();
    const tried = scene.forge.calls.length;
    mend();
    await scene.drained({ hurry: true });
    const order = scene.forge.statuses.map(({ sha }) => sha);
    assert.equal(order.length, 6);
    assert.ok(order.indexOf(head) <= tried + 1);
  });

  await t.test("a redirect is followed within the forge only", async (t) => {
    const scene = await startScene(t, server, "gitea");
    const elsewhere = await new StandIn().start(t);
    const away = { status: 307, headers: { Location: `${elsewhere.url}/x` } };
    const mend = scene.forge.fail(STATUS, away, Infinity);
    scene.forge.rename("owner/renamed");
    const { head } = await scene.open();
    assert.match((await scene.channel("forge", "failing")).error, /redirect \(307\)/);
    mend();
    await scene.drained({ hurry: true });
    assert.equal((await scene.status(head)).state, "pending");
    assert.deepEqual(elsewhere.calls, []);
  });
});

// These wait for real seconds, so they wait together. Each checks only that no call came early.
test("waiting", { concurrency: true }, async (t) => {
  const server = await startServer(new Workspace(t), { runner: false });
  const gaps = ({ calls }) => calls.slice(1).map((call, i) => call.atMs - calls[i].atMs);
  const waits = (name, kind, check) =>
    t.test(name, async (t) => {
      const scene = await startScene(t, server, kind);
      await check(scene, scene.forge);
    });
  await Promise.all([
    waits("failures double the wait", "gitea", async (scene, forge) => {
      forge.fail(ANY, { status: 502, body: "<html>" }, 2);
      await scene.status((await scene.open()).head);
      assert.ok(gaps(forge)[0] >= 990 && gaps(forge)[1] >= 1990, String(gaps(forge)));
    }),
    waits("Retry-After is obeyed, even when hurried", "gitlab", async (scene, forge) => {
      forge.fail(ANY, { status: 429, body: "Retry later", headers: { "Retry-After": "2" } });
      const { head } = await scene.open();
      await scene.drained({ hurry: true });
      assert.deepEqual(scene.states(head), ["pending"]);
      assert.ok(gaps(forge)[0] >= 1990, String(gaps(forge)));
    }),
    waits(
      "a limit with no time takes a minute, for all who share the token",
      "github",
      async (scene, forge) => {
        forge.fail(ANY, { status: 403, body: { message: "You exceeded a secondary rate limit" } });
        await scene.open();
        const { retry_ms } = await scene.channel("forge", "limited");
        assert.ok(retry_ms >= forge.calls[0].atMs + 60_000);
        const sibling = await startScene(t, server, forge);
        await sibling.open();
        assert.equal((await sibling.channel("forge", "limited")).retry_ms, retry_ms);
        assert.equal(forge.calls.length, 1);
      },
    ),
    waits("no call is made when none is left", "github", async (scene, forge) => {
      forge.allowance = { remaining: 1, resetS: Math.ceil(Date.now() / 1000) + 2 };
      const request = await scene.open();
      await scene.finish(slower());
      await scene.comment(request);
      assert.deepEqual(
        forge.calls.filter(({ status }) => status >= 400),
        [],
      );
    }),
    waits("writes to GitHub are a second apart", "github", async (scene, forge) => {
      await scene.project.set("--unset", "forge-pace");
      const request = await scene.open();
      await scene.finish(slower());
      await scene.comment(request);
      const writes = gaps({ calls: forge.seen(/^POST/) });
      assert.ok(writes.length && writes.every((gap) => gap >= 990), String(writes));
    }),
  ]);
});
