// A real Gitea, started by scripts/gitea, and its API as its users call it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { root, until } from "../e2e/support/workspace.js";

async function freePort() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

class User {
  constructor(url, name) {
    Object.assign(this, { url, name, authorization: `Basic ${btoa(`${name}:password`)}` });
  }

  /** Gives {status, headers, text, json}. */
  async request(method, route, body) {
    const headers = { Authorization: this.authorization, "Content-Type": "application/json" };
    const options = { method, headers, body: body && JSON.stringify(body) };
    const reply = await fetch(`${this.url}/api/v1${route}`, options);
    const text = await reply.text();
    const json = /json/.test(reply.headers.get("content-type")) && text ? JSON.parse(text) : null;
    return { status: reply.status, headers: reply.headers, text, json };
  }

  /** The same for a call that must succeed; gives the reply's JSON, or else its text. */
  async call(method, route, body) {
    const reply = await this.request(method, route, body);
    assert.ok(reply.status < 300, `${method} ${route}: ${reply.status} ${reply.text}`);
    return reply.json ?? reply.text;
  }

  /** Gitea learns of a branch a moment after its push. */
  openRequest(repo, head, title) {
    return until(`the request ${title}`, async () => {
      const request = { head, title, base: "master" };
      return (await this.request("POST", `/repos/${repo}/pulls`, request)).status === 201;
    });
  }

  async newToken(name, scopes) {
    const owner = new User(this.url, this.name);
    return (await owner.call("POST", `/users/${this.name}/tokens`, { name, scopes })).sha1;
  }

  /** A password is hashed on every call, which is slow. */
  async useToken() {
    this.token = await this.newToken("tests", ["all"]);
    this.authorization = `token ${this.token}`;
  }

  /** Signs in as a browser would, and gives a page's HTML. */
  async page(route) {
    const body = new URLSearchParams({ user_name: this.name, password: "password" });
    const login = { method: "POST", body, redirect: "manual" };
    const cookies = (await fetch(`${this.url}/user/login`, login)).headers.get("set-cookie");
    const headers = { Cookie: cookies.match(/i_like_gitea=\w+/g).at(-1) };
    return (await fetch(this.url + route, { headers })).text();
  }

  /** The address by which this user pushes to "owner/name". */
  remote(repo) {
    return `${this.url.replace("//", `//${this.name}:${this.token}@`)}/${repo}.git`;
  }
}

/** Gives {url, NAME: User, ...}; Gitea is stopped and removed when the test `t` ends. */
export async function startGitea(t, names) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "tare-gitea-"));
  const port = await freePort();
  const child = spawn(path.join(root, "scripts/gitea"), [dir, String(port), ...names]);
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  t.after(async () => {
    if (!child.kill("SIGTERM")) t.diagnostic(`Gitea ended early:\n${output}`);
    await exited;
    fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });
  const gitea = { url: `http://127.0.0.1:${port}` };
  const answers = async () => {
    assert.equal(child.exitCode, null, output);
    return (await fetch(`${gitea.url}/api/healthz`).catch(() => null))?.ok;
  };
  await until("Gitea", answers, 180_000);
  for (const name of names) await (gitea[name] = new User(gitea.url, name)).useToken();
  return gitea;
}
