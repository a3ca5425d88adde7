// What `make install` leaves: the program, and the man page and completions in real groff, bash and zsh.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Workspace, binary, root } from "./support/workspace.js";

const output = (program, args, options) =>
  execFileSync(program, args, { encoding: "utf8", timeout: 60_000, ...options });
const listed = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const commands = listed(output(binary, ["--help"]), /^ {2}([a-z]+) /gm).filter((c) => c !== "help");
const optionsOf = (command) => listed(output(binary, [command, "--help"]), /^ {2}(--\S+)/gm);

const make = (ws, ...args) => output("make", ["-s", "-o", "build/tare", ...args], { cwd: root, env: ws.env });

function install(t) {
  const ws = new Workspace(t);
  make(ws, "install", `PREFIX=${ws.dir}`);
  ws.env.PATH = `${ws.path("bin")}:${ws.env.PATH}`;
  return ws;
}

test("a staged install works outside the checkout, and uninstall takes all of it away", (t) => {
  const ws = new Workspace(t);
  const place = [`DESTDIR=${ws.path("a stage")}`, "PREFIX=/opt/tare"];
  make(ws, "install", ...place);
  const prefix = ws.path("a stage/opt/tare");
  for (const unit of ["tare", "tare-runner"]) {
    const text = fs.readFileSync(path.join(prefix, `lib/systemd/system/${unit}.service`), "utf8");
    assert.match(text, /^ExecStart=\/opt\/tare\/bin\/tare .*\n(.*\n)*NoNewPrivileges=yes$/m);
  }

  const config = "benchmarks: [{name: count, run: cat count, format: lines, exact: true}]";
  const repo = ws.repo({ "tare.yml": config, count: "100 ms\n" });
  repo.write({ count: "125 ms\n" });
  const { status, stdout } = spawnSync(path.join(prefix, "bin/tare"), ["compare", "--json"], { cwd: repo.dir, env: ws.env });
  assert.deepEqual([status, JSON.parse(stdout).results[0].compare], [1, 80]);

  make(ws, "uninstall", ...place);
  assert.equal(output("find", [ws.path("a stage"), "!", "-type", "d"]), "");
});

test("the man page has every command with every option, and groff finds no fault", (t) => {
  const page = install(t).path("share/man/man1/tare.1");
  const { stdout, stderr } = spawnSync("groff", ["-ww", "-man", "-Tascii", "-P-cbou", page]);
  assert.equal(String(stderr), "");
  const sections = String(stdout).split(/^ {3}(?=[a-z]+$)/m);
  assert.ok(commands.length > 0);
  for (const command of commands) {
    const section = sections.find((text) => text.startsWith(`${command}\n`));
    for (const option of optionsOf(command).filter((name) => name !== "--help")) {
      assert.match(section, new RegExp(`^ {7}${option}\\b`, "m"));
    }
  }
});

test("bash completes commands, options and branches, and leaves values to the shell", (t) => {
  const ws = install(t);
  const repo = ws.repo({ file: "" });
  repo.git("branch", "m$(touch${IFS}ran)");
  const script = `. "$0"; COMP_WORDS=(tare "$@"); COMP_CWORD=$#
    _tare tare "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"; printf '%s\\n' "\${COMPREPLY[@]}"`;
  const complete = (...words) =>
    output("bash", ["-c", script, ws.path("share/bash-completion/completions/tare"), ...words], {
      cwd: repo.dir,
      env: ws.env,
    }).split("\n").filter(Boolean);
  assert.deepEqual(complete("ini"), ["init"]);
  for (const command of commands) assert.deepEqual(complete(command, "--"), optionsOf(command));
  assert.deepEqual(complete("compare", "--strict", "ma"), ["master"]);
  assert.deepEqual(complete("compare", "--patch", "ma"), []);
  assert.deepEqual(complete("project", ""), listed(output(binary, ["project", "--help"]), /tare project ([a-z]+)/g));
  assert.ok(!fs.existsSync(path.join(repo.dir, "ran")));
});

test("zsh completes a command, an option, a file and a branch", (t) => {
  const ws = install(t);
  const repo = ws.repo({ "fix.patch": "" });
  const script = `zmodload zsh/zpty; zpty shell zsh -fi
    zpty -w shell "fpath=($0 \\$fpath); autoload compinit; compinit -uD; echo READY\\$?"
    zpty -r shell text '*READY0*'
    zpty -w shell $'tare compa\\t--patc\\tfi\\tmas\\t\\C-aprint -r GOT$? \\C-eEND$?'
    zpty -r shell text '*GOT0*END0*'; print -r -- "$text"`;
  const text = output("zsh", ["-fc", script, ws.path("share/zsh/site-functions")], {
    cwd: repo.dir,
    env: { ...ws.env, TERM: "dumb", EDITOR: "", VISUAL: "" },
  });
  assert.match(text, /GOT0 tare compare --patch=fix\.patch master ?END0/);
});
