// @ts-nocheck -- tests have no types, but bench/ imports this.
// A real `tare serve` in a workspace, with a forge's and a runner's side of its protocols.
import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { until } from "./workspace.js";

export const NO_COMMIT = "0".repeat(40);

/** A result for `finish`: the head is `compare` percent of the base, give or take `margin`. */
export function madeResult(name, compare, verdict, { margin = 0.5, ...rest } = {}) {
  return {
    ...{ name, verdict, unit: "tps", better: "higher", base: 200, head: 2 * compare },
    ...{ change: compare - 100, compare, low: compare - margin, high: compare + margin },
    ...{ ruled_out: Math.max(0, 100 - compare + margin), threshold: 2, pairs: 6, ...rest },
  };
}

/** A finished run for `finish`. */
export function madeRun(results, machine = "m1") {
  return { state: "done", verdict: "unchanged", machine: { id: machine, cpu: "A CPU" }, results };
}

/** The body of a result for a table; `runs` are by their variant's name. */
export function madeTable(baseline, runs) {
  return { baseline, variants: Object.entries(runs).map(([variant, run]) => ({ ...run, variant })) };
}

class Project {
  constructor(server, name, { secret, token, hook }) {
    this.server = server;
    this.name = name;
    this.secret = secret;
    this.token = token;
    this.hook = hook;
    this.path = `/api/v1/projects/${name}`;
  }

  /** Sends `body` as GitHub would; a header that is null is left out. */
  deliver(body, headers = {}) {
    const signature = createHmac("sha256", this.secret).update(body).digest("hex");
    const all = {
      "Content-Type": "application/json",
      "X-GitHub-Event": "push",
      "X-GitHub-Delivery": randomUUID(),
      "X-Hub-Signature-256": `sha256=${signature}`,
      ...headers,
    };
    const given = Object.entries(all).filter(([, value]) => value !== null);
    return this.server.request(this.hook, { method: "POST", body, headers: given });
  }

  /** Announces a push to a branch, or to a full ref, and waits until its runs are made. */
  async push(ref, before, after) {
    const full = ref.startsWith("refs/") ? ref : `refs/heads/${ref}`;
    const reply = await this.deliver(JSON.stringify({ ref: full, before, after, commits: [] }));
    assert.equal(reply.status, 202, reply.text);
    await this.server.settled();
    return reply;
  }

  post(route, body) {
    return this.server.post(`${this.path}/${route}`, body, this.token);
  }

  /** Runs `tare project set` with `flags`. */
  async set(...flags) {
    const { ws, data } = this.server;
    const set = await ws.tare(["project", "set", this.name, "--data", data, ...flags]);
    assert.equal(set.code, 0, set.stderr);
  }

  /** Oldest first. */
  async runs() {
    return (await this.server.get(`${this.path}/runs?limit=500`, this.token)).json.runs.reverse();
  }

  /** What a command needs to reach this project. */
  get env() {
    return { TARE_SERVER: this.server.url, TARE_PROJECT: this.name, TARE_TOKEN: this.token };
  }
}

class Server {
  constructor(ws, flags) {
    this.ws = ws;
    this.flags = flags;
    this.data = ws.path("data");
  }

  /** Starts it; after the first time, on the same port. */
  async start() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    this.process = this.ws.start(["serve", "--data", this.data, "--listen", listen, ...this.flags]);
    const { child, output } = this.process;
    this.url = await until("the server's address", () => {
      assert.equal(child.exitCode, null, output.stderr);
      return /(http:\S+)\n/.exec(output.stdout)?.[1];
    });
    return this;
  }

  /** Resolves when the server's own process has ended. */
  stop(signal = "SIGTERM") {
    const ended = new Promise((resolve) => this.process.child.once("exit", resolve));
    this.process.child.kill(signal);
    return ended;
  }

  /** Gives {status, headers, text, json}. */
  async request(path, options) {
    const response = await fetch(this.url + path, options);
    const { status, headers } = response;
    const text = await response.text();
    const isJson = text && headers.get("content-type") === "application/json";
    return { status, headers, text, json: isJson ? JSON.parse(text) : undefined };
  }

  get(path, token) {
    return this.request(path, { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  }

  post(path, body, token) {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    return this.request(path, { method: "POST", headers, body: JSON.stringify(body) });
  }

  /** `repo` comes from the workspace; `flags` go to `project add`. */
  async addProject(name, repo, ...flags) {
    const args = ["project", "add", name, "--repo", repo.dir, "--data", this.data, "--json"];
    const added = await this.ws.tare([...args, ...flags]);
    assert.equal(added.code, 0, added.stderr);
    return new Project(this, name, added.json);
  }

  /** Runs `tare token add` with `flags`, and returns the token. */
  async addToken(...flags) {
    const added = await this.ws.tare(["token", "add", "--data", this.data, "--json", ...flags]);
    assert.equal(added.code, 0, added.stderr);
    return added.json.token;
  }

  settled() {
    return until("the deliveries", async () =>
      (await this.get("/metrics")).text.includes("tare_deliveries_waiting 0\n"),
    );
  }

  /** Waits for a run to be queued, and takes it as a runner would. */
  async lease(token) {
    const ask = () => this.post("/api/v1/leases", { runner: "test", sandbox: true, variants: true }, token);
    const job = await until("a queued run", async () => (await ask()).json);
    assert.ok(job.lease, job.error);
    return { ...job, token };
  }

  /** Posts to a leased run's route: progress, result or release. */
  report(job, route, body = {}) {
    return this.post(`/api/v1/runs/${job.id}/${route}`, { lease: job.lease, ...body }, job.token);
  }

  finish(job, run, log = "") {
    return this.report(job, "result", { run, log });
  }

  /** Waits until `wanted` holds for the run (by default, until it has finished) and returns it. */
  run(id, wanted = (run) => run.finished_ms) {
    return until(`run ${id}`, async () => {
      const { json } = await this.get(`/api/v1/runs/${id}`);
      return wanted(json) && json;
    });
  }
}

export function startServer(ws, { runner = true, flags = [] } = {}) {
  return new Server(ws, runner ? flags : ["--no-runner", ...flags]).start();
}

/**
 * A server with the project "demo", whose repository starts with `files`.
 * @param {Record<string, string>} files
 * @param {{runner?: boolean, flags?: string[]}} options
 */
export async function startProject(ws, files = { a: "1\n" }, options = { runner: false }) {
  const repo = ws.repo(files);
  const server = await startServer(ws, options);
  return { repo, server, project: await server.addProject("demo", repo) };
}
