// Simulated runners. Each keeps to the real one's calls, rates and two connections, and measures
// nothing.
import { randomBytes } from "node:crypto";
import http from "node:http";
import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { madeResult, madeRun } from "../../tests/e2e/support/server.js";

export const RUN_MS = 60_000;
export const [RESULTS, PAIRS] = [50, 100];

/** The members of an upload, without the braces around them. */
function makeUpload() {
  const wave = (i) => 200 + ((i * 7919) % 1009) / 97;
  const results = Array.from({ length: RESULTS }, (_, n) => {
    const pair = (i) => [wave(n + i), wave(n + 2 * i), i, i >> 2, i % 2 === 1, false];
    const samples = Array.from({ length: PAIRS }, (_, i) => pair(i));
    return madeResult(`group/${n}`, 100, "unchanged", { noise: 1.5, pairs: PAIRS, samples });
  });
  const log = "gcc -O2 -g -c src/module.c -o build/module.o\n".repeat(450);
  return Buffer.from(JSON.stringify({ run: madeRun(results), log }).slice(1, -1));
}

export const upload = makeUpload();

export class Fleet {
  constructor(server, token) {
    Object.assign(this, { server, token, stopping: false });
    this.reset();
  }

  /** Forgets the times and faults so far. */
  reset() {
    this.times = { leases: [], progress: [], result: [] };
    this.faults = 0;
  }

  /** Gives the answer's JSON, or null; anything but a 200 with a body is a fault. */
  post(agent, path, ...parts) {
    const start = performance.now();
    const length = parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0);
    const headers = { Authorization: `Bearer ${this.token}`, "Content-Length": length };
    return new Promise((resolve) => {
      const fail = () => resolve(null, this.faults++);
      const request = http.request(this.server.url + path, { method: "POST", agent, headers });
      request.on("error", fail).on("response", (response) => {
        let text = "";
        response.on("error", fail).on("data", (chunk) => (text += chunk));
        response.on("end", () => {
          this.times[path.split("/").pop()].push(performance.now() - start);
          return response.statusCode === 200 ? resolve(JSON.parse(text)) : fail();
        });
      });
      for (const part of parts) request.write(part);
      request.end();
    });
  }

  ask(agent, name) {
    const lease = randomBytes(16).toString("hex");
    const body = { runner: name, labels: ["x86"], sandbox: true, version: "bench", lease };
    return this.post(agent, "/api/v1/leases", JSON.stringify(body));
  }

  async renewFor({ id, lease, renew_ms }, runMs) {
    const agent = new http.Agent({ keepAlive: true });
    const body = JSON.stringify({ lease, activity: "Measuring group/7", fraction: 0.4, log: "" });
    for (const end = performance.now() + runMs; performance.now() < end && !this.stopping; ) {
      await sleep(renew_ms);
      await this.post(agent, `/api/v1/runs/${id}/progress`, body);
    }
    agent.destroy();
  }

  /** One runner, until `stopping` is set. Its first run takes only `firstMs`. */
  async work(name, firstMs) {
    const agent = new http.Agent({ keepAlive: true });
    for (let runMs = firstMs; !this.stopping; runMs = RUN_MS) {
      const job = await this.ask(agent, name);
      if (job) await this.renewFor(job, runMs);
      else await sleep(1000);
      if (!job || this.stopping) continue;
      await this.post(agent, `/api/v1/runs/${job.id}/result`, `{"lease":"${job.lease}",`, upload, "}");
    }
    agent.destroy();
  }
}
