// kill -9 of the server, its embedded runner and a second runner, while webhooks arrive.
import { setTimeout as sleep } from "node:timers/promises";
import { startProject } from "../../tests/e2e/support/server.js";
import { until } from "../../tests/e2e/support/workspace.js";
import { claim, remark, scaled } from "./claims.js";
import { descendants, processes } from "./processes.js";
import { call, figureFiles, manyCommits, pushCall, seeded, sql } from "./subject.js";

const KILLS = scaled(200);
const GRACE_MS = 10_000;

/** Counts each time that a run is ended, which the server's own tables would not show. */
const AUDIT = `CREATE TABLE endings (run_id INTEGER);
  CREATE TRIGGER audit AFTER UPDATE OF state ON runs WHEN new.state NOT IN ('queued', 'running')
  BEGIN INSERT INTO endings VALUES (new.id); END`;

/**
 * Pushes a commit now and then, and repeats old deliveries between, until `state.stop`.
 * @param {import("./subject.js").Setting} setting
 * @param {{stop: boolean, sent: number, acknowledged: Set<string>}} state
 */
async function keepPushing({ repo, server, project }, state) {
  const random = seeded(11);
  const commits = [repo.first, ...manyCommits(repo, 20 * KILLS)];
  for (let newest = 0; !state.stop && newest + 1 < commits.length; await sleep(random() * 60)) {
    const fresh = !newest || random() < 0.12;
    if (fresh) repo.git("update-ref", "refs/heads/master", commits[++newest]);
    const at = fresh ? newest : 1 + Math.floor(random() * newest);
    const push = { branch: "master", before: commits[at - 1], after: commits[at] };
    const { status } = await call(server.url + project.hook, pushCall(project, push));
    state.sent++;
    if (status === 202) state.acknowledged.add(push.after);
  }
}

/**
 * @param {import("./subject.js").Setting} setting
 * @param {Set<string>} acknowledged
 */
function checkRuns({ server }, acknowledged) {
  const rows = sql(
    server,
    `SELECT head, state, (SELECT count(*) FROM endings WHERE run_id = id),
       (SELECT count(*) FROM results WHERE run_id = id), coalesce(verdict, '') FROM runs`,
  )
    .split("\n")
    .map((row) => row.split("|"));
  const once = [...acknowledged].filter((commit) => {
    const own = rows.filter(([head]) => head === commit);
    return own.length === 1 && own[0][2] === "1";
  });
  claim(
    once.length === acknowledged.size && once.length > 0,
    `${once.length} of ${acknowledged.size} acknowledged pushes have one run that ended once`,
  );
  const done = rows.filter(([, state]) => state === "done");
  const right = done.filter(([, , , results, verdict]) => results === "1" && verdict !== "failed");
  claim(right.length === done.length, `${right.length} of ${done.length} done runs have their result`);
  const failed = sql(server, "SELECT count(*), substr(error, 1, 150) FROM runs WHERE state = 'failed' GROUP BY 2");
  const lost = Number(sql(server, "SELECT count(*) FROM runs WHERE state = 'failed' AND lost_runners >= 3"));
  claim(
    done.length + lost === rows.length,
    `${rows.length - done.length} runs failed, ${lost} of them for having lost three runners`,
  );
  if (failed) remark(failed);
  const integrity = sql(server, "PRAGMA integrity_check; PRAGMA foreign_key_check");
  claim(integrity === "ok", `the database's integrity check says: ${integrity}`);
}

/** @param {import("./subject.js").Workspace} ws */
export default async function kills(ws) {
  // The build leaves a process in a session of its own, which only its argument gives away.
  const stray = `sleep 900.${process.pid}`;
  const files = figureFiles(`setsid ${stray} >/dev/null 2>&1 & sleep 0.05; cp speed built`);
  const setting = await startProject(ws, files, { flags: ["--lease", "5s"] });
  const { server, project } = setting;
  sql(server, AUDIT);
  const env = { ...project.env, TARE_CACHE: ws.path("cache2"), TARE_LOCK: ws.path("lock2") };
  let runner = ws.start(["runner"], { env });
  const state = { stop: false, sent: 0, acknowledged: new Set() };
  const pushing = keepPushing(setting, state);

  const random = seeded(7);
  const counts = { server: 0, embedded: 0, runner: 0 };
  const orphans = new Set();
  const kill = (/** @type {number} */ pid) => {
    for (const { name } of descendants(pid)) orphans.add(name);
    process.kill(pid, "SIGKILL");
  };
  while (counts.server + counts.embedded + counts.runner < KILLS) {
    await sleep(random() * 700);
    const choice = random();
    const { child } = server.process;
    const embedded = descendants(child.pid).find(({ parent, command }) => parent === child.pid && / runner /.test(command));
    if (choice < 0.5) {
      const ended = new Promise((resolve) => child.once("exit", resolve));
      kill(child.pid);
      counts.server++;
      await ended;
      await server.start();
    } else if (choice < 0.75 && embedded) {
      kill(embedded.pid);
      counts.embedded++;
    } else if (choice >= 0.75) {
      kill(Number(runner.child.pid));
      counts.runner++;
      runner = ws.start(["runner"], { env });
    }
  }
  state.stop = true;
  await pushing;
  remark(
    `${KILLS} kills: ${counts.server} of the server, ${counts.embedded} of its runner, ` +
      `${counts.runner} of another; ${state.sent} webhooks sent`,
  );

  await server.settled();
  const idle = async () => (await project.runs()).every((/** @type {any} */ run) => run.finished_ms);
  await until("the queue to empty", async () => (await sleep(500), idle()), 600_000);
  kill(Number(runner.child.pid));
  kill(server.process.child.pid);
  const survivors = () =>
    processes().filter(
      ({ name, command }) => orphans.has(name) || command.includes(stray) || command.includes(ws.dir),
    );
  await until("the orphans", () => !survivors().length, GRACE_MS).catch(() => {});
  claim(!survivors().length, `${survivors().length} of ${orphans.size} child processes survived`);
  for (const { pid, command } of survivors()) remark(`${pid} ${command}`);
  checkRuns(setting, state.acknowledged);
}
