// Connections that misbehave, and bodies that come all at once.
import { once } from "node:events";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { madeResult, madeRun, startProject } from "../../tests/e2e/support/server.js";
import { claim, scaled } from "./claims.js";
import { memoryMiB } from "./processes.js";
import { call, inParallel, MIB, pushCall } from "./subject.js";

const PROBES = 100;

/** @param {string} path @param {number} size */
const posting = (path, size) => `POST ${path} HTTP/1.1\r\nHost: x\r\nContent-Length: ${size}\r\n\r\n`;

/**
 * What each kind of client sends at first, and whether it then trickles or closes its half.
 * @type {{first: string, trickles?: boolean, halfCloses?: boolean}[]}
 */
const KINDS = [
  { first: "" },
  { first: "GET /healthz HTTP/1.1\r\nX-Slow: ", trickles: true },
  { first: posting("/hooks/demo", 60_000), trickles: true },
  { first: "GET /api/v1/runs HTTP/1.1\r\nHost: x\r\n\r\n" },
  { first: `${posting("/hooks/demo", 100)}{`, halfCloses: true },
  { first: "GET /api/v1/runs HTTP/1.1\r\nHost: x\r\n\r\n", halfCloses: true },
];

/**
 * Opens `count` connections, which never read, and returns what closes them.
 * @param {string} url
 * @param {number} count
 * @param {typeof KINDS} kinds
 */
async function gather(url, count, kinds) {
  const { hostname: host, port } = new URL(url);
  /** @type {net.Socket[]} */
  const sockets = [];
  await inParallel(count, 50, async (i) => {
    const socket = net.connect({ host, port: Number(port), allowHalfOpen: true }).pause();
    sockets[i] = socket;
    await once(socket, "connect");
    socket.on("error", () => {}).write(kinds[i % kinds.length].first);
    if (kinds[i % kinds.length].halfCloses) socket.end();
  });
  const trickle = () => sockets.forEach((s, i) => kinds[i % kinds.length].trickles && s.write("x"));
  const timer = setInterval(trickle, 1000);
  return () => {
    clearInterval(timer);
    for (const socket of sockets) socket.destroy();
  };
}

/**
 * @param {import("./subject.js").Setting} setting
 * @param {string} name
 * @param {number} mostMiB
 */
async function probe({ repo, server, project }, name, mostMiB) {
  const times = [];
  let answered = 0;
  for (let i = 0; i < PROBES; i++, await sleep(20)) {
    const push = { branch: `probe-${performance.now()}`, before: repo.first, after: repo.first };
    const health = await call(`${server.url}/healthz`);
    const hook = await call(server.url + project.hook, pushCall(project, push));
    answered += Number(health.status === 200) + Number(hook.status === 202);
    times.push(health.ms, hook.ms);
  }
  const slowestMs = Math.max(...times);
  const peakMiB = memoryMiB(server.process.child.pid, "VmHWM");
  claim(
    answered === 2 * PROBES && slowestMs < 5000 && peakMiB < mostMiB,
    `${name}: ${answered} of ${2 * PROBES} health checks and webhooks answered, the slowest in ` +
      `${slowestMs.toFixed(0)} ms; the server's peak so far is ${peakMiB.toFixed(0)} MiB`,
  );
}

/**
 * Sends many bodies at once while it probes.
 * @param {import("./subject.js").Setting} setting
 * @param {string} name
 * @param {string} path
 * @param {Parameters<typeof call>[1]} options
 * @param {number} mostMiB
 */
async function flood(setting, name, path, options, mostMiB) {
  const count = scaled(100);
  /** @type {Record<number, number>} */
  const statuses = {};
  const sending = inParallel(count, count, async () => {
    const { status } = await call(setting.server.url + path, options);
    statuses[status] = (statuses[status] ?? 0) + 1;
  });
  await probe(setting, `${count} ${name} at once`, mostMiB);
  await sending;
  const { pid } = setting.server.process.child;
  const [peak, now] = [memoryMiB(pid, "VmHWM"), memoryMiB(pid, "VmRSS")];
  claim(
    !statuses[0] && peak < mostMiB && now < 64,
    `  their answers: ${JSON.stringify(statuses)}; peak ${peak.toFixed(0)} MiB, then ${now.toFixed(0)}`,
  );
}

/** @param {import("./subject.js").Workspace} ws */
export default async function crowd(ws) {
  const setting = await startProject(ws);
  const { repo, server, project } = setting;
  await project.post("runs", { head: repo.commit({ a: "2\n" }) });
  const run = madeRun([madeResult("x", 100, "unchanged")]);
  await server.finish(await server.lease(project.token), run, "a line of the log\n".repeat(220_000));

  const unread = [{ first: "GET /api/v1/runs/1/log HTTP/1.1\r\nHost: x\r\n\r\n" }];
  for (const [name, count, kinds, mostMiB] of /** @type {const} */ ([
    ["idle, trickling, unread and half-closed", 1000, KINDS, 64],
    ["idle and trickling, past the limit", 6000, KINDS.slice(0, 3), 256],
    ["that ask for 4 MB and read nothing", 1000, unread, 512],
  ])) {
    const close = await gather(server.url, scaled(count), kinds);
    await probe(setting, `${scaled(count)} connections, ${name}`, mostMiB);
    close();
  }

  const unsigned = { method: "POST", body: Buffer.alloc(24 * MIB, " ") };
  await flood(setting, "unsigned bodies of 24 MiB", project.hook, unsigned, 512);
  // The most values that are not refused unread.
  const body = Buffer.from(`{"commits": [${"{},".repeat(3_500_000)}{}]}`.padEnd(60 * MIB));
  const costly = { method: "POST", body, headers: { Authorization: `Bearer ${project.token}` } };
  await flood(setting, "imports of 60 MiB, the costliest to parse,", `${project.path}/imports`, costly, 1536);
}
