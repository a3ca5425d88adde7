// Whether renewing a lease disturbs a real runner's samples. A proxy makes renewals frequent and
// notes when each passes; a sample that met one is compared with the sample before it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { startProject } from "../../tests/e2e/support/server.js";
import { until } from "../../tests/e2e/support/workspace.js";
import { quantile } from "./figures.js";

const RENEW_MS = 25;
const MARGIN_MS = 1; // a runner works on a renewal before the proxy sees it, and after

const nowMs = () => Number(process.hrtime.bigint()) / 1e6;

/** @param {string} cpus @param {number | string} pid @param {string[]} flags */
const pin = (cpus, pid, ...flags) => execFileSync("taskset", [...flags, "-pc", cpus, String(pid)]);

/** @param {number | string} pid of a process or a thread */
const cpusOf = (pid) =>
  fs.readFileSync(`/proc/${pid}/status`, "utf8").match(/Cpus_allowed_list:\s*(\S+)/)?.[1] ?? "";

/**
 * @param {string} url the server's
 * @param {number[]} renewals gets their times
 */
async function startProxy(url, renewals) {
  const agent = new http.Agent({ keepAlive: true });
  const proxy = http.createServer((request, response) => {
    const { method, headers } = request;
    if (request.url?.endsWith("/progress")) renewals.push(nowMs());
    const passed = http.request(url + request.url, { method, headers, agent }, async (answer) => {
      const body = (await text(answer)).replace(/"renew_ms":\s*\d+/, `"renew_ms":${RENEW_MS}`);
      response.writeHead(answer.statusCode ?? 502).end(body);
    });
    request.pipe(passed).on("error", () => response.destroy());
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", () => resolve(null)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (proxy.unref().address());
  return `http://127.0.0.1:${port}`;
}

/**
 * Whether a sample met a renewal depends on its start alone: by their ends, slow samples would meet
 * more of them.
 * @param {number[][]} samples each one's start and end
 * @param {number[]} renewals
 */
function judge(samples, renewals) {
  const lengths = samples.map(([start, end]) => end - start);
  const usualMs = quantile(lengths, 0.5);
  /** @param {number} i @param {number} marginMs */
  const meets = (i, marginMs) =>
    renewals.some((at) => Math.abs(at - samples[i][0] - usualMs / 2) < usualMs / 2 + marginMs);
  const changes = lengths.flatMap((length, i) =>
    i && meets(i, -MARGIN_MS) && !meets(i - 1, MARGIN_MS) ? [length / lengths[i - 1] - 1] : [],
  );
  assert.ok(changes.length > 10, "too few samples met a renewal");
  const reach = 0.98 / Math.sqrt(changes.length); // of the median's 95% interval, in ranks
  const [median, low, high] = [0.5, 0.5 - reach, 0.5 + reach].map((share) =>
    (100 * quantile(changes, share)).toFixed(2),
  );
  return [usualMs.toFixed(1), changes.length, `${median}% (${low} to ${high})`];
}

/**
 * Gives two rows: as the runner is, and with its renewing thread moved to the CPU that measures,
 * which shows that the method can see a disturbance.
 * @param {import("../../tests/e2e/support/workspace.js").Workspace} ws
 * @param {number} windowMs
 */
export async function timeRenewals(ws, windowMs) {
  const log = ws.file("samples", "");
  const { repo, server, project } = await startProject(ws, {
    "chase.c": fs.readFileSync(new URL("chase.c", import.meta.url), "utf8"),
    "tare.yml": `build: cc -O2 chase.c -o chase\nlayouts: off\nbudget: 1h\nbenchmarks:
  - {name: chase, run: ./chase ${log}, min_pairs: 100000, inputs: [side]}\n`,
    side: "base\n",
  });
  await project.set("--sandbox", "no");
  await project.post("runs", { head: repo.commit({ side: "head\n" }) });
  /** @type {number[]} */
  const renewals = [];
  const env = { ...project.env, TARE_SERVER: await startProxy(server.url, renewals) };
  const { pid } = ws.start(["runner"], { env }).child;
  const allowed = cpusOf(process.pid);
  const cpus = allowed.split(/[-,]/);
  assert.ok(cpus.length > 1, "this takes two CPUs");
  for (const other of [process.pid, server.process.child.pid]) pin(cpus[0], other, "-a");
  await until("a sample", () => fs.statSync(log).size);

  const watch = async () => {
    fs.truncateSync(log);
    await sleep(windowMs);
    const lines = fs.readFileSync(log, "utf8").split("\n").slice(0, -1);
    return judge(lines.map((line) => line.split(" ").map(Number)), renewals);
  };
  const rows = [["off the CPU that measures, as it is", ...(await watch())]];
  const threads = fs.readdirSync(`/proc/${pid}/task`).filter((id) => id !== String(pid));
  for (const thread of threads) pin(cpus[cpus.length - 1], thread);
  rows.push(["moved onto that CPU", ...(await watch())]);
  pin(allowed, process.pid, "-a");
  return rows;
}
