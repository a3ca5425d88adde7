// Each limit just under and far over, with memory capped, and a tenth of the size beside it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { startProject } from "../../tests/e2e/support/server.js";
import { until } from "../../tests/e2e/support/workspace.js";
import { claim, gist } from "./claims.js";
import { cpuMs } from "./processes.js";
import { call, figureFiles, manyCommits, MIB, pushCall, sql } from "./subject.js";

const CAP = `--data=${1024 * MIB}`;
const MOST_GROWTH = 15;

/** @typedef {{taken: boolean, said: string, ms: number}} Outcome */
/** @typedef {import("./subject.js").Workspace} Workspace */

/**
 * @param {string} name
 * @param {RegExp} refusal what the message must name
 * @param {(share: number) => Promise<Outcome>} attempt with that share of the limit
 */
async function tryLimit(name, refusal, attempt, farOver = 10) {
  const [tenth, under, over] = [await attempt(0.099), await attempt(0.99), await attempt(farOver)];
  const growth = under.ms / tenth.ms;
  claim(
    tenth.taken && under.taken && growth < MOST_GROWTH,
    `${name}: just under takes ${under.ms.toFixed(0)} ms, ${growth.toFixed(1)} times a tenth of it` +
      (under.taken ? "" : `, and fails: ${gist(under.said)}`),
  );
  claim(
    !over.taken && refusal.test(over.said) && over.ms < 2 * under.ms + 100,
    `  ${farOver} times over, after ${over.ms.toFixed(0)} ms: ${gist(over.said)}`,
  );
}

/**
 * @param {Pick<Workspace, "tare">} place
 * @param {string[]} args
 * @returns {Promise<Outcome>}
 */
async function command(place, args) {
  const start = performance.now();
  const { code, stdout, stderr } = await place.tare(args, { through: ["prlimit", CAP] });
  const said = stderr.includes("tare:") ? stderr.slice(stderr.indexOf("tare:")) : stdout;
  return { taken: code === 0, said, ms: performance.now() - start };
}

/** @param {string} line @param {number} bytes */
const lines = (line, bytes) => Buffer.alloc(bytes - (bytes % line.length), line);

/** @param {Workspace} ws */
async function localLimits(ws) {
  const repo = ws.repo(figureFiles(), "local");
  const check = (/** @type {string} */ config, /** @type {string[]} */ ...more) =>
    command(repo, ["check", "--config", ws.file("outside.yml", config), ...more]);
  const one = (/** @type {string} */ run) =>
    `layouts: off\nbenchmarks:\n  - {name: b, run: "${run}", format: lines}\n`;

  await tryLimit("a patch, unpacked", /32 MiB/, (share) => {
    const line = "+a line of the new file that this patch makes\n";
    const body = lines(line, Math.floor(share * 32 * MIB));
    const start = `--- /dev/null\n+++ b/new\n@@ -0,0 +1,${body.length / line.length} @@\n`;
    fs.writeFileSync(ws.path("large.gz"), gzipSync(Buffer.concat([Buffer.from(start), body]), { level: 1 }));
    return command(repo, ["compare", "master", "--patch", ws.path("large.gz")]);
  });
  await tryLimit("a benchmark's output", /64 MiB/, (share) =>
    check(one(`echo 5 tps; yes some words between | head -c ${Math.floor(share * 64 * MIB)}`)),
  );
  await tryLimit("an imported file", /64 MiB/, (share) => {
    const line = "BenchmarkSort-8   \t  120000\t      9841 ns/op\t     512 B/op\t       3 allocs/op\n";
    fs.writeFileSync(ws.path("import.txt"), lines(line, Math.floor(share * 64 * MIB)));
    return command(ws, ["import", "import.txt", "--dry-run"]);
  });
  await tryLimit("tare.yml's size", /1 MiB/, (share) =>
    check(one("echo 5 tps") + lines("# a line of comment\n", Math.floor(share * MIB))),
  );
  await tryLimit("tare.yml's benchmarks", /10,?000/, (share) => {
    const values = Array.from({ length: Math.floor(share * 100) }, (_, i) => i);
    const hundred = Array.from({ length: 100 }, (_, i) => i);
    const params = `params: {a: [${values}], b: [${hundred}]}`;
    const config = `layouts: off\nbenchmarks:\n  - {name: "b/{a}/{b}", run: "true", ${params}}\n`;
    return check(config, "--filter", "b/1/1");
  });
  // No valid file is that deep, so just under the limit it must be refused for its shape alone.
  const deep = (/** @type {number} */ levels) => check(`build: ${"[".repeat(levels)}${"]".repeat(levels)}\n`);
  const [under, over] = [await deep(30), await deep(400_000)];
  claim(!/32/.test(under.said), `tare.yml's depth: 31 levels are read: ${gist(under.said)}`);
  claim(/32/.test(over.said), `  400,000 levels, after ${over.ms.toFixed(0)} ms: ${gist(over.said)}`);
}

