// Time slicing, with real processes. The figures are made up by the programs, so nothing here depends
// on how fast the machine is.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { byName, config } from "./support/bench.js";
import { Workspace, isAlive, until } from "./support/workspace.js";

const PRELUDE = `#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>
#define HEAD (strcmp(getenv("TARE_SIDE"), "head") == 0)
#define SLICED (getenv("TARE_CLOCK") != NULL)
static long ns_of(struct timespec t) { return t.tv_sec * 1000000000 + t.tv_nsec; }
static long now(clockid_t id) { struct timespec t; clock_gettime(id, &t); return ns_of(t); }
static long real_now(void) { struct timespec t; syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &t); return ns_of(t); }
static void burn(long ms) { for (long end = now(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000; now(CLOCK_THREAD_CPUTIME_ID) < end;) continue; }
static void *burner(void *unused) { burn(40); return unused; }
static void *idler(void *unused) { pause(); return unused; }
static void tell(const char *path, const char *word, long value) { FILE *log = fopen(path, "a"); fprintf(log, "%s %ld\\n", word, value); fclose(log); }
`;

/** A project of one C program, and a function that compares it with itself. */
function project(t, body, { flags = "", benchmark = {}, settings = {} } = {}) {
  const ws = new Workspace(t);
  const repo = ws.repo({
    "b.c": `${PRELUDE}int main(int argc, char **argv) {\n${body.replaceAll(/(?<!_)DIR/g, ws.dir)}\n}\n`,
    "tare.yml": config([{ name: "b", run: "./b", format: "lines", ...benchmark }], {
      build: `cc -w -pthread ${flags} b.c -o b`,
      layouts: "off",
      ...settings,
    }),
  });
  const args = ["compare", "HEAD", "HEAD", "--no-skip", "--json", "--samples", "--pairs", "6"];
  const compare = async (...more) => (await repo.tare([...args, ...more])).json.results[0];
  return { ws, repo, args, compare };
}

const FIVE_PERCENT = `burn(30); printf("%g ms\\n", (SLICED ? 120 : 100) * (HEAD ? 1.05 : 1));`;

test("the ratio comes from sliced pairs and the level from unsliced ones", async (t) => {
  const { compare } = project(t, FIVE_PERCENT);
  const result = await compare();
  assert.deepEqual([result.sliced, result.verdict, result.pairs], [true, "regression", 6]);
  assert.ok(Math.abs(result.base - 100) < 1e-9 && Math.abs(result.head - 105) < 1e-9);
  assert.deepEqual(result.samples.map(([base]) => base), Array(6).fill(120));
  assert.deepEqual(result.check_samples.map(([base]) => base), [100]);
  const plain = await compare("--slices", "off");
  assert.deepEqual([plain.sliced, plain.base, plain.check_samples], [false, 100, undefined]);
});

test("slicing works in the sandbox, together with layouts", async (t) => {
  const { compare } = project(t, FIVE_PERCENT, { settings: { layouts: 8 } });
  const result = await compare("--sandbox");
  assert.deepEqual([result.sliced, result.verdict, result.layouts], [true, "regression", 6]);
});

test("a side's clock leaves out the other's turns, and no deadline passes early", async (t) => {
  const { ws, compare } = project(
    t,
    `if (!SLICED) { burn(30); return !puts("1 ms"); }
    long lag = real_now() - now(CLOCK_MONOTONIC), early = 0, backwards = 0, last = 0;
    for (int i = 0; i < 30; i++) { burn(1); backwards += now(CLOCK_MONOTONIC) < last; last = now(CLOCK_MONOTONIC); }
    tell("DIR/log", "lagged", real_now() - now(CLOCK_MONOTONIC) - lag > 10000000);
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    sem_t semaphore; sem_init(&semaphore, 0, 0); pthread_mutex_lock(&mutex);
    int timer = timerfd_create(CLOCK_REALTIME, 0), word = 0; long ticks;
    for (int way = 0; way < 5; way++) {
      long start = real_now(), end = now(CLOCK_REALTIME) + 5000000;
      struct timespec at = {end / 1000000000, end % 1000000000};
      if (way == 0) clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &at, NULL);
      if (way == 1) pthread_cond_timedwait(&condition, &mutex, &at);
      if (way == 2) sem_timedwait(&semaphore, &at);
      if (way == 3) { timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){{0}, at}, NULL); read(timer, &ticks, 8); }
      if (way == 4) syscall(SYS_futex, &word, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, 0, &at, NULL, -1);
      early += real_now() - start < 4000000;
    }
    tell("DIR/log", "early", early); tell("DIR/log", "backwards", backwards); puts("1 ms");`,
  );
  await compare("--pairs", "2");
  const lines = new Set(fs.readFileSync(ws.path("log"), "utf8").trim().split("\n"));
  assert.deepEqual([...lines].sort(), ["backwards 0", "early 0", "lagged 1"]);
});

