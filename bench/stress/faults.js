// What breaks around a server. In each case the commit at the gate is a regression, so exit 0 would
// be a false pass, 3 is a refusal, and 1 is the right verdict.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { startProject } from "../../tests/e2e/support/server.js";
import { until } from "../../tests/e2e/support/workspace.js";
import { claim, gist } from "./claims.js";
import { call, pushCall, seeded, sql } from "./subject.js";

/** Timed, so that an emptied program, which ends at once and with success, would read as a gain. */
const files = (/** @type {number} */ seconds) => ({
  "tare.yml":
    "build: cp program built && head -c 1M /dev/zero > ballast\nlayouts: off\nthreshold: 50%\n" +
    "benchmarks:\n  - {name: nap, run: ./built; true, budget: 10s}\n",
  program: `#!/bin/sh\nsleep ${seconds}\n`,
});

/** @param {import("./subject.js").Workspace} ws */
async function setUp(ws) {
  const setting = await startProject(ws, files(0.001), {});
  const { repo, server, project } = setting;
  let step = 0;
  const slower = () => repo.commit({ ...files(0.05), step: `${++step}\n` });
  const gate = () =>
    repo.tare(["gate", "HEAD", "--base", repo.first, "--again"], { env: project.env });
  const hook = (/** @type {string} */ after) =>
    call(server.url + project.hook, pushCall(project, { branch: "master", before: repo.git("rev-parse", `${after}^`), after }));
  return {
    ...{ ...setting, slower, gate, hook },
    /** @param {string} fault @param {RegExp} cause */
    async refuses(fault, cause) {
      const { code, stderr } = await gate();
      const message = stderr.slice(stderr.indexOf("tare:"));
      claim(code === 3 && cause.test(message), `${fault}: the gate exits ${code}: ${gist(message)}`);
    },
    /** @param {string} when */
    async recovers(when) {
      const { code, stderr } = await gate();
      claim(code === 1, `${when}: the gate exits ${code}${code === 1 ? "" : `: ${stderr}`}`);
    },
  };
}

/** @typedef {Awaited<ReturnType<typeof setUp>>} Rig */

/**
 * Fills the disk of `dir`, but for `spareBytes`, and returns what frees it.
 * @param {string} dir
 */
function fill(dir, spareBytes = 0) {
  const file = path.join(dir, "filler");
  const { bavail, bsize } = fs.statfsSync(dir);
  fs.writeFileSync(file, Buffer.alloc(bavail * bsize - spareBytes));
  return () => fs.rmSync(file);
}

/** @param {Rig} rig @param {string} cache */
async function fullDisks(rig, cache) {
  const head = rig.slower();
  sql(rig.server, "PRAGMA wal_checkpoint(TRUNCATE)");
  const freeData = fill(rig.server.data);
  const refused = await rig.hook(head);
  claim(
    refused.status === 503 && /full/.test(refused.text),
    `a full data disk: a webhook gets ${refused.status} ${gist(refused.text)}`,
  );
  await rig.refuses("a full data disk", /full|No space/);
  freeData();
  await rig.recovers("with room again");

  for (const spareBytes of [0, 500_000]) {
    rig.slower();
    const freeCache = fill(cache, spareBytes);
    await rig.refuses(`a runner's disk with ${spareBytes} bytes free`, /full|No space/);
    freeCache();
    await rig.recovers("with room again");
  }
}

/** @param {Rig} rig */
async function lockedDatabase(rig) {
  const head = rig.slower();
  const holder = spawn("sqlite3", [`${rig.server.data}/tare.db`]);
  holder.stdin.write(".timeout 5000\nBEGIN EXCLUSIVE; SELECT 1;\n");
  await once(holder.stdout, "data");
  const refused = await rig.hook(head);
  claim(
    refused.status === 503 && /locked/.test(refused.text),
    `a locked database: a webhook gets ${refused.status} ${gist(refused.text)}`,
  );
  const page = await rig.server.get("/api/v1/runs");
  claim(page.status === 200, `a locked database: reading gets ${page.status}`);
  await rig.refuses("a locked database", /locked/);
  holder.stdin.end();
  await once(holder, "exit");
  await rig.recovers("once unlocked");
}