/** @param {import("./subject.js").Setting} setting */
async function bodyLimits({ repo, server, project }) {
  /** @param {string} path @param {Parameters<typeof call>[1]} options */
  const send = async (path, options) => {
    const { status, text, ms } = await call(server.url + path, options);
    return { taken: status === 202, said: `${status} ${text}`, ms };
  };
  await tryLimit("a webhook", /413.*25 MiB/, (share) => {
    const commit = { id: repo.first, message: "words ".repeat(50), modified: ["src/a.c", "src/b.c"] };
    const count = Math.floor((share * 25 * MIB) / (JSON.stringify(commit).length + 1));
    const push = { branch: "master", before: repo.first, after: repo.first };
    return send(project.hook, pushCall(project, { ...push, commits: Array(count).fill(commit) }));
  });
  await tryLimit("uploaded patches", /limit of (32|48) MiB/, (share) => {
    const diff = lines("+a line\n", Math.floor(share * 32 * MIB)).toString("base64");
    const body = JSON.stringify({ patches: [{ name: "large", diff }] });
    const headers = { Authorization: `Bearer ${project.token}` };
    return send(`${project.path}/runs`, { method: "POST", headers, body });
  });
}

/** @param {Workspace} ws @param {import("./subject.js").Setting["server"]} server */
async function logLimit(ws, server) {
  const repo = ws.repo(figureFiles(), "talkative");
  const project = await server.addProject("talkative", repo);
  for (const share of [0.49, 25]) {
    const bytes = Math.floor(share * 4 * MIB);
    const build = `echo FIRST; yes a line of the build | head -c ${bytes}; echo LAST; cp speed built`;
    const base = repo.commit(figureFiles(build));
    const { id } = (await project.post("runs", { base, head: repo.commit({ a: `${share}` }) })).json;
    await ws.tare(["runner", "--once"], { env: project.env, through: ["prlimit", CAP] });
    const { state } = await server.run(id);
    const { text } = await server.get(`/api/v1/runs/${id}/log`);
    const whole = text.length > 2 * bytes;
    claim(
      state === "done" && /^FIRST$[^]*LAST$/m.test(text) && text.length <= 4 * MIB + 200 && whole === share < 1,
      `a log of ${((2 * bytes) / MIB).toFixed(1)} MiB is stored as ${(text.length / MIB).toFixed(1)}, with its start and end`,
    );
  }
}

/** @param {Workspace} ws @param {import("./subject.js").Setting["server"]} server */
async function queueLimit(ws, server) {
  const { pid } = server.process.child;
  await tryLimit(
    "a project's queue (the server's processor time)",
    /429.*10,?000/,
    async (share) => {
      const name = `queue${Math.round(share * 1000)}`;
      const repo = ws.repo({ a: "1" }, name);
      const project = await server.addProject(name, repo);
      const commits = manyCommits(repo, Math.round(share * 10_000));
      const head = commits[commits.length - 1];
      repo.git("update-ref", "refs/heads/master", head);
      const startMs = cpuMs(pid);
      await call(server.url + project.hook, pushCall(project, { branch: "master", before: repo.first, after: head }));
      const queued = async () => (await server.get(project.path)).json.queued;
      const all = async () => (await sleep(500), (await queued()) >= Math.min(commits.length, 10_000));
      await until("the runs", all, 300_000);
      const ms = cpuMs(pid) - startMs;
      const start = performance.now();
      const { status, text } = await project.post("runs", { head, again: true });
      const taken = status === 202;
      return { taken, said: `${status} ${text}`, ms: taken ? ms : performance.now() - start };
    },
    3,
  );
  const most = sql(server, "SELECT count(*) FROM runs WHERE state = 'queued' GROUP BY project_id ORDER BY 1 DESC LIMIT 1");
  claim(most === "10000", `  that queue holds ${most} runs`);
}

/** @param {Workspace} ws */
export default async function limits(ws) {
  await localLimits(ws);
  const setting = await startProject(ws);
  execFileSync("prlimit", [`--pid=${setting.server.process.child.pid}`, CAP]);
  await bodyLimits(setting);
  await logLimit(ws, setting.server);
  await queueLimit(ws, setting.server);
}
