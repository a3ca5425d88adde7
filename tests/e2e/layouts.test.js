// The program reports where its own functions lie, so what relinking does can be read off exactly.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { byName, config } from "./support/bench.js";
import { RUST_BUILDS, TWO_SETS, assertBalanced, counted, measure } from "./support/toolchains.js";
import { Workspace } from "./support/workspace.js";

const SOURCES = {
  "lib.c": `
    __attribute__((noinline)) static long one(void) { return (long)one; }
    __attribute__((noinline)) static long two(void) { return (long)two; }
    long place(void) { return one() % 64; }
    long gap(void) { return two() - one(); }`,
  "main.c": `
    #include <stdio.h>
    long place(void), gap(void);
    int main(void) { printf("place %ld B\\ngap %ld B\\n", place(), 10000 + gap()); }`,
  "CMakeLists.txt": `
    cmake_minimum_required(VERSION 3.10)
    project(p C)
    add_library(l SHARED lib.c)
    add_executable(prog main.c)
    target_link_libraries(prog l)`,
  "configure.ac": "AC_INIT([p], [1])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
  "Makefile.in": "prog: main.o lib.o\n\t@CC@ $^ -o $@\n\trm $^\nCFLAGS = @CFLAGS@\n",
};

const BUILDS = {
  "gcc, compiling and linking at once": "gcc -O2 main.c lib.c -o prog",
  "a compiler named by its path": "/usr/bin/gcc -O2 main.c lib.c -o prog",
  "clang, with a static library":
    "clang -O2 -Werror -c lib.c && ar rcs libl.a lib.o && clang -O2 main.c -L. -ll -o prog",
  "g++ and lld": "g++ -O2 -fuse-ld=lld main.c lib.c -o prog",
  "lld, with hundreds of functions and unused sections dropped": `seq 300 | sed 's/.*/int f&(void) { return &; }/' >more.c &&
    gcc -O2 -fuse-ld=lld -rdynamic -Wl,--gc-sections,--fatal-warnings main.c more.c lib.c -o prog`,
  "gold, with a response file": "echo main.c lib.c >list && gcc -O2 -fuse-ld=gold @list -o prog",
  mold: "gcc -O2 -fuse-ld=mold main.c lib.c -o prog",
  "a stripped copy": "gcc -O2 main.c lib.c -o made && install -s made prog && rm made",
  "CMake, with a shared library": "cmake -DCMAKE_BUILD_TYPE=Release . && make",
  "autoconf, with objects that are removed": "autoconf && ./configure && make",
  "gcc -flto, in several partitions": "gcc -O2 -g -flto=2 -flto-partition=max main.c lib.c -o prog",
  "gcc -flto, with a static library":
    "gcc -O2 -flto -c lib.c && gcc-ar rcs libl.a lib.o && gcc -O2 -flto main.c -L. -ll -o prog",
  "clang -flto and GNU ld": "clang -O2 -flto main.c lib.c -o prog",
  "clang -flto=thin and lld, with a whole static library": `clang -O2 -flto=thin -c lib.c &&
    ar rcs libl.a lib.o && clang -O2 -flto=thin -fuse-ld=lld -Wl,--thinlto-cache-dir=c main.c \\
    -Wl,--whole-archive libl.a -Wl,--no-whole-archive -o prog`,
};

/** Debian's own toolchains, whatever else is installed. */
const DEBIAN = { PATH: "/usr/bin:/bin" };

for (const [name, build] of Object.entries(BUILDS)) {
  test(`functions of one file move against each other: ${name}`, async (t) => {
    assertBalanced(await measure(t, SOURCES, { build }, TWO_SETS));
  });
}

for (const name of ["gcc -flto, with a static library", "clang -flto and GNU ld"]) {
  test(`functions of one file move against each other in the sandbox: ${name}`, async (t) => {
    assertBalanced(await measure(t, SOURCES, { build: BUILDS[name] }, [...TWO_SETS, "--sandbox"]));
  });
}

test("Rust's functions move against each other", async (t) => {
  const [, files, commands] = RUST_BUILDS[0];
  assertBalanced(await measure(t, files, { ...commands, env: DEBIAN }, TWO_SETS));
});

test("a linker that the build names with -B is the one that links, and is recorded", async (t) => {
  const files = { ...SOURCES, "own/ld.lld": '#!/bin/sh\nexec /usr/bin/ld.lld "$@" --defsym=own=0' };
  const build = "gcc -O2 -B$PWD/own -fuse-ld=lld main.c lib.c -o prog && nm prog | grep -w own";
  assertBalanced(await measure(t, files, { build }, TWO_SETS));
});

