import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { config } from "./support/bench.js";
import { Workspace } from "./support/workspace.js";

// The head's `checked` is ten times the work. The figure is made up, so the verdict is sure, and has a
// trace of noise, as a timing does. It can also serve the work, or ask for it.
const SOURCE = `
  #include <arpa/inet.h>
  #include <stdio.h>
  #include <stdlib.h>
  #include <time.h>
  #include <unistd.h>
  static volatile int sink;
  static inline __attribute__((always_inline)) void checked(void) { for (int i = 0; i < N; i++) sink++; }
  __attribute__((noinline)) void allocate(void) { checked(); }
  __attribute__((noinline)) void other(void) { for (int i = 0; i < 3000; i++) sink++; }
  static void work(int out) {
    struct timespec now;
    for (int i = 0; TIMED ? clock() < CLOCKS_PER_SEC / 30 : i < 1000; i++) allocate(), other();
    clock_gettime(CLOCK_MONOTONIC, &now);
    dprintf(out, "%d.%09ld ms\\n", 3000 + N, now.tv_nsec);
  }
  int main(int argc, char **argv) {
    if (argc < 2) return work(1), 0;
    struct sockaddr_in at = {AF_INET, htons(atoi(getenv("TARE_PORT"))), {htonl(INADDR_LOOPBACK)}};
    int s = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    char reply[99] = "";
    if (*argv[1] == 'a') return connect(s, (void *)&at, sizeof at) || write(s, "", 1) < 1 || read(s, reply, 98) < 1 || puts(reply) < 0;
    setsockopt(s, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(s, (void *)&at, sizeof at) || listen(s, 9)) return 1;
    for (int c; (c = accept(s, 0, 0)) >= 0; close(c))
      if (read(c, &on, 1) == 1) work(c);
  }`;

const perfOptions = ["-e", "cpu-clock:u", "--no-bpf-event", "-N", "-o", "/dev/null"];
const noPerf = spawnSync("perf", ["record", ...perfOptions, "true"]).status !== 0 && "perf cannot record here";

function project(t, benchmark, timed = 0) {
  const ws = new Workspace(t);
  const build = `cc -O1 -g -DN=$(cat n) -DTIMED=${timed} main.c -o main`;
  const yml = config([{ name: "b", format: "lines", run: "./main", ...benchmark }], { build, layouts: "off" });
  const repo = ws.repo({ "main.c": SOURCE, n: "300", "tare.yml": yml });
  repo.write({ n: "3000" });
  const compare = (flags, env) => repo.tare(["compare", "--pairs", "3", "--budget", "1ms", "--json", ...flags], { env });
  return { ws, compare };
}

test("perf names an inlined function, in a benchmark of fixed duration", { skip: noPerf }, async (t) => {
  const { ws, compare } = project(t, {}, 1);
  const { code, json } = await compare(["--sandbox", "--profiler", "perf", "--report", ws.path("flames.svg")]);
  const [{ profiler, functions, stacks, error }] = json.profiles;
  assert.deepEqual([code, error, profiler, functions[0].name, stacks], [1, null, "perf", "checked", undefined]);
  assert.match(fs.readFileSync(ws.path("flames.svg"), "utf8"), /<title>checked: \+\d/);
});

const SERVED = { run: "./main ask", service: { start: "./main serve" } };

test("perf looks into a service", { skip: noPerf }, async (t) => {
  const { json } = await project(t, SERVED).compare(["--sandbox", "--profiler", "perf", "--samples"]);
  const [{ functions, stacks }] = json.profiles;
  assert.equal(functions[0].name, "checked");
  assert.ok(stacks.some(([stack]) => stack === "main;main;work;allocate;checked"));
});

test("where perf fails, Callgrind counts, in a service too", async (t) => {
  const { ws, compare } = project(t, SERVED);
  ws.file("bin/perf", "#!/bin/sh\necho 'No permission' >&2; exit 255\n");
  const { json } = await compare(["--profile"], { PATH: `${ws.path("bin")}:${process.env.PATH}` });
  const [{ profiler, functions, error }] = json.profiles;
  assert.deepEqual([error, profiler, functions[0].name, functions[0].clear], [null, "callgrind", "allocate", true]);
  assert.equal(Math.round(functions[0].head / functions[0].base), 10);
});

test("where perf singles out nothing, instructions are counted", async (t) => {
  const { ws, compare } = project(t, {});
  const flat = "printf 'main\\n\\t1 work (/main)\\n'";
  ws.file("bin/perf", `#!/bin/sh\n[ $1 = record ] || ${flat}\n`);
  const env = { PATH: `${ws.path("bin")}:${process.env.PATH}` };
  const first = async (...flags) => {
    const [{ profiler, functions, note }] = (await compare(flags, env)).json.profiles;
    return [profiler, functions[0].name, /perf singled out no function/.test(note)];
  };
  assert.deepEqual(await first("--profile", "--profile-time", "1h"), ["callgrind", "allocate", true]);
  assert.deepEqual(await first("--profiler", "perf"), ["perf", "work", false]);
});

test("a profiler that breaks or hangs leaves the verdict as it is", async (t) => {
  const { ws, compare } = project(t, {});
  const cases = [
    ["echo out of order >&2; exit 9", [], /perf exited with status 9[^]*out of order/],
    ["sleep 600", ["--profile-time", "200ms"], /did not finish within 0.2 s/],
  ];
  for (const [script, flags, message] of cases) {
    ws.file("bin/perf", `#!/bin/sh\n${script}\n`);
    const env = { PATH: `${ws.path("bin")}:${process.env.PATH}` };
    const { code, json } = await compare(["--profiler", "perf", ...flags], env);
    assert.deepEqual([code, json.state, json.verdict], [1, "done", "regression"]);
    assert.match(json.profiles[0].error, message);
  }
});
