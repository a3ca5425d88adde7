import assert from "node:assert/strict";
import test from "node:test";
import { byName, config } from "./support/bench.js";
import { Workspace } from "./support/workspace.js";

const HEADERS = ["malloc.h", "pthread.h", "stdio.h", "stdlib.h", "string.h", "sys/wait.h", "time.h", "unistd.h"];
const program = (body, before = "") =>
  `${HEADERS.map((name) => `#include <${name}>`).join("\n")}\n${before}\nint main(void) { ${body} }\n`;

/** Benchmarks that only count, unless they say otherwise. */
function project(t, files, benchmarks, build = "cc -g -O0 -fno-builtin -pthread p.c -o p") {
  const yml = config(benchmarks, { build, layouts: "off", defaults: { run: "./p", metric: "allocations" } });
  return new Workspace(t).repo({ ...files, "tare.yml": yml });
}

const counts = (results, name) => ["allocations", "allocated", "peak-heap"].map((end) => results[`${name}/${end}`].head);
const check = async (repo) => byName((await repo.tare(["check", "--json"])).json);

test("one more allocation among 200 an operation fails the gate, and its call site is named", async (t) => {
  const source = (extra) =>
    program(
      `for (int i = 0; i < 100; i++) { parse(); label(); } puts(getenv("LD_PRELOAD") ? "9 ms" : "5 ms");`,
      `void parse(void) { for (int i = 0; i < 200; i++) free(malloc(64)); }\nvoid label(void) { ${extra} }`,
    );
  const settings = { name: "p", metric: "time", format: "lines", also: ["allocations"] };
  const repo = project(t, { "p.c": source("") }, [settings]);
  repo.write({ "p.c": source(`free(strdup("x"));`) });
  for (const flags of [[], ["--sandbox"]]) {
    const { code, json } = await repo.tare(["compare", "--pairs", "8", "--json", ...flags]);
    const { p, "p/allocations": calls, "p/allocated": bytes } = byName(json);
    assert.deepEqual([code, p.head, p.verdict], [1, 5, "unchanged"]);
    assert.deepEqual([calls.verdict, calls.exact, calls.head - calls.base], ["regression", true, 100]);
    assert.deepEqual([bytes.verdict, bytes.exact, bytes.head - bytes.base], ["unchanged", true, 200]);
    assert.equal(json.profiles[0].functions[0].name, "label");
    assert.match(json.profiles[0].note, /^label went from 0 to 100 calls, most at p\.c:10, called from main\./);
  }
  assert.equal((await repo.tare(["compare", "--threshold", "1%", "--filter", "p/allocations"])).code, 0);
});

test("a leak shows in the peak alone, and is put down to where it was allocated", async (t) => {
  const source = (end) =>
    program(
      `for (int i = 0; i < 50; i++) { free(malloc(9000)); char *s = make(); ${end} }`,
      "char *make(void) { return malloc(500); }",
    );
  const repo = project(t, { "p.c": source("free(s);") }, [{ name: "p" }]);
  repo.write({ "p.c": source("") });
  const { json } = await repo.tare(["compare", "--json"]);
  assert.deepEqual(
    json.results.map(({ verdict }) => verdict),
    ["unchanged", "unchanged", "regression"],
  );
  assert.match(json.profiles[0].note, /^make went from 0 to 24500 bytes at the peak/);
});

test("every kind of call counts once, through fork, exec, _exit and any preloaded allocator", async (t) => {
  const source = `#include <malloc.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/wait.h>
    #include <unistd.h>
    #include <new>
    struct alignas(64) Wide { char bytes[64]; };
    int main(int argc, char **argv) {
      if (argc > 2) { free(malloc(1)); _exit(0); }
      if (argc == 1) _exit(0);
      void *p = realloc(malloc(10), 1000000);
      free(reallocarray(p, 2, 10));
      free(calloc(3, 10));
      if (!posix_memalign(&p, 64, 40)) free(p);
      free(aligned_alloc(64, 64)); free(memalign(64, 50)); free(valloc(60)); free(strndup("abcdef", 3));
      delete new int; delete[] new char[70]; delete new Wide; delete new (std::nothrow) char;
      if (!fork()) { free(malloc(2)); _exit(0); }
      wait(0);
    }`;
  const runs = { plain: "./p go", bare: "env -i ./p go", other: "LD_PRELOAD=./other.so ./p go", exec: "./p && ./p a b" };
  // Like jemalloc's, its operator new does not go through malloc.
  const other = `#include <stddef.h>
    extern "C" { void *__libc_malloc(size_t); void *malloc(size_t n) { return __libc_malloc(n); } }
    void *operator new(size_t n) { return __libc_malloc(n); }`;
  const benchmarks = Object.entries({ idle: "./p", ...runs }).map(([name, run]) => ({ name, run }));
  const build = "c++ -std=c++17 -fno-builtin p.cc -o p && cc -shared -fPIC other.cc -o other.so";
  const results = await check(project(t, { "p.cc": source, "other.cc": other }, benchmarks, build));
  const idle = counts(results, "idle");
  const added = (name) => counts(results, name).map((count, i) => count - idle[i]);
  assert.deepEqual(added("plain"), [14, 1000419, 1000000]);
  assert.deepEqual([added("bare"), added("other")], [added("plain"), added("plain")]);
  assert.deepEqual(added("exec"), [idle[0] + 1, idle[1] + 1, 1]);
});

