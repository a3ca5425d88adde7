import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { startGitHost } from "./support/git-host.js";
import { post, pushEvent, requestEvent, send } from "./support/payloads.js";
import { NO_COMMIT, startProject } from "./support/server.js";
import { root, until, Workspace } from "./support/workspace.js";

const sides = async (project) =>
  (await project.runs()).map((run) => [run.base.commit, run.head.commit]);
const payload = (before, after) => JSON.stringify({ ref: "refs/heads/master", before, after });

test("each new commit of the default branch meets its first parent, once", async (t) => {
  const { repo, project } = await startProject(new Workspace(t));
  const one = repo.commit({ a: "2\n" }, "One");
  repo.git("checkout", "-qb", "side");
  repo.commit({ b: "1\n" });
  repo.git("checkout", "-q", "master");
  repo.git("merge", "-q", "--no-ff", "-m", "Merge <b>side</b>", "side");
  const merge = repo.git("rev-parse", "HEAD");
  await project.push("master", repo.first, merge);
  assert.equal((await project.push("master", repo.first, merge)).json.status, "repeated");
  await project.push("master", one, merge);
  assert.deepEqual(await sides(project), [
    [repo.first, one],
    [one, merge],
  ]);
  const run = (await project.runs())[1];
  assert.deepEqual(
    [run.base.subject, run.head.subject, run.branch, run.origin, run.queue_position, run.verdict],
    ["One", "Merge <b>side</b>", "master", "push", 2, null],
  );
});

test("another branch's tip meets the merge base, unless it has nothing to compare", async (t) => {
  const { repo, project } = await startProject(new Workspace(t));
  repo.commit({ a: "2\n" });
  repo.git("checkout", "-qb", "fresh");
  await project.push("fresh", NO_COMMIT, repo.git("rev-parse", "HEAD"));
  repo.git("checkout", "-q", "--orphan", "pages");
  await project.push("pages", NO_COMMIT, repo.commit({ c: "1\n" }));
  repo.git("checkout", "-qb", "topic/x", repo.first);
  repo.commit({ b: "1\n" });
  const tip = repo.commit({ b: "2\n" });
  await project.push("topic/x", NO_COMMIT, tip);
  assert.deepEqual(await sides(project), [[repo.first, tip]]);
  assert.equal((await project.runs())[0].branch, "topic/x");
});

test("a first push skips the root; a forced one measures only what is new", async (t) => {
  const { repo, project } = await startProject(new Workspace(t));
  await project.push("master", NO_COMMIT, repo.first);
  assert.deepEqual(await sides(project), []);
  const one = repo.commit({ a: "2\n" });
  const two = repo.commit({ a: "3\n" });
  await project.push("master", NO_COMMIT, two);
  repo.git("reset", "-q", "--hard", one);
  await project.push("master", two, one);
  const three = repo.commit({ a: "4\n" });
  const four = repo.commit({ a: "5\n" });
  await project.push("master", "1".repeat(40), four);
  assert.deepEqual(await sides(project), [
    [repo.first, one],
    [one, two],
    [one, three],
    [three, four],
  ]);
});

test("pings, tags and deletions make no run; a form is read like JSON", async (t) => {
  const { repo, server, project } = await startProject(new Workspace(t));
  const head = repo.commit({ a: "2\n" });
  assert.equal((await project.deliver("{}", { "X-GitHub-Event": "ping" })).json.status, "ignored");
  await project.push("refs/tags/v1", NO_COMMIT, head);
  await project.push("old", head, NO_COMMIT);
  assert.deepEqual(await sides(project), []);
  const spaced = JSON.stringify(JSON.parse(payload(repo.first, head)), null, 1);
  const type = { "Content-Type": "application/x-www-form-urlencoded" };
  const reply = await project.deliver(String(new URLSearchParams({ payload: spaced })), type);
  assert.equal(reply.status, 202);
  await server.settled();
  assert.deepEqual(await sides(project), [[repo.first, head]]);
});

