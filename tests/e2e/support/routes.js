// The server's routes, read from its tables, so that a test of all routes misses no new one.
import fs from "node:fs";
import path from "node:path";
import { root } from "./workspace.js";

/** Gives [{method, path, role}]; `path` has ":" for a project, "#" for a run and "$" for a number. */
export function routes() {
  const dir = path.join(root, "server/api");
  const row = /\{"(GET|POST|PUT|DELETE)",\s+"(\/[^"*]*)",\s+\w+,\s+ROLE_(\w+)/g;
  return fs
    .readdirSync(dir)
    .flatMap((name) => [...fs.readFileSync(path.join(dir, name), "utf8").matchAll(row)])
    .map(([, method, path, role]) => ({ method, path, role: role.toLowerCase() }));
}
