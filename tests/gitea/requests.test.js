// What a real Gitea tells of a request's life, by webhook to one project and by polling to another.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer } from "../e2e/support/server.js";
import { until, Workspace } from "../e2e/support/workspace.js";
import { startGitea } from "./gitea.js";

const REPO = "/repos/owner/alloc";

test("drafts, targets, forced pushes, closing and AGit", async (t) => {
  const ws = new Workspace(t);
  const { url, owner, stranger } = await startGitea(t, ["owner", "stranger"]);
  await owner.call("POST", "/user/repos", { name: "alloc", private: true });
  await owner.call("PUT", `${REPO}/collaborators/stranger`, { permission: "read" });
  const repo = ws.repo({ a: "1\n" });
  const push = (user, ...args) => repo.git("push", "-q", user.remote("owner/alloc"), ...args);
  push(owner, "master");
  const release = repo.commit({ a: "2\n" });
  push(owner, "HEAD:refs/heads/release");

  const server = await startServer(ws, { runner: false });
  const token = ws.file("token", await owner.newToken("read", ["read:repository"]));
  const add = (name, ...flags) =>
    server.addProject(name, { dir: `${url}/owner/alloc` }, "--drafts", "skip", ...flags);
  const hooked = await add("hooked", "--repo-token-file", token);
  const polled = await add("polled", "--forge", "gitea", "--forge-token-file", token, "--poll", "1s");
  await owner.call("POST", `${REPO}/hooks`, {
    ...{ type: "gitea", active: true, events: ["push", "pull_request"] },
    config: { url: server.url + hooked.hook, content_type: "form", secret: hooked.secret },
  });

  /** Waits until each project's queued runs for the request are the `expected`. */
  async function expectQueued(number, ...expected) {
    for (const project of [hooked, polled]) {
      let found;
      const arrived = async () => {
        const { runs } = (await server.get(`${project.path}/runs?request=${number}`)).json;
        const queued = runs.filter((run) => run.state === "queued");
        found = queued.map((run) => [run.base.commit, run.head.commit, run.held]);
        return String(found) === String(expected);
      };
      await until("the runs", arrived).catch(() => {});
      assert.deepEqual(found, expected, `${project.name}: ${server.process.output.stderr}`);
    }
  }
  const edit = (changes) => owner.call("PATCH", `${REPO}/pulls/1`, changes);

  const one = repo.commit({ b: "1\n" });
  push(owner, "HEAD:refs/heads/topic");
  await owner.openRequest("owner/alloc", "topic", "Faster");
  await expectQueued(1, [repo.first, one, false]);
  await edit({ base: "release" });
  await expectQueued(1, [release, one, false]);
  await edit({ title: "WIP: Faster" });
  await expectQueued(1);
  await edit({ title: "Faster" });
  await expectQueued(1, [release, one, false]);

  repo.git("reset", "-q", "--hard", release);
  const two = repo.commit({ b: "2\n" });
  push(owner, "+HEAD:refs/heads/topic");
  await expectQueued(1, [release, two, false]);
  push(owner, `+${one}:refs/heads/topic`);
  await expectQueued(1, [release, one, false]);
  await edit({ state: "closed" });
  await expectQueued(1);
  await edit({ state: "open" });
  await expectQueued(1, [release, one, false]);

  for (const text of ["3\n", "4\n"]) {
    const head = repo.commit({ c: text });
    push(stranger, "HEAD:refs/for/release", "-o", "topic=topic");
    await expectQueued(2, [release, head, true]);
  }
  await expectQueued(1, [release, one, false]);
});