test("a program that cannot be seen says so, and never reads 0 or its shell's count", async (t) => {
  const own = "void *__libc_malloc(size_t); void *malloc(size_t n) { return __libc_malloc(n); }";
  const files = { "p.c": program("free(malloc(1));"), "own.c": program("free(malloc(1));", own) };
  files["direct.c"] = program("mi_malloc(1);", "void *mi_malloc(size_t n) { return 0; }");
  const runs = { static: "./p", wrapped: "./p | cat", own: "./own", direct: "./direct" };
  const benchmarks = Object.entries(runs).map(([name, run]) => ({ name, run, metric: "time", also: ["allocations"] }));
  const results = await check(project(t, files, benchmarks, "cc -static p.c -o p && make own direct"));
  const causes = Object.keys(runs).map((name) => results[`${name}/allocations`].error.split("counted: ")[1]);
  assert.deepEqual(causes.slice(0, 2), ["p is statically linked", "p is statically linked"]);
  assert.match(causes[2], /^own has a malloc of its own/);
  assert.match(causes[3], /^direct calls mimalloc directly/);
  assert.equal(Object.keys(results).length, 8);
});

test("counts that vary are not exact, and those that follow the speed are not compared", async (t) => {
  const spin = "for (volatile int i = 0; i < 2000; i++) continue;";
  const files = {
    // It allocates once more in each process, up to three, so its readings are known.
    "varies.c": program(`int n = system("echo >> runs; exit $(($(wc -l < runs) % 4))") >> 8;
      for (int i = 0; i < 1000 + n; i++) free(malloc(8));`),
    "timed.c": program(`while (clock() < CLOCKS_PER_SEC / 50) { free(malloc(8)); ${spin} }`),
  };
  const benchmarks = ["varies", "timed"].map((name) => ({ name, run: `./${name}` }));
  const repo = project(t, files, benchmarks, "make CFLAGS=-fno-builtin varies timed");
  repo.write({ "timed.c": `${files["timed.c"]}\n` });
  const results = byName((await repo.tare(["compare", "--pairs", "8", "--json"])).json);
  const { exact, verdict, threshold } = results["varies/allocations"];
  assert.deepEqual([exact, verdict, threshold], [false, "unchanged", 2]);
  assert.match(results["timed/allocations"].error, /depends on how fast the program runs/);
});

test("a service's allocations count while the command runs, in all its threads", async (t) => {
  const server = (count) =>
    program(
      `free(malloc(12345)); fclose(fopen("ready", "w")); pthread_t ids[4]; FILE *in = fopen("ask", "r");
       for (int i = 0; i < 4; i++) pthread_create(&ids[i], 0, work, 0);
       for (int i = 0; i < 4; i++) pthread_join(ids[i], 0);
       fclose(fopen("answer", "w")); pause();`,
      `void *work(void *unused) { for (int i = 0; i < ${count}; i++) free(malloc(1)); return 0; }`,
    );
  const service = {
    setup: "mkfifo $TARE_DIR/ask $TARE_DIR/answer",
    start: "p=$PWD/p; cd $TARE_DIR; exec $p",
    ready: "rm $TARE_DIR/ready",
  };
  const run = ": > $TARE_DIR/ask; : < $TARE_DIR/answer";
  const repo = project(t, { "p.c": server(1000) }, [{ name: "s", run, service, timeout: "2s" }]);
  repo.write({ "p.c": server(1001) });
  const { json } = await repo.tare(["compare", "--json", "--filter", "s/allocations"]);
  const [calls] = json.results;
  assert.deepEqual([calls.verdict, calls.head - calls.base], ["regression", 4]);
  assert.ok(calls.base > 4000 && calls.base < 4010, `${calls.base}`);
  assert.equal(json.profiles[0].functions[0].name, "work");
});
