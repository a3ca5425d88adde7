// How many webhooks a second are acknowledged, beside how often the same disk can sync.
import fs from "node:fs";
import http from "node:http";
import { startProject } from "../../tests/e2e/support/server.js";
import { until } from "../../tests/e2e/support/workspace.js";
import { claim, remark, scaled } from "./claims.js";
import { call, inParallel, manyCommits, pushCall, sql } from "./subject.js";

const COUNT = scaled(5000);
const SENDERS = 16;

/** @param {string} dir */
function syncsPerSecond(dir) {
  const fd = fs.openSync(`${dir}/sync-probe`, "w");
  const start = performance.now();
  let syncs = 0;
  for (; performance.now() - start < 1000; syncs++) {
    fs.writeSync(fd, Buffer.alloc(4096));
    fs.fsyncSync(fd);
  }
  fs.closeSync(fd);
  return syncs;
}

/** @param {import("./subject.js").Workspace} ws */
export default async function webhooks(ws) {
  const { repo, server, project } = await startProject(ws);
  const commits = [repo.first, ...manyCommits(repo, COUNT)];
  repo.git("update-ref", "refs/heads/master", commits[COUNT]);
  // About the 8 kB of a real push.
  const listed = Array.from({ length: 10 }, () => ({ id: repo.first, message: "words ".repeat(120) }));
  const calls = commits
    .slice(1)
    .map((after, i) => pushCall(project, { branch: "master", before: commits[i], after, commits: listed }));
  const syncs = syncsPerSecond(ws.dir);

  const agent = new http.Agent({ keepAlive: true });
  /** @type {number[]} */
  const times = [];
  const start = performance.now();
  await inParallel(COUNT, SENDERS, async (i) => {
    const { status, ms } = await call(server.url + project.hook, { agent, ...calls[i] });
    if (status === 202) times.push(ms);
  });
  const rate = (1000 * times.length) / (performance.now() - start);
  await server.stop("SIGKILL");
  agent.destroy();
  times.sort((a, b) => a - b);
  claim(
    times.length === COUNT && rate >= Math.min(500, syncs),
    `${times.length} of ${COUNT} webhooks from ${SENDERS} senders acknowledged, ${rate.toFixed(0)} a second; ` +
      `the disk syncs ${syncs} times a second`,
  );
  remark(`99 in 100 were answered within ${times[Math.floor(0.99 * times.length)].toFixed(0)} ms`);

  await server.start();
  const restart = performance.now();
  const waiting = async () => !/^tare_deliveries_waiting 0$/m.test((await server.get("/metrics")).text);
  await until("the deliveries", async () => !(await waiting()), 600_000);
  const runs = Number(sql(server, "SELECT count(DISTINCT head) FROM runs WHERE origin = 'push'"));
  claim(
    runs === COUNT,
    `killed at the last answer, the server had made ${runs} runs ` +
      `${((performance.now() - restart) / 1000).toFixed(0)} s after its restart`,
  );
}
