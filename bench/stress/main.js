// Usage: node bench/stress/main.js PART...
// Runs each part in a workspace of its own, and exits 1 if any claim does not hold.
import { spawnSync } from "node:child_process";
import { Workspace } from "../../tests/e2e/support/workspace.js";
import { claim } from "./claims.js";

/** @param {string} part */
async function runPart(part) {
  console.log(`\n== ${part}`);
  const ws = new Workspace({ after() {} });
  try {
    await (await import(`./${part}.js`)).default(ws);
  } catch (error) {
    claim(false, `${part} broke off: ${error instanceof Error ? error.stack : error}`);
  } finally {
    await ws.close();
  }
}

for (const part of process.argv.slice(2)) {
  // Its small disks are mounted where nothing else sees them, which needs no root.
  if (part === "faults" && !process.env.STRESS_OWN_MOUNTS) {
    const again = ["--map-root-user", "--mount", process.execPath, process.argv[1], part];
    const env = { ...process.env, STRESS_OWN_MOUNTS: "1" };
    if (spawnSync("unshare", again, { env, stdio: "inherit" }).status !== 0) process.exitCode = 1;
  } else {
    await runPart(part);
  }
}
