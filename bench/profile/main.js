// Usage: node bench/profile/main.js [SETTING | FUNCTION]...   (through `make bench-profile`)
// Slows one function of the allocator at a time, and exits 1 unless every profile puts it first.
import fs from "node:fs";
import { config } from "../../tests/e2e/support/bench.js";
import { startServer } from "../../tests/e2e/support/server.js";
import { root, Workspace } from "../../tests/e2e/support/workspace.js";

/** Each gets `nops` idle instructions at its start. */
const PLANTS = [
  { name: "generation_alloc", file: "generation.c", nops: 10, run: "fifo --context generation --chunk 8" },
  { name: "ac_allocset_free", file: "allocset.c", nops: 10, run: "fifo --context allocset --chunk 64" },
  { name: "slab_alloc", file: "slab.c", nops: 24, run: "fifo --context slab --chunk 64" },
  { name: "bump_alloc", file: "bump.c", nops: 16, run: "reset --context bump --retain 1MB" },
  { name: "ac_block_acquire", file: "block.c", nops: 500, run: "fifo --context generation --chunk 2048" },
  { name: "ac_cache_get", file: "cache.c", nops: 24, run: "cache --access hit" },
];
const SETTINGS = ["local", "server"].flatMap((place) => ["default", "perf", "callgrind"].map((tool) => `${place}-${tool}`));

/** @typedef {ReturnType<Workspace["repo"]>} Repository */
/** @typedef {(planted: string) => Promise<any>} Measure Gives the run. */

/** A repository of the allocator, with a branch for each plant. @param {Workspace} ws */
function makeRepository(ws) {
  const benchmarks = PLANTS.map(({ name, run }) => ({ name, run: `build/bench ${run}`, format: "lines" }));
  const repo = ws.repo({ "tare.yml": config(benchmarks, { build: "make -j2 bench", layouts: 16 }) });
  for (const part of ["Makefile", "bench", "include", "src"]) {
    fs.cpSync(`${root}/alloc_core/${part}`, `${repo.dir}/${part}`, { recursive: true });
  }
  repo.commit({});
  for (const { name, file, nops } of PLANTS) {
    const source = fs.readFileSync(`${root}/alloc_core/src/${file}`, "utf8");
    const start = new RegExp(`\\b${name}\\([^)]*\\)\\n\\{\\n`);
    if (!start.test(source)) throw new Error(`${file} no longer has ${name}`);
    repo.git("checkout", "-q", "-b", name, "master");
    repo.commit({ [`src/${file}`]: source.replace(start, `$&__asm__ volatile(".rept ${nops}; nop; .endr");\n`) });
  }
  return repo;
}

/** @param {Repository} repo @param {string} profiler @returns {Measure} */
function locally(repo, profiler) {
  const flags = profiler === "default" ? ["--profile"] : ["--profiler", profiler];
  return async (name) => (await repo.tare(["compare", "master", name, "--filter", name, ...flags, "--json"])).json;
}

/** A server picks its own profiler, so the one that is not wanted is made to refuse.
 * @param {Workspace} ws @param {Repository} repo @param {string} profiler @returns {Promise<Measure>} */
async function onServer(ws, repo, profiler) {
  fs.mkdirSync(ws.path("bin"));
  if (profiler !== "default") ws.file(profiler === "perf" ? "bin/valgrind" : "bin/perf", "#!/bin/sh\nexit 255\n");
  Object.assign(ws.env, { PATH: `${ws.path("bin")}:${process.env.PATH}` });
  const server = await startServer(ws, { flags: /** @type {any} */ (["--expose", ws.path("bin")]) });
  const { env } = await server.addProject("allocator", repo);
  return async (name) => {
    const { json } = await repo.tare(["gate", name, "--base", "master", "--filter", name, "--json"], { env });
    if (!json.sandboxed) throw new Error("the server's run had no sandbox");
    return json;
  };
}

/** @param {string} setting @param {string} planted @param {any} run */
function report(setting, planted, run) {
  const [{ change, verdict }] = run.results;
  const { functions = [], profiler, error = "no profile" } = run.profiles[0] ?? {};
  const named = functions.slice(0, 2).map((/** @type {any} */ { name, gain, clear }) =>
    `${name} +${gain.toFixed(1)}${clear ? "" : " (noise)"}`);
  const right = functions[0]?.name === planted && (setting.endsWith(profiler) || setting.endsWith("default"));
  if (!right) process.exitCode = 1;
  const loss = `${Math.abs(change).toFixed(1)}% ${verdict}`;
  console.log(`| ${[setting, planted, loss, profiler, named[0] ?? error, named[1], right ? "ok" : "MISS"].join(" | ")} |`);
}

/** Those that the arguments name, or else all. @param {string[]} names */
function chosen(names) {
  const named = names.filter((name) => process.argv.includes(name));
  return named.length ? named : names;
}

console.log(`| where | slowed | loss | profiler | first | second | |\n${"|---".repeat(7)}|`);
const home = new Workspace({ after() {} });
try {
  const repo = makeRepository(home);
  for (const setting of chosen(SETTINGS)) {
    const [place, profiler] = setting.split("-");
    const ws = new Workspace({ after() {} });
    ws.env.TARE_CACHE = home.env.TARE_CACHE;
    try {
      const measure = place === "local" ? locally(repo, profiler) : await onServer(ws, repo, profiler);
      for (const name of chosen(PLANTS.map((plant) => plant.name))) report(setting, name, await measure(name));
    } finally {
      await ws.close();
    }
  }
} finally {
  await home.close();
}
