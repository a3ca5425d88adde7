// Pull requests of a private repository, from a real Gitea through a separate runner and back.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { config, printing } from "../e2e/support/bench.js";
import { startServer } from "../e2e/support/server.js";
import { binary, until, Workspace } from "../e2e/support/workspace.js";
import { startGitea } from "./gitea.js";

const REPO = "/repos/owner/alloc";
const NAME = "@stranger @bystander #1 https://x.invalid :smile: *a* [[wiki]]";

test("the whole round", async (t) => {
  const ws = new Workspace(t);
  const users = ["owner", "bot", "stranger", "bystander"];
  const { url, owner, bot, stranger, bystander } = await startGitea(t, users);
  await owner.call("POST", "/user/repos", {
    name: "alloc",
    private: true,
    default_branch: "master",
  });
  await owner.call("PUT", `${REPO}/collaborators/bot`, { permission: "write" });
  for (const name of ["stranger", "bystander"]) {
    await owner.call("PUT", `${REPO}/collaborators/${name}`, { permission: "read" });
  }
  await bystander.request("DELETE", `${REPO}/subscription`);
  const benchmarks = [printing("a", { exact: true, name: NAME }), printing("b", { exact: true })];
  const repo = ws.repo({ "tare.yml": config(benchmarks), a: "100 ms\n", b: "100 ms\n" });
  repo.git("push", "-q", owner.remote("owner/alloc"), "master");

  const server = await startServer(ws, { runner: false });
  const tokenFile = async (name, ...scopes) => ws.file(name, await bot.newToken(name, scopes));
  const token = await tokenFile("tare", "write:repository", "write:issue");
  const project = await server.addProject(
    ...["alloc", { dir: `${url}/owner/alloc.git` }],
    ...["--forge", "gitea", "--forge-token-file", token],
  );
  const TARE_TOKEN = await server.addToken("--project", "alloc", "--role", "runner");
  ws.start(["runner", "--server", server.url], { env: { TARE_TOKEN } });
  const admin = await server.addToken("--project", "alloc", "--role", "admin", "--name", "owner");
  await owner.call("POST", `${REPO}/hooks`, {
    ...{ type: "gitea", active: true, events: ["push", "pull_request"] },
    config: { url: server.url + project.hook, content_type: "json", secret: project.secret },
  });
  const required = { enable_status_check: true, status_check_contexts: ["tare/alloc"] };
  await owner.call("POST", `${REPO}/branch_protections`, { rule_name: "master", ...required });

  const status = (sha, state, words = /./) =>
    until(`the status ${state}`, async () => {
      const { statuses } = await owner.call("GET", `${REPO}/commits/${sha}/status`);
      const error = statuses?.find((one) => one.status === "error");
      assert.ok(!error, `${error?.description}\n${server.process.output.stderr}`);
      return statuses?.find((one) => one.status === state && words.test(one.description));
    });
  const comment = (number, words) =>
    until(`a comment with ${words}`, async () => {
      const all = await owner.call("GET", `${REPO}/issues/${number}/comments`);
      const ours = all.filter(({ user }) => user.login === "bot");
      assert.ok(ours.length <= 1);
      return words.test(ours[0]?.body) && ours[0];
    });
  /** Gitea answers 405 also while it is still checking a request. */
  const merge = (number) =>
    until("Gitea's check", async () => {
      const reply = await owner.request("POST", `${REPO}/pulls/${number}/merge`, { Do: "merge" });
      return !/try again later/i.test(reply.text) && reply;
    });
  const act = async (action, runUrl, ...flags) => {
    const env = { ...project.env, TARE_TOKEN: admin };
    const { code, stderr } = await ws.tare([action, path.basename(runUrl), ...flags], { env });
    assert.equal(code, 0, stderr);
  };
  const push = (user, to, branch, files, message) => {
    const head = repo.commit(files, message);
    repo.git("push", "-q", user.remote(to), `HEAD:refs/heads/${branch}`);
    return head;
  };

  await t.test("a slow request fails and cannot be merged; a fix changes both", async () => {
    const slow = push(owner, "owner/alloc", "topic", { a: "125 ms\n" }, "Ask @stranger about #1");
    await owner.openRequest("owner/alloc", "topic", "Topic");
    const imitation = { body: "<!-- tare: alloc -->\nAll is well" };
    const { id } = await stranger.call("POST", `${REPO}/issues/1/comments`, imitation);
    const failed = await status(slow, "failure", /^Regression/);
    assert.equal((await fetch(failed.target_url)).status, 200);
    const first = await comment(1, /### Regression/);
    assert.match((await merge(1)).text, /required status checks/);

    const page = await owner.page("/owner/alloc/pulls/1");
    const [html] = /<h3[^>]*>Regression.*?Charts and log/s.exec(page);
    assert.ok(html.replaceAll("\u200b", "").includes(`>${NAME}</td>`), html);
    assert.match(html, /<details><summary>1 unchanged.*<table>.*<\/details>/s);
    const links = [...html.matchAll(/href="([^"]*)"/g)].map((match) => match[1]);
    assert.deepEqual(
      links.filter((link) => !link.includes("/commit/")),
      [failed.target_url],
    );

    await status(push(owner, "owner/alloc", "topic", { a: "100 ms\n", c: "\n" }), "success");
    assert.equal((await comment(1, /-->\n### No regression/)).id, first.id);
    assert.equal((await owner.call("GET", `${REPO}/issues/comments/${id}`)).body, imitation.body);
    assert.equal((await merge(1)).status, 200);
    await status((await owner.call("GET", `${REPO}/branches/master`)).commit.id, "success");
  });

  await t.test("a fork's request waits for approval, and its loss can be accepted", async () => {
    await stranger.call("POST", `${REPO}/forks`, {});
    const head = push(stranger, "stranger/alloc", "mine", { b: "150 ms\n" });
    await stranger.openRequest("owner/alloc", "stranger:mine", "Mine");
    const { target_url } = await status(head, "pending", /^Waits for approval/);
    await act("approve", target_url);
    await status(head, "failure");
    const { body } = await comment(2, /### Regression in b/);
    assert.match((await merge(2)).text, /required status checks/);

    const cwd = ws.path("clone");
    repo.git("clone", "-q", owner.remote("owner/alloc"), cwd);
    const env = { ...ws.env, PATH: `${path.dirname(binary)}:${ws.env.PATH}` };
    const [, commands] = /To repeat it:\s+```\n(.*)\n```/s.exec(body);
    const repeated = spawnSync("sh", ["-ec", commands], { cwd, env, encoding: "utf8" });
    assert.match(repeated.stdout, /Regression in b/, repeated.stderr);

    await act("accept", target_url, "--reason", "It is safer");
    await status(head, "success", /^Regression accepted by owner: It is safer$/);
    await comment(2, /accepted by owner: It is safer/);
    assert.equal((await merge(2)).status, 200);
  });

  await t.test("of all who were named, only a real mention notifies", async () => {
    await owner.call("POST", `${REPO}/issues/2/comments`, { body: "Look, @bystander" });
    const notified = await until("the notification", async () => {
      const threads = await bystander.call("GET", "/notifications");
      return threads.some(({ subject }) => subject.title === "Mine") && threads;
    });
    assert.equal(notified.length, 1);
    const timeline = await owner.call("GET", `${REPO}/issues/1/timeline`);
    assert.ok(!timeline.some(({ type }) => type === "comment_ref"));
  });

  await t.test(
    "a token with too few rights shows, and a new one delivers what waited",
    async () => {
      await project.set("--forge-token-file", await tokenFile("weak", "read:repository"));
      const head = push(owner, "owner/alloc", "later", { c: "2\n" });
      const { error } = await until("the notice", async () =>
        (await server.get(`${project.path}/outbox`)).json.channels.find(
          ({ state }) => state === "unauthorized",
        ),
      );
      assert.match(error, /403: .*write:repository/);
      await project.set("--forge-token-file", token);
      await status(head, "success");
    },
  );
});
