// The tests of the server and the runner, and a burst of webhooks, under ThreadSanitizer.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { root } from "../../tests/e2e/support/workspace.js";
import { claim, remark } from "./claims.js";

/** @param {import("./subject.js").Workspace} ws */
export default async function threads(ws) {
  const files = fs
    .readdirSync(`${root}/tests/e2e`)
    .map((name) => `${root}/tests/e2e/${name}`)
    .filter((file) => file.endsWith(".js") && /support\/server\.js/.test(fs.readFileSync(file, "utf8")));
  const env = {
    ...process.env,
    TARE_TEST_BINARY: "build/tsan/tare",
    TSAN_OPTIONS: `log_path=${ws.path("report")} atexit_sleep_ms=0`,
    STRESS_SCALE: "0.1",
  };
  /** @param {string[]} args */
  const node = (...args) => spawnSync(process.execPath, args, { cwd: root, env, encoding: "utf8" }).stdout;
  const tap = node("--test", "--test-reporter=tap", ...files);
  const [passed, failed] = [tap.match(/^ok (?!.* # SKIP)/gm) ?? [], tap.match(/^not ok .*/gm) ?? []];
  claim(passed.length && !failed.length, `${passed.length} tests of ${files.length} files pass, and ${failed.length} fail`);
  for (const line of [...failed, ...(tap.match(/^ok .* # SKIP.*/gm) ?? [])]) remark(line);
  const burst = /(\d+) of \1 webhooks/.exec(node("bench/stress/main.js", "webhooks"));
  claim(burst, `${burst?.[0] ?? "not all webhooks"} sent at once are acknowledged`);

  const reports = fs.readdirSync(ws.dir).map((name) => fs.readFileSync(ws.path(name), "utf8"));
  claim(!reports.length, `ThreadSanitizer reports on ${reports.length} processes`);
  for (const report of reports.slice(0, 3)) console.log(report.slice(0, 4000));
}
