// @ts-nocheck -- tests have no types, but bench/ imports this.
// Projects for real runners. Their benchmarks print a figure from the tree, so no verdict depends
// on the machine's timing.
import fs from "node:fs";
import { isAlive, until } from "./workspace.js";

export const benchmark = (name, run) =>
  `  - {name: ${name}, run: '${run}', format: lines, exact: true, min_pairs: 2, timeout: 20s}\n`;
export const config = (build = "true", more = "") =>
  `build: '${build}'\nlayouts: off\nbenchmarks:\n${benchmark("speed", "cat speed")}${more}`;
export const files = (...args) => ({ "tare.yml": config(...args), speed: "100 tps\n" });

export const childrenOf = (pid) =>
  fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);
export const gone = (pid) => until(`the end of ${pid}`, () => !isAlive(pid));

/** Files whose build, outside a sandbox, writes its process id and then waits for the file `go`. */
export function stalledFiles(ws) {
  const wait = `until [ -e ${ws.path("go")} ]; do sleep 0.05; done`;
  return files(`echo building now; echo $$ > ${ws.path("pid")}; ${wait}`);
}

/** Waits for such a build, and gives its process id. */
export async function nextBuild(ws) {
  const read = () => fs.existsSync(ws.path("pid")) && fs.readFileSync(ws.path("pid"), "utf8");
  const pid = Number(await until("a build", read));
  fs.rmSync(ws.path("pid"));
  return pid;
}
