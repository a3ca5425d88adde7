// A project whose commits say how much slower they are, and a runner that answers the server's real
// protocol from that with seeded samples. It makes long histories, alerts and bisections in seconds.
import assert from "node:assert/strict";
import { until } from "../../e2e/support/workspace.js";

export const hostileName = `<img src=x onerror=alert(1)> "a" & b?c=%2F#d'[*`;
export const hostileSubject = `</title><script>alert(2)</script> ${"long".repeat(40)}`;

const [PAIRS, LAYOUTS, NOISE] = [32, 16, 0.008];
const machine = { id: "m1", cpu: "A CPU", cores: 8, kernel: "Linux 6.1", toolchain: "gcc 12.2" };

/** Roughly normal numbers, always the same. */
function gaussian(seed = 1) {
  const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  return () => 2 * (uniform() + uniform() + uniform() - 1.5);
}

/** A time that is `ratio` times as long on the head, on a machine that is `pace` times as slow. */
function resultOf(name, ratio, pace, normal) {
  const base = 8 * pace;
  const samples = Array.from({ length: PAIRS + 6 }, (_, i) => {
    const moment = base * (1 + 0.02 * normal());
    const [cell, asBuilt] = [i % LAYOUTS, i >= PAIRS];
    return [moment, moment * ratio * (1 + NOISE * normal()), cell, cell >> 2, i % 2 > 0, asBuilt];
  });
  const error = (100 * NOISE) / Math.sqrt(PAIRS);
  const seen = ratio * (1 + (error / 100) * normal());
  const [compare, change] = [100 / seen, 100 * (seen - 1)];
  const verdict = change >= 2 ? "regression" : change <= -2 ? "improvement" : "unchanged";
  const [low, high] = [compare - 3 * error, compare + 3 * error];
  return {
    ...{ name, benchmark: name, verdict, unit: "ms", better: "lower", threshold: 2, samples },
    ...{ base, head: base * seen, change, compare, low, high, ruled_out: Math.max(0, 100 - low) },
    ...{ pairs: PAIRS, layouts: LAYOUTS, standard_error: error, noise: 100 * NOISE, seconds: 4 },
  };
}

/** All of the loss is in a function of the name `hostileName`. */
function profileOf({ name, change }) {
  const stacks = [
    ["bench;main;run", 20, 20],
    [`bench;main;run;alloc`, 45, 44.8],
    [`bench;main;run;alloc;${hostileName}`, 0, change],
    ["bench;main;run;free", 30, 30.2],
    ["bench;main;setup", 5, 5],
  ];
  const functions = stacks
    .map(([path, base, head]) => ({ name: path.split(";").at(-1), base, head, gain: head - base }))
    .map((cost) => ({ ...cost, clear: cost.gain > 1 }))
    .sort((a, b) => b.gain - a.gain);
  return {
    ...{ benchmark: name, result: name, profiler: "perf", event: "cpu-clock", functions, stacks },
    ...{ samples: { base: 8000, head: 8000 }, total: { base: 100, head: 100 + change } },
  };
}

export class Scripted {
  #normal = gaussian();
  #pace = 1;

  constructor(repo, project, names) {
    Object.assign(this, { repo, project, names, server: project.server, pushed: repo.first });
    this.slowness = new Map([[repo.first, {}]]);
  }

  /** Commits; `losses` has percentages by benchmark, which later commits keep. */
  commit(subject, losses = {}) {
    const levels = { ...this.slowness.get(this.repo.git("rev-parse", "HEAD")) };
    for (const [name, loss] of Object.entries(losses))
      levels[name] = (levels[name] ?? 1) * (1 + loss / 100);
    const commit = this.repo.commit({}, subject);
    this.slowness.set(commit, levels);
    return commit;
  }

  /** Announces what master has gained, and measures it. */
  async push() {
    const before = this.pushed;
    await this.project.push("master", before, (this.pushed = this.repo.git("rev-parse", "master")));
    await this.work();
  }

  /** Ends a leased run. */
  async finish(job) {
    this.#pace *= 1 + 0.012 * this.#normal();
    const names = this.names.filter((name) => !job.filters?.length || job.filters.includes(name));
    const results = names.map((name) => {
      const [base, head] = [job.base, job.head].map((each) => this.slowness.get(each)[name] ?? 1);
      return resultOf(name, head / base, this.#pace * base, this.#normal);
    });
    const lost = results.filter(({ verdict }) => verdict === "regression");
    const reply = await this.server.finish(job, {
      ...{ state: "done", verdict: "unchanged", machine, results, confidence: 99, seed: 7 },
      command: `tare compare ${job.base.slice(0, 12)} ${job.head.slice(0, 12)} --filter '*' --seed 7`,
      profiles: job.profile ? lost.slice(0, 1).map(profileOf) : [],
    });
    assert.equal(reply.status, 200, reply.text);
  }

  /** Measures all that is queued, and all that the server queues in answer to it. */
  async work() {
    const { server, project } = this;
    for (let settled = false; ;) {
      const asking = { runner: "scripted", sandbox: true };
      const { json: job } = await server.post("/api/v1/leases", asking, project.token);
      if (job) await this.finish({ ...job, token: project.token });
      else if (settled) return;
      else await analysed(server);
      settled = !job;
    }
  }
}

export function analysed(server) {
  return until("the histories", async () =>
    /^tare_histories_waiting 0$/m.test((await server.get("/metrics")).text),
  );
}

/** Adds the project `name` to `server`, with these benchmarks. */
export async function scriptedProject(server, name, benchmarks, ...flags) {
  const repo = server.ws.repo({ a: "1\n" }, name);
  return new Scripted(repo, await server.addProject(name, repo, ...flags), benchmarks);
}
