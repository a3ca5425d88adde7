import assert from "node:assert/strict";
import { test } from "node:test";
import { FORGES, post, pushEvent, requestEvent, requestRef, send } from "./support/payloads.js";
import { NO_COMMIT, startServer } from "./support/server.js";
import { Workspace } from "./support/workspace.js";

/** A project, and commits that can be put anywhere without a checkout. */
async function scene(server, name, forge, ...flags) {
  const repo = server.ws.repo({ a: "1\n" }, name);
  const project = await server.addProject(name, repo, ...flags);
  let count = 0;
  const commit = (ref, ...parents) => {
    const options = [...parents.flatMap((parent) => ["-p", parent]), "-m", `Commit ${++count}`];
    const hash = repo.git("commit-tree", ...options, "master^{tree}");
    repo.git("update-ref", ref.startsWith("refs/") ? ref : `refs/heads/${ref}`, hash);
    return hash;
  };
  const request = (fields, options) => send(project, requestEvent(forge, fields), options);
  const push = (branch, before, after) => send(project, pushEvent(forge, { branch, before, after }));
  const runs = async () =>
    (await project.runs()).map((run) => [run.base.commit, run.head.commit, run.state]);
  return { repo, root: repo.first, project, commit, request, push, runs };
}

test("pull and merge requests", async (t) => {
  const server = await startServer(new Workspace(t), { runner: false });
  const tests = [];
  const check = (title, body, forge = "github", ...flags) => {
    const name = `p${tests.length}`;
    tests.push(t.test(title, async () => body(await scene(server, name, forge, ...flags))));
  };

  for (const forge of FORGES) {
    check(
      `${forge}: a fork's request is held, follows its head and ends when closed`,
      async ({ root, project, commit, request, runs }) => {
        commit("master", root);
        const fields = { number: 5, fork: "eve/repo", source: "master", title: "Be <b>quick</b>" };
        const one = commit(requestRef(forge, 5), root);
        await request({ ...fields, head: one });
        const [run] = await project.runs();
        assert.deepEqual(
          [run.origin, run.untrusted, run.held, run.branch, run.head.subject, run.base.subject],
          ["pull", true, true, null, "Commit 2", "Start"],
        );
        assert.deepEqual([run.request.number, run.request.title], [5, "Be <b>quick</b>"]);
        assert.match(run.request.url, /^https:\/\/forge\.invalid\/.*\/5$/);
        const two = commit(requestRef(forge, 5), one);
        await request({ ...fields, action: "synchronize", head: two });
        await request({ ...fields, action: "closed", head: two });
        await request({ ...fields, action: "reopened", head: two, fork: "deleted" });
        assert.deepEqual(await runs(), [
          [root, one, "cancelled"],
          [root, two, "cancelled"],
          [root, two, "queued"],
        ]);
        const [moved, closed, reopened] = await project.runs();
        assert.match(moved.cancelled.reason, new RegExp(`moved on to ${two.slice(0, 12)}`));
        assert.match(closed.cancelled.reason, /request 5 was closed/);
        assert.equal(reopened.held, true);
      },
      forge,
    );
  }

  check("a branch's push and its request share one trusted run", async (s) => {
    const { root, project, commit, request, push, runs } = s;
    const release = commit("release", root);
    const one = commit("topic", release);
    await request({ head: one, target: "release" });
    await push("topic", NO_COMMIT, one);
    const two = commit("topic", one);
    await push("topic", one, two);
    const three = commit("topic", two);
    await request({ action: "synchronize", head: three, target: "release" });
    await push("topic", two, three);
    await push("topic", three, commit("refs/attic", release));
    assert.deepEqual(await runs(), [
      [release, one, "cancelled"],
      [release, two, "cancelled"],
      [release, three, "queued"],
    ]);
    const run = (await project.runs())[2];
    assert.deepEqual([run.untrusted, run.held, run.branch], [false, false, "topic"]);
  });

  check("the base follows a new target and a merge of the target", async (s) => {
    const { root, commit, request, runs } = s;
    const release = commit("release", root);
    const head = commit("topic", release);
    await request({ head });
    await request({ action: "edited", head, target: "release" });
    const later = commit("release", release);
    await request({ action: "edited", head, target: "release", title: "Another title" });
    const merge = commit("topic", head, later);
    await request({ action: "synchronize", head: merge, target: "release" });
    assert.deepEqual(await runs(), [
      [root, head, "cancelled"],
      [release, head, "cancelled"],
      [later, merge, "queued"],
    ]);
  });

  check("old and repeated deliveries change nothing, but a head may come back", async (s) => {
    const { root, repo, project, commit, runs } = s;
    const one = commit("topic", root);
    const two = commit("topic", one);
    const opened = requestEvent("github", { head: one });
    await send(project, requestEvent("github", { action: "synchronize", head: two }));
    await send(project, opened, { id: "first" });
    assert.equal((await send(project, opened, { id: "first" })).json.status, "repeated");
    assert.deepEqual(await runs(), [[root, two, "queued"]]);
    for (const head of [one, two]) {
      repo.git("update-ref", "refs/heads/topic", head);
      await send(project, requestEvent("github", { action: "synchronize", head }));
    }
    assert.deepEqual(await runs(), [
      [root, two, "cancelled"],
      [root, one, "cancelled"],
      [root, two, "queued"],
    ]);
  });

  check("a run that another request or the default branch needs is not cancelled", async (s) => {
    const { root, repo, commit, request, push, runs } = s;
    const head = commit("topic", root);
    await request({ number: 1, head });
    await request({ number: 2, head, fork: "eve/repo" });
    await request({ number: 1, head, action: "closed" });
    repo.git("update-ref", "refs/heads/master", head);
    await request({ number: 2, head, fork: "eve/repo", action: "merged" });
    const other = commit("other", head);
    await push("other", NO_COMMIT, other);
    await request({ number: 3, head: other, source: "other", fork: "eve/repo" });
    await request({ number: 3, head: other, source: "other", fork: "eve/repo", action: "closed" });
    assert.deepEqual(await runs(), [
      [root, head, "queued"],
      [head, other, "queued"],
    ]);
  });

  check(
    "with --drafts skip, a draft is measured once it is ready",
    async ({ root, commit, request, push, runs }) => {
      const head = commit("topic", root);
      await request({ head, draft: true });
      await push("topic", NO_COMMIT, head);
      assert.deepEqual(await runs(), []);
      await request({ head, action: "edited" });
      assert.deepEqual(await runs(), [[root, head, "queued"]]);
      await request({ head, action: "edited", draft: true });
      assert.deepEqual(await runs(), [[root, head, "cancelled"]]);
    },
    ...["gitlab", "--drafts", "skip"],
  );

  check(
    "an AGit request, and any head that is on no branch, is untrusted",
    async ({ root, project, commit, request }) => {
      await request({ number: 1, head: commit(requestRef("gitea", 1), root), agit: true });
      await request({ number: 2, head: commit(requestRef("gitea", 2), root), draft: true });
      const held = (await project.runs()).map((run) => run.untrusted && run.held);
      assert.deepEqual(held, [true, true]);
    },
    "forgejo",
  );

  check(
    "another repository's request is ignored; one with no base fails",
    async ({ root, project, commit, request, runs }) => {
      const reply = await request({ head: commit("topic", root), repo: "owner/other" });
      assert.match(reply.json.reason, /belongs to owner\/other, and this project to Owner\/Repo/);
      const head = commit(requestRef("github", 1));
      await request({ head, fork: "eve/repo" });
      assert.deepEqual((await runs())[0].slice(1), [head, "failed"]);
      const [run] = await project.runs();
      assert.equal(run.request.number, 1);
      assert.match(run.error, /shares no history with the target branch "master"/);
    },
    ...["github", "--forge-repo", "Owner/Repo"],
  );
  await Promise.all(tests);

  await t.test("of two heads in one second, the repository's own wins", async () => {
    const { root, project, commit, request, runs } = await scene(server, "tie", "github");
    const event = (number, head) => ({ number, head, second: 9, fork: "eve/repo" });
    const heads = [1, 2].map((number) => {
      const old = commit(requestRef("github", number), root);
      return [old, commit(requestRef("github", number), old)];
    });
    await request(event(1, heads[0][0]));
    await request(event(1, heads[0][1]));
    await request(event(2, heads[1][1]));
    await post(project, requestEvent("github", event(2, heads[1][0])));
    await server.settled();
    assert.deepEqual(await runs(), [
      [root, heads[0][0], "cancelled"],
      [root, heads[0][1], "queued"],
      [root, heads[1][1], "queued"],
    ]);
  });
});