test("Go's output means the real clock under any name of the format, so it must not wait", async (t) => {
  const body = `burn(110); usleep(50000); printf("BenchmarkB 1 100 ns/op\\n");`;
  for (const format of ["auto", "golang"]) {
    const result = await project(t, body, { benchmark: { format } }).compare("--pairs", "2");
    assert.match(result.note, /it waits, and Go's clock cannot be caught/);
  }
});

test("a wait falls wholly within its side's own time", async (t) => {
  const { ws, compare } = project(
    t,
    `burn(15); long start = now(CLOCK_MONOTONIC); if (HEAD) usleep(60000);
    if (SLICED && HEAD) tell("DIR/log", "waited", now(CLOCK_MONOTONIC) - start);
    burn(100); puts("1 ms");`,
  );
  await compare("--pairs", "4");
  const waits = fs.readFileSync(ws.path("log"), "utf8").match(/\d+/g).map(Number);
  // Counted by turns it would be 30 ms. One may begin just as a turn ends.
  assert.ok(Math.max(...waits) > 55e6, `${waits}`);
});

const FAST = { format: "libtest", clock_speed: 50 };
const libtestLine = (ns) => `printf("test f ... bench: %ld ns/iter (+/- 1) = 3 MB/s\\n", (long)(${ns}));`;

test("under clock_speed, the clock runs fast, waits keep their length and figures are true", async (t) => {
  const { ws, repo, args } = project(
    t,
    `char *log = HEAD ? "DIR/log" : "/dev/null";
    long fast = now(CLOCK_MONOTONIC), real = real_now(), date = now(CLOCK_REALTIME); burn(30);
    tell(log, "fast", now(CLOCK_MONOTONIC) - fast > 50 * 10000000L);
    date = now(CLOCK_REALTIME) - date; tell(log, "dated", date < 2 * (real_now() - real));
    for (int id = CLOCK_REALTIME; id <= CLOCK_MONOTONIC && getenv("WAIT"); id++) {
      long start = real_now(), end = now(id) + 20000000;
      clock_nanosleep(id, TIMER_ABSTIME, &(struct timespec){end / 1000000000, end % 1000000000}, NULL);
      if (real_now() - start > 15000000) tell(log, "waited", id);
    }
    ${libtestLine("HEAD ? 5250 : 5000")}`,
    { benchmark: FAST },
  );
  for (const slices of ["1ms", "off"]) {
    const { json } = await repo.tare([...args, "--slices", slices]);
    const rows = json.results.map((result) => [result.name, result.sliced, Math.round(result.base), result.verdict]);
    assert.deepEqual(rows, [["b/f", slices !== "off", 100, "regression"]], json.results[0].note);
  }
  // Apart, since waits can set the slices aside.
  await repo.tare([...args, "--pairs", "2", "--slices", "off"], { env: { WAIT: "1" } });
  const lines = new Set(fs.readFileSync(ws.path("log"), "utf8").trim().split("\n"));
  assert.deepEqual([...lines].sort(), ["dated 1", "fast 1", "waited 0", "waited 1"]);
});

test("under clock_speed, a static program fails rather than read 50 times too quick", async (t) => {
  const body = `now(CLOCK_MONOTONIC); ${libtestLine(5000)}`;
  const result = await project(t, body, { benchmark: FAST, flags: "-static" }).compare();
  assert.equal(result.verdict, "failed");
  assert.match(result.error, /remove `clock_speed`/);
});

const SET_ASIDE = {
  "write one file": [`fclose(fopen("DIR/shared", "w"));`, /both sides use .*shared/],
  "listen on one socket": [
    `struct { short family; char name[60]; } at = {AF_UNIX, "\\0DIR"};
     if (bind(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&at, sizeof at)) return 1;`,
    /both sides listen on @/,
  ],
  "wait for one lock": [`flock(open("DIR", O_RDONLY), LOCK_EX);`, /waited for the other/],
  "fail beside each other": [
    `if (flock(open("DIR", O_RDONLY), LOCK_EX | LOCK_NB)) return 7;`,
    /beside the other side it exited with status 7/,
  ],
  "have unequal numbers of threads": [
    `for (int i = 0; i < 40 * HEAD; i++) pthread_create(&(pthread_t){0}, NULL, idler, NULL);`,
    /more threads/,
  ],
  "are static programs": ["", /clock cannot be caught/, "-static"],
  "read twice as much when sliced": [
    `if (SLICED) { burn(30); return !printf("%d ms\\n", HEAD ? 315 : 300); }`,
    /figures change too much/,
  ],
  "differ only when sliced": [
    `if (SLICED) { burn(30); return !printf("%d ms\\n", HEAD ? 95 : 100); }`,
    /another ratio/,
  ],
};

for (const [what, [code, reason, flags]] of Object.entries(SET_ASIDE)) {
  test(`sides that ${what} are measured unsliced, and the report says why`, async (t) => {
    const result = await project(t, `${code}\n${FIVE_PERCENT}`, { flags }).compare();
    assert.deepEqual([result.sliced, result.verdict, result.pairs], [false, "regression", 6]);
    assert.ok(Math.abs(result.change - 5) < 1e-3);
    assert.match(result.note, /slicing was set aside/);
    assert.match(result.note, reason);
  });
}

test("a service stops and goes with its client, even in a session of its own", async (t) => {
  const { ws, compare } = project(
    t,
    `char path[99]; sprintf(path, "%s/pid", getenv("TARE_DIR"));
    if (argc > 1) { if (fork()) return 0; setsid(); symlink(getenv("TARE_DIR"), HEAD ? "DIR/head" : "DIR/base");
      FILE *file = fopen(path, "w"); fprintf(file, "%d", getpid()); fclose(file); pause(); }
    burn(30);
    int pid = 0; char state = 0, line[99];
    fscanf(fopen(HEAD ? "DIR/base/pid" : "DIR/head/pid", "r") ?: stdin, "%d", &pid);
    sprintf(line, "/proc/%d/stat", pid);
    if (SLICED) fscanf(fopen(line, "r"), "%*d %*s %c", &state);
    if (SLICED) tell("DIR/log", "stopped", state == 'T');
    puts("1 ms");`,
    { benchmark: { service: { start: "./b serve", ready: 'test -s "$TARE_DIR/pid"' } } },
  );
  assert.equal((await compare("--slices", "5ms")).sliced, true);
  assert.match(fs.readFileSync(ws.path("log"), "utf8"), /stopped 1/);
});

test("nothing stays stopped when all of Tare is killed at once", async (t) => {
  const { ws, repo, args } = project(
    t,
    `if (SLICED) { if (!fork()) { setsid(); tell("DIR/log", "pid", getpid()); } else tell("DIR/log", "pid", getpid());
      tell("DIR/parents", "pid", getppid()); burn(20000); }
    burn(30); puts("1 ms");`,
  );
  const { child, done } = ws.start(args, { cwd: repo.dir });
  const read = (name) =>
    fs.existsSync(ws.path(name)) ? fs.readFileSync(ws.path(name), "utf8").match(/\d+/g).map(Number) : [];
  const stat = (pid) => fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  await until("four processes", () => read("parents").length === 4);
  const pids = read("log");
  t.after(() => pids.filter(isAlive).forEach((pid) => process.kill(pid, "SIGKILL")));
  await until("a stopped one", () => pids.some((pid) => stat(pid)[0] === "T"));
  const spawners = read("parents").filter((pid) => !pids.includes(pid));
  const supervisors = spawners.map((pid) => Number(stat(pid)[1]));
  const ours = [...new Set([child.pid, ...supervisors, ...spawners])];
  // Stopped first, so that none of them gets to clean up after the others.
  for (const signal of ["SIGSTOP", "SIGKILL"]) ours.forEach((pid) => process.kill(pid, signal));
  await until("none to be stopped", () => pids.every((pid) => !isAlive(pid) || stat(pid)[0] !== "T"));
  assert.ok(pids.some(isAlive));
  pids.filter(isAlive).forEach((pid) => process.kill(pid, "SIGKILL"));
  await done;
});

test("busy threads on one CPU are pointed out by check and compare", async (t) => {
  const body = `pthread_t other; pthread_create(&other, NULL, burner, NULL); burn(40);
    pthread_join(other, NULL); puts("1 ms");`;
  const { repo, compare } = project(t, body);
  assert.match((await repo.tare(["check"])).stdout, /keeps 2 threads busy on one CPU.*`cpus: 2`/);
  assert.match((await compare("--pairs", "2")).note, /`cpus: 2`/);
  const wide = await project(t, body, { benchmark: { cpus: 2 } }).compare("--pairs", "2");
  assert.doesNotMatch(wide.note, /threads busy/);
});

test("--cpu, --metric and --slices are obeyed, and bad values are refused", async (t) => {
  const first = fs.readFileSync("/proc/self/status", "utf8").match(/Cpus_allowed_list:\s+(\d+)/)[1];
  const run = "awk '/Cpus_allowed_list/ { print $2 + 1, \"B\" }' /proc/self/status";
  const repo = new Workspace(t).repo({ "tare.yml": config([{ name: "b", run, format: "lines" }]) });
  const compare = (...more) => repo.tare(["compare", "--no-skip", "--pairs", "2", "--json", ...more]);
  assert.equal(byName((await compare("--cpu", first)).json).b.base, Number(first) + 1);
  const { json } = await compare("--metric", "cpu");
  assert.equal(json.results[0].unit, "ms");
  assert.match(json.command, /--metric cpu/);
  for (const [flag, value, message] of [
    ["--cpu", "1-", /not a list of CPUs/],
    ["--cpu", "1000", /CPU 1000 is not one/],
    ["--metric", "speed", /takes time, cpu/],
    ["--slices", "1h", /auto, off or a time/],
  ]) {
    const { code, stderr } = await compare(flag, value);
    assert.deepEqual([code, message.test(stderr)], [2, true], stderr);
  }
});
