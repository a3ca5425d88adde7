// A project to put under stress, and ways to look into its server.
import { execFileSync } from "node:child_process";
import http from "node:http";
import { sql as runSql } from "../../tests/e2e/support/database.js";
import { pushEvent, sealed } from "../../tests/e2e/support/payloads.js";

/** @typedef {import("../../tests/e2e/support/workspace.js").Workspace} Workspace */
/** @typedef {ReturnType<Workspace["repo"]>} Repo */
/** @typedef {Awaited<ReturnType<typeof import("../../tests/e2e/support/server.js").startProject>>} Setting */

export const MIB = 1 << 20;

/**
 * A benchmark that prints the figure in the tree, so that the right verdict is known.
 * @param {string} build
 */
export const figureFiles = (build = "cp speed built") => ({
  "tare.yml":
    `build: '${build}'\nlayouts: off\nbenchmarks:\n` +
    "  - {name: speed, run: cat built, format: lines, exact: true, min_pairs: 2}\n",
  speed: "100 tps\n",
});

/**
 * Makes `count` commits after master, under a ref that no fetch brings, and returns their hashes.
 * @param {Repo} repo
 * @param {number} count
 */
export function manyCommits(repo, count) {
  const from = repo.git("rev-parse", "master");
  let input = `reset refs/made/all\nfrom ${from}\n\n`;
  for (let i = 0; i < count; i++) {
    input += `commit refs/made/all\ncommitter T <t@example.invalid> ${1.7e9 + i} +0000\n`;
    input += `data <<.\nStep ${i}\n.\nM 644 inline step\ndata <<.\n${i}\n.\n\n`;
  }
  execFileSync("git", ["fast-import", "--quiet", "--force"], { cwd: repo.dir, input });
  return repo.git("rev-list", "--reverse", `${from}..refs/made/all`).split("\n");
}

/**
 * @param {Setting["server"]} server
 * @param {string} query
 */
export const sql = (server, query) => runSql(`${server.data}/tare.db`, query);

/**
 * A signed push, as `call` takes it.
 * @param {Setting["project"]} project
 * @param {{branch: string, before: string, after: string, commits?: unknown[]}} push
 */
export const pushCall = (project, push) => ({
  method: "POST",
  ...sealed(pushEvent("github", push), project.secret),
});

/**
 * Leaner than fetch, and without an `agent` on a connection of its own. Status 0 is no answer.
 * @param {string} url
 * @param {http.RequestOptions & {body?: string | Buffer}} options
 * @returns {Promise<{status: number, text: string, ms: number}>}
 */
export function call(url, { body, ...options } = {}) {
  const bytes = typeof body === "string" ? Buffer.from(body) : body;
  const start = performance.now();
  return new Promise((resolve) => {
    const end = (/** @type {number} */ status, /** @type {string} */ text) =>
      resolve({ status, text, ms: performance.now() - start });
    const request = http.request(url, { agent: false, ...options }, (response) => {
      let text = "";
      response.on("data", (piece) => (text += text.length < 1000 ? piece : ""));
      response.on("close", () => end(response.complete ? Number(response.statusCode) : 0, text));
    });
    request.on("error", (error) => end(0, error.message));
    request.end(bytes);
  });
}

/**
 * Calls `job` with each number below `count`, `width` at a time.
 * @param {number} count
 * @param {number} width
 * @param {(index: number) => Promise<unknown>} job
 */
export async function inParallel(count, width, job) {
  let next = 0;
  const work = async () => {
    while (next < count) await job(next++);
  };
  await Promise.all(Array.from({ length: width }, work));
}

/**
 * Numbers from 0 up to 1, the same for a seed.
 * @param {number} seed
 */
export const seeded = (seed) => () => (seed = (seed * 48271) % 2147483647) / 2147483647;
