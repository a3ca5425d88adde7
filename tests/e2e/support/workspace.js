// @ts-nocheck -- tests have no types, but bench/ imports this.
// A private folder for one test: real git repositories, and the real binary with a cache and a
// machine lock of its own.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
/** TARE_TEST_BINARY names another build, such as one under a sanitizer. */
export const binary = path.resolve(root, process.env.TARE_TEST_BINARY ?? "build/tare");

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(what, probe, timeoutMs = 60_000) {
  for (const start = Date.now(); Date.now() - start < timeoutMs; await sleep(25)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** Whether the process exists and is not a zombie. */
export function isAlive(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Writes files under `dir`; null removes one, and one that starts with "#!" is executable. */
function writeFiles(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (text === null) fs.rmSync(file);
    else fs.writeFileSync(file, text, { mode: String(text).startsWith("#!") ? 0o755 : 0o644 });
  }
}

export class Workspace {
  /** `t` is the test's context; all is stopped and removed when the test ends. */
  constructor(t) {
    this.dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tare-test-")));
    this.started = [];
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(TARE_|GIT_|MAKE|MFLAGS)/.test(name),
    );
    this.env = {
      ...Object.fromEntries(inherited),
      TARE_CACHE: this.path("cache"),
      TARE_LOCK: this.path("machine.lock"),
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_AUTHOR_NAME: "Tare tests",
      GIT_AUTHOR_EMAIL: "tests@example.invalid",
      GIT_COMMITTER_NAME: "Tare tests",
      GIT_COMMITTER_EMAIL: "tests@example.invalid",
    };
    t.after(() => this.close());
  }

  async close() {
    for (const { child } of this.started) child.kill("SIGTERM");
    await Promise.all(this.started.map(({ done }) => done));
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  path(...parts) {
    return path.join(this.dir, ...parts);
  }

  /** Writes a file outside any repository and returns its path. */
  file(name, text) {
    writeFiles(this.dir, { [name]: text });
    return this.path(name);
  }

  /**
   * Starts tare, after the words of `through` if there are any. `output` grows as it prints; `done`
   * gives {code, signal, stdout, stderr}.
   */
  start(args, { cwd = this.dir, env = {}, through = [] } = {}) {
    const stdio = ["ignore", "pipe", "pipe"];
    const [program, ...words] = [...through, binary, ...args];
    /** @type {any} */
    const child = spawn(program, words, { cwd, env: { ...this.env, ...env }, stdio });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    }
    const done = new Promise((resolve) => {
      child.on("close", (code, signal) => resolve({ code, signal, ...output }));
    });
    this.started.push({ child, done });
    return { child, output, done };
  }

  /** Runs tare to its end; with --json, `json` is what it printed. */
  async tare(args, options) {
    const outcome = await this.start(args, options).done;
    const printed = args.includes("--json") && outcome.stdout;
    return { ...outcome, json: printed ? JSON.parse(outcome.stdout) : undefined };
  }

  /** Makes a repository on the branch master, with `files` as its first commit. */
  repo(files, name = "repo") {
    const dir = this.path(name);
    const options = { cwd: dir, env: this.env, stdio: "pipe", maxBuffer: Infinity };
    const git = (...args) =>
      execFileSync("git", args, options).toString().trimEnd();
    const write = (more) => writeFiles(dir, more);
    const commit = (more, message = "Change") => {
      write(more);
      git("add", "-A");
      git("commit", "-q", "--allow-empty", "-m", message);
      return git("rev-parse", "HEAD");
    };
    fs.mkdirSync(dir, { recursive: true });
    git("init", "-q", "-b", "master");
    const first = commit(files, "Start");
    const tare = (args, options) => this.tare(args, { cwd: dir, ...options });
    return { dir, first, git, write, commit, tare };
  }
}