test("a bad delivery is refused with its cause", async (t) => {
  const { repo, server, project } = await startProject(new Workspace(t));
  const good = payload(repo.first, repo.commit({ a: "2\n" }));
  const cases = [
    [good, { "X-Hub-Signature-256": `sha256=${"0".repeat(64)}` }, 401, /is wrong/],
    [good, { "X-Hub-Signature-256": null }, 401, /is missing/],
    [good, { "X-GitHub-Event": null }, 400, /X-GitHub-Event/],
    [good.slice(0, -5), {}, 400, /not valid JSON/],
    [payload(repo.first, "--all"), {}, 400, /full commit hashes/],
    [good.padEnd(25 * 2 ** 20 + 1), {}, 413, /25 MiB/],
  ];
  for (const [body, headers, status, cause] of cases) {
    const reply = await project.deliver(body, headers);
    assert.equal(reply.status, status);
    assert.match(reply.json.error, cause);
  }
  const chunks = ReadableStream.from(Array(26).fill(Buffer.alloc(2 ** 20)));
  const unsized = { method: "POST", body: chunks, duplex: "half" };
  assert.equal((await server.request(project.hook, unsized)).status, 413);
  assert.equal((await server.post("/hooks/other", {})).status, 404);
  assert.deepEqual(await sides(project), []);
  assert.equal((await project.deliver(good.padEnd(25 * 2 ** 20))).status, 202);
});

test("an acknowledged push outlasts a vanished repository and a kill", async (t) => {
  const { repo, server, project } = await startProject(new Workspace(t));
  const head = repo.commit({ a: "2\n" });
  fs.renameSync(repo.dir, `${repo.dir}.away`);
  assert.equal((await project.deliver(payload(repo.first, head))).status, 202);
  const error = await until("the error", async () => (await server.get(project.path)).json.error);
  assert.match(error, /cannot fetch/);
  assert.equal((await project.post("runs", { head })).status, 424);
  await server.stop("SIGKILL");
  fs.renameSync(`${repo.dir}.away`, repo.dir);
  await server.start();
  await server.settled();
  assert.deepEqual(await sides(project), [[repo.first, head]]);
  assert.equal((await server.get(project.path)).json.error, null);
});

test("a push of a commit that does not exist shows as a failed run", async (t) => {
  const { repo, project } = await startProject(new Workspace(t));
  await project.push("master", repo.first, "2".repeat(40));
  const [run] = await project.runs();
  assert.deepEqual([run.state, run.verdict], ["failed", "failed"]);
  assert.match(run.error, /unknown revision "2{40}"/);
});

test("each forge is checked in its own way", async (t) => {
  const ws = new Workspace(t);
  const { repo, project } = await startProject(ws);
  const expected = [];
  const next = (forge) => {
    expected.push([repo.git("rev-parse", "HEAD"), repo.commit({})]);
    const [before, after] = expected.at(-1);
    return pushEvent(forge, { branch: "master", before, after, commits: [{ message: '"]\0' }] });
  };
  for (const [forge, form] of [["gitlab"], ["gitea"], ["gitea", true], ["forgejo"]]) {
    const event = next(forge);
    const refused = await post({ ...project, secret: "wrong" }, event, { form });
    assert.deepEqual([refused.status, /is wrong/.test(refused.json.error)], [401, true]);
    await send(project, event, { form });
  }

  const [signingToken, wrong] = ["right", "wrong"].map((key) => `whsec_${btoa(key)}`);
  const event = next("gitlab");
  const refusal = async (options) => (await post(project, event, options)).json.error;
  assert.match(await refusal({ signingToken }), /--signing-token-file/);
  await project.set("--signing-token-file", ws.file("token", signingToken));
  assert.match(await refusal({}), /signature is missing/);
  assert.match(await refusal({ signingToken: wrong }), /webhook-signature is wrong/);
  assert.match(await refusal({ signingToken, sentS: 1e9 }), /check both clocks/);
  await send(project, event, { signingToken });
  assert.deepEqual(await sides(project), expected);
});

test("a body is a repeat unless its branch has moved since and its id is new", async (t) => {
  const { repo, project } = await startProject(new Workspace(t));
  const [a, b] = [repo.first, repo.commit({})];
  const status = async (before, after, id) => {
    const event = pushEvent("github", { branch: "master", before, after });
    return (await send(project, event, { id })).json.status;
  };
  assert.deepEqual(
    [await status(a, b, "1"), await status(b, a, "2"), await status(a, b, "1")],
    ["accepted", "accepted", "repeated"],
  );
  assert.deepEqual([await status(a, b, "3"), await status(a, b, "4")], ["accepted", "repeated"]);
  assert.deepEqual(await sides(project), [[a, b]]);
});

