// What `make install` leaves: the program, and the man page and completions in real groff, bash and zsh.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { Workspace, binary, root } from "./support/workspace.js";

const output = (program, args, options) =>
  execFileSync(program, args, { encoding: "utf8", timeout: 60_000, ...options });
const listed = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const commands = listed(output(binary, ["--help"]), /^ {2}([a-z]+) /gm).filter((c) => c !== "help");
const optionsOf = (command) => listed(output(binary, [command, "--help"]), /^ {2}(--\S+)/gm);

const make = (ws, ...args) => output("make", ["-s", "-o", "build/tare", ...args], { cwd: root, env: ws.env });

const installed = new Workspace({ after });
make(installed, "install", `PREFIX=${installed.dir}`);
installed.env.PATH = `${installed.path("bin")}:${installed.env.PATH}`;

test("a staged install works outside the checkout, and uninstall takes all of it away", (t) => {
  const ws = new Workspace(t);
  const place = [`DESTDIR=${ws.path("a stage")}`, "PREFIX=/opt/tare"];
  make(ws, "install", ...place);
  const prefix = ws.path("a stage/opt/tare");
  for (const unit of ["tare", "tare-runner"]) {
    const text = fs.readFileSync(path.join(prefix, `lib/systemd/system/${unit}.service`), "utf8");
    assert.match(text, /^ExecStart=\/opt\/tare\/bin\/tare .*\n(.*\n)*NoNewPrivileges=yes$/m);
  }

  fs.accessSync(path.join(prefix, "share/tare/post-receive"), fs.constants.X_OK);

  const config = "benchmarks: [{name: count, run: cat count, format: lines, exact: true}]";
  const repo = ws.repo({ "tare.yml": config, count: "100 ms\n" });
  repo.write({ count: "125 ms\n" });
  const { status, stdout } = spawnSync(path.join(prefix, "bin/tare"), ["compare", "--json"], { cwd: repo.dir, env: ws.env });
  assert.deepEqual([status, JSON.parse(stdout).results[0].compare], [1, 80]);

  make(ws, "uninstall", ...place);
  assert.equal(output("find", [ws.path("a stage"), "!", "-type", "d"]), "");
});

test("the man page has every command with every option, and groff finds no fault", () => {
  const page = installed.path("share/man/man1/tare.1");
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

test("bash completes commands, options and branches, and leaves values to the shell", () => {
  const repo = installed.repo({ file: "" });
  repo.git("branch", "m$(touch${IFS}ran)");
  const script = `. "$0"; COMP_WORDS=(tare "$@"); COMP_CWORD=$#
    _tare tare "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"; printf '%s\\n' "\${COMPREPLY[@]}"`;
  const complete = (...words) =>
    output("bash", ["-c", script, installed.path("share/bash-completion/completions/tare"), ...words], {
      cwd: repo.dir,
      env: installed.env,
    }).split("\n").filter(Boolean);
  assert.deepEqual(complete("ini"), ["init"]);
  for (const command of commands) assert.deepEqual(complete(command, "--"), optionsOf(command));
  assert.deepEqual(complete("compare", "--strict", "ma"), ["master"]);
  assert.deepEqual(complete("compare", "--patch", "ma"), []);
  assert.deepEqual(complete("backfill", "ma"), ["master"]);
  assert.deepEqual(complete("project", ""), ["add", "set", "show", "list"]);
  assert.deepEqual(complete("project", "set", "a", "--forge", "git"), ["github", "gitlab", "gitea"]);
  assert.ok(!fs.existsSync(path.join(repo.dir, "ran")));
});

test("zsh completes commands, actions, options, choices, files and branches", () => {
  const repo = installed.repo({ "fix.patch": "" }, "other");
  const cases = [
    ["compa\t--patc\tfi\tmas\t", "compare --patch=fix.patch master"],
    ["proj\tsh\t", "project show"],
    ["project set a --forge=gite\t--forge-tok\tfi\t", "project set a --forge=gitea --forge-token-file=fix.patch"],
    ...commands.map((command) => [`${command}\t--hel\t`, `${command} --help`]),
  ];
  const script = `zmodload zsh/zpty; zpty shell zsh -fi
    zpty -w shell "fpath=($0 \\$fpath); autoload compinit; compinit -uD; echo READY\\$?"
    zpty -r shell text '*READY0*'
    for keys; do
      zpty -w shell "tare $keys"$'\\C-aprint -r GOT$? \\C-e END$?'
      zpty -r shell text '*GOT0*END0*'; print -r -- "$text"
    done`;
  const text = output("zsh", ["-fc", script, installed.path("share/zsh/site-functions"), ...cases.map(([keys]) => keys)], {
    cwd: repo.dir,
    env: { ...installed.env, TERM: "dumb", EDITOR: "", VISUAL: "" },
  });
  assert.deepEqual(listed(text, /GOT0 tare (.*) END0/g), cases.map(([, line]) => line));
});
