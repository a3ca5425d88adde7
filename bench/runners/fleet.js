// Simulated runners. Each keeps to the real one's calls, rates and two connections, and measures
// nothing.
import { randomBytes } from "node:crypto";
import http from "node:http";
import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { madeResult, madeRun } from "../../tests/e2e/support/server.js";

/** @typedef {{id: number, lease: string, renew_ms: number}} Job */

export const RUN_MS = 60_000;
export const [RESULTS, PAIRS] = [50, 100];
const IDLE_PAUSE_MS = 1000;

/** The members of an upload, without the braces around them. */
function makeUpload() {
  /** @param {number} i */
  const wave = (i) => 200 + ((i * 7919) % 1009) / 97;
  const results = Array.from({ length: RESULTS }, (_, n) => ({
    ...madeResult(`group/${n}`, 100, "unchanged"),
    ...{ noise: 1.5, pairs: PAIRS },
    samples: Array.from({ length: PAIRS }, (_, i) => {
      return [wave(n + i), wave(n + 2 * i), i, i >> 2, i % 2 === 1, false];
    }),
  }));
  const log = "gcc -O2 -g -c src/module.c -o build/module.o\n".repeat(450);
  return Buffer.from(JSON.stringify({ run: madeRun(results), log }).slice(1, -1));
}

export const upload = makeUpload();

/** @returns {Record<string, number[]>} for each route, how long its calls took */
const noTimes = () => ({ leases: [], progress: [], result: [] });

export class Fleet {
  stopping = false;
  times = noTimes();
  faults = 0;

  /** @param {string} url @param {string} token */
  constructor(url, token) {
    this.url = url;
    this.token = token;
  }

  reset() {
    this.times = noTimes();
    this.faults = 0;
  }

  /**
   * Gives the answer's JSON, or null. Any status but 200 and 204 is a fault, and so is none. Like
   * libcurl, it calls again if the server has just closed a connection that was kept open.
   * @param {http.Agent} agent
   * @param {string} path
   * @param {(string | Buffer)[]} parts
   * @returns {Promise<any>}
   */
  post(agent, path, ...parts) {
    const start = performance.now();
    const length = parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0);
    const headers = { Authorization: `Bearer ${this.token}`, "Content-Length": length };
    return new Promise((resolve) => {
      const fail = () => {
        this.faults++;
        resolve(null);
      };
      const request = http.request(this.url + path, { method: "POST", agent, headers });
      request.on("error", () =>
        request.reusedSocket ? resolve(this.post(agent, path, ...parts)) : fail(),
      );
      request.on("response", (response) => {
        let text = "";
        response.on("error", fail).on("data", (chunk) => (text += chunk));
        response.on("end", () => {
          this.times[path.replace(/.*\//, "")].push(performance.now() - start);
          if (response.statusCode === 200) resolve(JSON.parse(text));
          else if (response.statusCode === 204) resolve(null);
          else fail();
        });
      });
      for (const part of parts) request.write(part);
      request.end();
    });
  }

  /**
   * @param {http.Agent} agent
   * @param {string} name
   * @returns {Promise<Job | null>}
   */
  ask(agent, name) {
    const lease = randomBytes(16).toString("hex");
    const body = { runner: name, labels: ["x86"], sandbox: true, version: "bench", lease };
    return this.post(agent, "/api/v1/leases", JSON.stringify(body));
  }

  /** @param {Job} job @param {number} runMs */
  async renewFor({ id, lease, renew_ms }, runMs) {
    const agent = new http.Agent({ keepAlive: true });
    const body = JSON.stringify({ lease, activity: "Measuring group/7", fraction: 0.4, log: "" });
    for (const end = performance.now() + runMs; performance.now() < end && !this.stopping; ) {
      await sleep(renew_ms);
      await this.post(agent, `/api/v1/runs/${id}/progress`, body);
    }
    agent.destroy();
  }

  /**
   * One runner, until `stopping` is set.
   * @param {string} name
   * @param {number} firstMs how long its first run takes
   */
  async work(name, firstMs) {
    const agent = new http.Agent({ keepAlive: true });
    for (let runMs = firstMs; !this.stopping; runMs = RUN_MS) {
      const job = await this.ask(agent, name);
      if (job) await this.renewFor(job, runMs);
      else await sleep(IDLE_PAUSE_MS);
      if (!job || this.stopping) continue;
      const start = `{"lease":"${job.lease}",`;
      await this.post(agent, `/api/v1/runs/${job.id}/result`, start, upload, "}");
    }
    agent.destroy();
  }
}
