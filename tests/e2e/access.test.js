// Private projects, signing in, and a project's settings.
import assert from "node:assert/strict";
import { test } from "node:test";
import { routes } from "./support/routes.js";
import { madeResult, madeRun, startProject } from "./support/server.js";
import { Workspace } from "./support/workspace.js";

test("a private project is hidden from every route", async (t) => {
  const ws = new Workspace(t);
  const { repo, server, project: open } = await startProject(ws);
  const hidden = await server.addProject("skunkworks", repo, "--private");
  const first = repo.commit({ a: "2\n" }, "Classified one");
  const second = repo.commit({ a: "3\n" }, "Classified two");
  const third = repo.commit({ a: "4\n" }, "Classified three");
  await hidden.push("master", repo.first, third);
  const runner = await server.addToken("--all-projects", "--role", "runner");
  const job = await server.lease(runner);
  const finished = await server.finish(job, madeRun([madeResult("covert", 90, "regression")]));
  assert.equal(finished.status, 200);
  await server.lease(runner);
  const tell = new RegExp(["skunkworks", "covert", "Classified", first, second, third].join("|"));

  const all = routes();
  assert.ok(all.length > 20);
  for (const token of [undefined, open.token, runner]) {
    for (const { method, path, role } of all) {
      if (token === runner && role === "runner") continue;
      const ask = async (project, run) => {
        const filled = path.replace(":", project).replace("#", run).replace("$", "1");
        const headers = token ? { Authorization: `Bearer ${token}` } : {};
        const body = method === "GET" ? undefined : "{}";
        const reply = await server.request(`${filled}?name=covert`, { method, headers, body });
        return `${reply.status} ${reply.text}`;
      };
      const answer = await ask("skunkworks", job.id);
      if (/[:#]/.test(path)) {
        const unknown = (await ask("absent", 999)).replace("absent", "skunkworks");
        assert.equal(answer, unknown.replace("999", job.id), `${method} ${path}`);
      } else {
        assert.doesNotMatch(answer, tell, `${method} ${path}`);
      }
    }
  }

  const reader = await server.addToken("--project", "skunkworks", "--role", "read");
  for (const path of ["/metrics", "/api/v1/projects", "/api/v1/runs", `/api/v1/runs/${job.id}`]) {
    assert.match((await server.get(path, reader)).text, tell, path);
  }
  assert.equal((await server.post(`${hidden.path}/runs`, { head: third }, reader)).status, 403);
  await hidden.set("--private", "no");
  assert.equal((await server.get(hidden.path)).json.private, false);
});

test("a session acts only for our own page, and ends with its token", async (t) => {
  const ws = new Workspace(t);
  const { repo, server, project } = await startProject(ws);
  await project.set("--private");
  const head = repo.commit({ a: "2\n" });
  const token = await server.addToken("--project", "demo", "--name", "maintainer");
  const session = "/api/v1/session";
  const signIn = (token, headers) =>
    server.request(session, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...headers },
      body: JSON.stringify({ token }),
    });
  assert.equal((await signIn("tare_wrong")).status, 401);
  assert.equal((await signIn(token, { "Content-Type": "text/plain" })).status, 415);
  const proxied = await signIn(token, { "X-Forwarded-Proto": "https" });
  assert.match(proxied.headers.get("set-cookie"), /; HttpOnly; SameSite=Strict; Secure$/);

  const signed = await signIn(token);
  const { csrf, ...who } = signed.json;
  assert.deepEqual(who, { signed_in: true, name: "maintainer", role: "submit", project: "demo" });
  const Cookie = signed.headers.get("set-cookie").split(";")[0];
  assert.ok(!Cookie.includes(token.slice(5)));
  const send = async (method, path, headers) => {
    const body = method === "POST" ? JSON.stringify({ head }) : undefined;
    return (await server.request(path, { method, headers: { Cookie, ...headers }, body })).status;
  };
  const runs = `${project.path}/runs`;
  assert.equal(await send("GET", runs), 200);
  assert.equal(await send("POST", runs), 403);
  assert.equal(await send("POST", runs, { "X-Tare-CSRF": proxied.json.csrf }), 403);
  assert.equal(await send("DELETE", session), 403);
  assert.equal((await project.runs()).length, 0);
  assert.equal(await send("POST", runs, { "X-Tare-CSRF": csrf }), 202);
  assert.equal(await send("POST", "/api/v1/runs/1/approve", { "X-Tare-CSRF": csrf }), 403);
  assert.equal(await send("DELETE", session, { "X-Tare-CSRF": csrf }), 200);
  assert.equal(await send("POST", runs, { "X-Tare-CSRF": csrf }), 401);

  const other = { Cookie: proxied.headers.get("set-cookie").split(";")[0] };
  assert.equal(await send("GET", runs, other), 200);
  assert.equal((await ws.tare(["token", "revoke", "2", "--data", server.data])).code, 0);
  assert.equal(await send("GET", runs, other), 404);
});

test("settings are checked, kept and unset, and a secret is never shown", async (t) => {
  const ws = new Workspace(t);
  const data = ["--data", ws.path("data")];
  const project = (...args) => ws.tare(["project", ...args, ...data]);
  const secret = ws.file("secret", "\ufeff\r\ns3cr3t\r\n\r\n");
  const repo = "https://robot:hunter2@git.invalid/a/b.git";
  const added = await project("add", "p", "--repo", repo, "--forge-token-file", secret, "--private");
  assert.equal(added.code, 0, added.stderr);
  const set = await project("set", "p", "--forks", "run", "--memory-limit", "1GB", "--json");
  const { forks, private: hidden, "forge-token": token } = set.json;
  assert.deepEqual([forks, hidden, token], ["run", "yes", "(set)"]);
  for (const shown of [added, set, await project("show", "p"), await project("list")]) {
    assert.doesNotMatch(shown.stdout, /s3cr3t|hunter2/);
  }
  for (const [args, cause] of [
    [["p", "--forks", "maybe"], /--forks: "maybe" is not one of approve\|run/],
    [["p", "--private=perhaps"], /neither yes nor no/],
    [["p", "--private", "no", "--memory-limit", "lots"], /--memory-limit/],
    [["p", "--unset", "colour"], /no setting "colour"/],
    [["p"], /say what to set/],
    [["q", "--private"], /no project "q"/],
  ]) {
    const refused = await project("set", ...args);
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, cause);
  }
  const { json } = await project("set", "p", "--unset", "forks", "--json");
  assert.deepEqual([json.forks, json.private], ["approve", "yes"]);
});