/** @param {string} dir @returns {string[]} */
const filesUnder = (dir) =>
  fs.readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(dir, entry.name);
    return entry.isDirectory() ? filesUnder(file) : entry.isFile() ? [file] : [];
  });

/** @param {Rig} rig @param {string} cache */
async function corruptCaches(rig, cache) {
  const random = seeded(3);
  const noise = (/** @type {string} */ file) =>
    fs.writeFileSync(file, fs.readFileSync(file).map(() => random() * 256));
  const mirrors = `${rig.server.data}/mirrors`;
  /** @type {[string, string, (file: string) => unknown][]} */
  const damages = [
    ["built programs emptied", cache, (file) => file.endsWith("/built") && fs.truncateSync(file)],
    ["built programs removed", cache, (file) => file.endsWith("/built") && fs.rmSync(file)],
    ["the whole cache emptied", cache, (file) => fs.truncateSync(file)],
    ["the whole cache overwritten", cache, noise],
    ["half of the cache removed", cache, (file) => random() < 0.5 && fs.rmSync(file)],
    ["the server's mirror overwritten", mirrors, noise],
    ["its objects emptied", mirrors, (file) => file.includes("/objects/") && fs.truncateSync(file)],
  ];
  for (const [name, dir, damage] of damages) {
    await until("an idle runner", async () => (await rig.project.runs()).at(-1).finished_ms);
    filesUnder(dir).forEach(damage);
    const { code, stderr } = await rig.gate();
    const message = code === 1 ? "" : `: ${gist(stderr.slice(stderr.indexOf("tare:")))}`;
    claim(code === 1 || (code === 3 && stderr.includes(dir)), `${name}: the gate exits ${code}${message}`);
    if (code === 1) continue;
    for (const entry of fs.readdirSync(dir)) fs.rmSync(path.join(dir, entry), { recursive: true });
    await rig.recovers("once that folder is cleared");
  }
}

/** @param {Rig} rig */
async function vanishedRepository({ repo, server, project, ...rig }) {
  const before = repo.git("rev-parse", "HEAD");
  const after = rig.slower();
  fs.renameSync(repo.dir, `${repo.dir}.gone`);
  const taken = await call(server.url + project.hook, pushCall(project, { branch: "master", before, after }));
  const error = await until("the error", async () => (await server.get(project.path)).json.error);
  claim(taken.status === 202, `no repository: a webhook gets ${taken.status}; the project shows: ${gist(error)}`);
  const gate = await server.ws.tare(["gate", after], { env: project.env });
  claim(gate.code === 3, `no repository: the gate exits ${gate.code}: ${gist(gate.stderr)}`);
  fs.renameSync(`${repo.dir}.gone`, repo.dir);
  await server.settled();
  const made = (await project.runs()).filter((/** @type {any} */ run) => run.head.commit === after);
  claim(made.length === 1, `once it is back: the waiting webhook makes ${made.length} run`);
  await rig.recovers("once it is back");
}

/** @param {import("./subject.js").Workspace} ws */
export default async function faults(ws) {
  const disks = [ws.path("data"), ws.path("cache")];
  for (const dir of disks) {
    fs.mkdirSync(dir);
    execFileSync("mount", ["-t", "tmpfs", "-o", "size=64m", "tmpfs", dir]);
  }
  try {
    const rig = await setUp(ws);
    rig.slower();
    await rig.recovers("with nothing wrong");
    await fullDisks(rig, ws.path("cache"));
    await lockedDatabase(rig);
    await corruptCaches(rig, ws.path("cache"));
    await vanishedRepository(rig);
    const integrity = sql(rig.server, "PRAGMA integrity_check");
    claim(integrity === "ok", `after all that, the integrity check says: ${integrity}`);
  } finally {
    execFileSync("umount", ["--lazy", ...disks]);
  }
}
