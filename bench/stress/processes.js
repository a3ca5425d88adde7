// What /proc says about processes.
import fs from "node:fs";

/**
 * @param {number | string} pid
 * @param {string} name
 */
function read(pid, name) {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/**
 * The fields of stat from the state on.
 * @param {number | string} pid
 */
const stat = (pid) => read(pid, "stat").replace(/^[^]*\) /, "").split(" ");

/** @typedef {{pid: number, parent: number, name: string, command: string}} Process */

/**
 * All that are alive. A `name` is not used again, as an id is.
 * @returns {Process[]}
 */
export function processes() {
  const ids = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return ids.flatMap((id) => {
    const fields = stat(id);
    if (!fields[0] || fields[0] === "Z") return [];
    const command = read(id, "cmdline").replaceAll("\0", " ");
    return [{ pid: Number(id), parent: Number(fields[1]), name: `${id}@${fields[19]}`, command }];
  });
}

/**
 * @param {number} pid
 * @param {Process[]} all
 * @returns {Process[]}
 */
export function descendants(pid, all = processes()) {
  return all
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...descendants(child.pid, all)]);
}

/**
 * @param {number} pid
 * @param {"VmRSS" | "VmHWM"} field
 */
export const memoryMiB = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(read(pid, "status"))?.[1]) / 1024;

/**
 * The processor time of its threads, without its children's.
 * @param {number} pid
 */
export const cpuMs = (pid) =>
  fs
    .readdirSync(`/proc/${pid}/task`)
    .reduce((sum, task) => sum + Number(read(pid, `task/${task}/schedstat`).split(" ")[0]) / 1e6, 0);