test("the sides' layouts match, unless --layout-seed draws them apart", async (t) => {
  const differing = async (args) => {
    const results = await measure(t, SOURCES, { build: "cc -O2 main.c lib.c -o prog" }, args);
    return counted(results["p/gap"]).filter(([base, head]) => base !== head).length;
  };
  assert.equal(await differing(TWO_SETS), 0);
  assert.ok((await differing(["--pairs", "8", "--layout-seed", "1"])) > 3);
});

test("an edit that leaves the machine code alone links nothing, and one that changes it does", async (t) => {
  const yml = config([{ name: "p", run: "./prog", format: "lines" }], { build: "cc -g main.c lib.c -o prog" });
  const repo = new Workspace(t).repo({ ...SOURCES, "tare.yml": yml });
  const after = async (more) => {
    repo.write({ "lib.c": `${more}\n${SOURCES["lib.c"]}` });
    return byName((await repo.tare(["compare", "--pairs", "8", "--json"])).json)["p/gap"];
  };
  const comment = await after("// a comment");
  assert.equal(comment.layouts, 1);
  assert.match(comment.note, /both sides run the same machine code/);
  assert.equal((await after("void more(void) {}")).layouts, 8);
});

test("a script that changed is not said to run the same code as its prebuilt tool", async (t) => {
  const yml = config([{ name: "p", run: "./tool script", format: "lines" }], { build: "cp /bin/cat tool" });
  const repo = new Workspace(t).repo({ script: "100 ms\n", "tare.yml": yml });
  repo.write({ script: "125 ms\n" });
  const { p } = byName((await repo.tare(["compare", "--pairs", "8", "--json"])).json);
  assert.equal(p.verdict, "regression");
  assert.doesNotMatch(p.note ?? "", /machine code/);
});

test("a build that is cached keeps its layouts, and links none of them again", async (t) => {
  const ws = new Workspace(t);
  const linker = ws.file("own/ld", `#!/bin/sh\necho >>${ws.path("links")}\nexec /usr/bin/ld "$@"`);
  const build = `gcc -B${path.dirname(linker)} main.c lib.c -o prog`;
  const repo = ws.repo({ ...SOURCES, "tare.yml": config([{ name: "p", run: "./prog", format: "lines" }], { build }) });
  const linksAfter = async (pairs) => {
    const { json } = await repo.tare(["compare", "--no-skip", "--json", "--samples", "--layouts", "8", "--pairs", pairs]);
    return { results: byName(json), links: fs.statSync(ws.path("links")).size };
  };
  assert.equal((await linksAfter("4")).links, 2 * (1 + 1 + 4));
  const second = await linksAfter("8");
  assert.equal(second.links, 2 * (1 + 1 + 8));
  assertBalanced(second.results);
});

test("where relinking cannot be done or is turned off, one layout is reported", async (t) => {
  const build = "gcc main.c lib.c -o prog";
  const rewritten = await measure(t, SOURCES, { build: `${build} && sed -i s/gap/gab/ prog` }, TWO_SETS);
  assert.equal(rewritten["p/gab"].layouts, 1);
  const off = await measure(t, SOURCES, { build }, ["--pairs", "6", "--layouts", "off"]);
  assert.deepEqual([off["p/gap"].layouts, off["p/gap"].as_built], [1, null]);
});

test("a side that runs nothing to relink leaves both with one layout, and says so", async (t) => {
  const run = "if [ $TARE_SIDE = head ]; then ./prog; else echo gap 1 B; fi";
  const yml = config([{ name: "p", run, format: "lines" }], { build: "cc main.c lib.c -o prog" });
  const repo = new Workspace(t).repo({ ...SOURCES, "tare.yml": yml });
  const gap = byName((await repo.tare(["compare", "--no-skip", "--pairs", "2", "--json"])).json)["p/gap"];
  assert.equal(gap.layouts, 1);
  assert.match(gap.note, /the base runs nothing that can be linked again/);
});

test("a loss that only the binaries as built show is a layout effect, and passes", async (t) => {
  const source = (padding) => `
    #include <stdio.h>
    __attribute__((aligned(64))) void first(void) { __asm__(".skip ${padding}"); }
    void loop(void) {}
    int main(void) { printf("%d ms\\n", (long)loop % 64 == 48 ? 130 : 100); }`;
  const benchmarks = [{ name: "p", run: "./prog", format: "lines" }];
  const build = "gcc -O2 -fno-toplevel-reorder main.c -o prog";
  const repo = new Workspace(t).repo({ "main.c": source(1), "tare.yml": config(benchmarks, { build }) });
  repo.write({ "main.c": source(40) });
  const { code, json } = await repo.tare(["compare", "--pairs", "32", "--layouts", "8", "--json"]);
  const [result] = json.results;
  assert.deepEqual([code, result.verdict, result.compare], [0, "unchanged", 100]);
  assert.deepEqual([result.layout_effect, result.as_built.compare], [true, 76.9231]);
  assert.equal((await repo.tare(["compare", "--pairs", "8", "--layouts", "off"])).code, 1);
});