test("a stalled repository holds up no other, and its backlog shares one fetch", async (t) => {
  const ws = new Workspace(t);
  const { repo, server, project } = await startProject(ws);
  const host = await startGitHost(t, ws);
  const slowRepo = ws.repo({ a: "1\n" }, "slow");
  const commit = (ref, mark, from) =>
    `commit ${ref}\nmark :${mark}\ncommitter T <t@t> ${mark} +0000\ndata 0\nfrom ${from}\n`;
  const line = Array.from({ length: 300 }, (_, i) =>
    commit("refs/heads/master", i + 1, i ? `:${i}` : slowRepo.first),
  );
  const forks = [1, 2, 3].map((n) => commit(`refs/pull/${n}/head`, 1000 + n, ":9"));
  const input = [...line, ...forks].join("");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: slowRepo.dir, env: ws.env, input });
  const commits = slowRepo.git("rev-list", "--reverse", "master").split("\n");
  const slow = await server.addProject("slow", { dir: `${host.url}/slow` }, "--branch", "master");
  let resume;
  const stalled = new Promise((resolve) => (resume = resolve));
  host.intercept = () => stalled;
  const announce = (from, to) => slow.deliver(payload(commits[from], commits[to]));
  await announce(0, 1);
  await until("the fetch", host.fetches);
  for (let i = 1; i < 50; i++) await announce(i, i + 1);
  await announce(50, 300);
  for (const number of [1, 2, 3]) {
    const head = slowRepo.git("rev-parse", `refs/pull/${number}/head`);
    await post(slow, requestEvent("github", { number, head, fork: "eve/repo" }));
  }

  await project.deliver(payload(repo.first, repo.commit({})));
  await until("the other project's run", async () => (await project.runs()).length);
  assert.deepEqual(await sides(slow), []);
  resume(false);
  await server.settled();
  const made = await sides(slow);
  assert.deepEqual(
    made.slice(0, 300),
    commits.slice(1).map((head, i) => [commits[i], head]),
  );
  assert.deepEqual([made.length, host.fetches()], [303, 2]);
});

test("the post-receive hook tells of pushes, with the secret on no command line", async (t) => {
  const ws = new Workspace(t);
  const { repo, server } = await startProject(ws);
  const dir = ws.path("bare.git");
  repo.git("clone", "-q", "--bare", ".", dir);
  const project = await server.addProject("bare", { dir });
  fs.mkdirSync(`${dir}/hooks`, { recursive: true });
  fs.copyFileSync(`${root}/share/post-receive`, `${dir}/hooks/post-receive`);
  const record = `#!/bin/sh\necho "$*" >>${ws.path("curl.log")}`;
  ws.file("bin/curl", `${record}\nPATH='${ws.env.PATH}' exec curl "$@"\n`);
  const env = { ...ws.env, PATH: `${ws.path("bin")}:${ws.env.PATH}`, no_proxy: "127.0.0.1" };
  const push = (...refs) =>
    execFileSync("sh", ["-c", 'git push -q "$@" 2>&1', "sh", dir, ...refs], { cwd: repo.dir, env });
  const pushNew = () => repo.commit({}) && String(push("master"));
  assert.match(pushNew(), /git config tare\.url/);
  repo.git("-C", dir, "config", "tare.url", server.url + project.hook);
  assert.match(pushNew(), /put the project's secret in/);
  ws.file("bare.git/tare-secret", "wrong");
  assert.match(pushNew(), /X-Tare-Secret is wrong/);

  ws.file("bare.git/tare-secret", `\ufeff${project.secret}\r\n\r\n`);
  const [before, one, two] = [repo.git("rev-parse", "HEAD"), repo.commit({}), repo.commit({})];
  const branch = 'a"$(b)';
  assert.equal(String(push(`${one}:refs/heads/master`, `${two}:refs/heads/${branch}`)), "");
  await server.settled();
  assert.equal(String(push(`${one}:refs/tags/v1`, `:${branch}`)), "");
  const runs = (await project.runs()).map((run) => [run.branch, run.base.commit, run.head.commit]);
  assert.deepEqual(runs.sort(), [
    [branch, one, two],
    ["master", before, one],
  ]);
  const calls = fs.readFileSync(ws.path("curl.log"), "utf8");
  assert.deepEqual([calls.match(/--url/g).length, calls.includes(project.secret)], [3, false]);
});
