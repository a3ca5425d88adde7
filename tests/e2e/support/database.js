// @ts-nocheck -- tests have no types, but bench/ imports this.
// A data folder's database, as an administrator sees it through the sqlite3 program.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { root } from "./workspace.js";

export const fixtures = path.join(root, "tests/fixtures/data");

/** Runs `script` on the file and returns what it printed. */
export function sql(file, script) {
  const options = { input: script, encoding: "utf8", maxBuffer: 1 << 28 };
  return execFileSync("sqlite3", ["-bail", "-cmd", ".timeout 60000", file], options).trimEnd();
}

/** Makes the data folder `dir` from the fixture of a schema, and returns the database's path. */
export function loadFixture(dir, version) {
  const file = path.join(dir, "tare.db");
  fs.mkdirSync(dir, { recursive: true });
  sql(file, fs.readFileSync(path.join(fixtures, `${version}.sql`)));
  return file;
}
