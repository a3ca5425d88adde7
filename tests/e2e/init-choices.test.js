// What `tare init` takes from a project and what it passes over. init.test.js runs what it writes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Workspace } from "./support/workspace.js";

const cMain = "int main(void) { return 0; }\n";

/** The file that init would write, in its parts. */
async function draft(t, files, untracked = {}) {
  const repo = new Workspace(t).repo(files);
  repo.write(untracked);
  const { code, stdout: text, stderr } = await repo.tare(["init", "--print"]);
  assert.equal(code, 0, stderr);
  const build = text.match(/^build: \|\n((?: {2}.*\n)+)/m)?.[1] ?? "";
  execFileSync("sh", ["-n", "-c", build]);
  const entries = text.matchAll(/^ {2}- name: (.*)\n((?: {4}.*\n)+)/gm);
  const benchmarks = Object.fromEntries([...entries].map(([, name, keys]) => [name, keys]));
  const passed = text.split("# Passed over:\n")[1] ?? "";
  return { repo, text, build, benchmarks, names: Object.keys(benchmarks), passed };
}

test("make: the build never runs tests, not even through the default goal", async (t) => {
  const { repo, build, names, passed } = await draft(t, {
    Makefile: "all: lib check\nlib:\ncheck:\n\texit 1\nbench_checked: check b.c\n\t$(CC) b.c -o $@\n",
    "b.c": cMain,
    "unit tests/Makefile":
      "PROGRAMS = fuzzer \\\n  fullbench\n$(PROGRAMS): %: %.c\n\t$(CC) $< -o $@$(EXT)\ntest:\n\texit 1\n",
    "unit tests/fullbench.c": cMain,
    "unit tests/fuzzer.c": cMain,
  });
  assert.deepEqual(names, ["unit tests/fullbench"]);
  assert.equal(build, `  make -j"$(nproc)" -C 'unit tests/' fullbench\n`);
  assert.match(passed, /bench_checked: building it would run the tests/);
  assert.match((await repo.tare(["init"])).stdout, /Passed over:\n {2}bench_checked/);
  const check = await repo.tare(["check"]);
  assert.equal(check.code, 0, check.stdout + check.stderr);
});

test("a program is not timed if it needs arguments or runs for a set time", async (t) => {
  const needsFile = "int main(int argc, char **argv) {\n  if (argc < 2) {\n    return 1;\n  }\n}\n";
  const files = {
    Makefile: "all: bench_file bench_timed\n",
    "bench_file.c": needsFile,
    "bench_timed.c": "int main(void) {\n  while (clock() - start < CLOCKS_PER_SEC) work();\n}\n",
    "bench/lost.c": cMain,
  };
  const alone = await draft(t, files);
  assert.deepEqual(alone.names, ["bench_timed"]);
  assert.match(alone.benchmarks.bench_timed, /format: auto/);
  assert.match(alone.passed, /bench_file: it needs arguments/);
  assert.match(alone.passed, /bench\/lost.c: no rule/);

  const given = await draft(t, {
    ...files,
    Makefile: `${files.Makefile}bench: bench_file\n\t./bench_file -n 5 data.txt\n`,
  });
  assert.deepEqual(given.benchmarks, { bench_file: "    run: ./bench_file -n 5 data.txt\n" });
  assert.match(given.passed, /bench_timed: it chooses how long it runs/);
});

test("a loop that only reads the clock, or counts `times`, is fixed work", async (t) => {
  const { benchmarks } = await draft(t, {
    Makefile: "bench: bench.c\n",
    "bench.c":
      "int main(void) {\n  for (int i = 0; i < times; i++) { start = clock(); p->work(); }\n" +
      "  if (elapsed < best) best = elapsed;\n}\n",
  });
  assert.deepEqual(benchmarks, { bench: "    run: ./bench\n" });
});

test("Automake's programs are found", async (t) => {
  const { names } = await draft(t, {
    "configure.ac": "",
    "Makefile.am": "noinst_PROGRAMS = tool sum-bench\nsum_bench_SOURCES = sums.c\n",
    "sums.c": cMain,
  });
  assert.deepEqual(names, ["sum-bench"]);
});

test("a compressor's built-in benchmark gives both its speeds", async (t) => {
  const { repo } = await draft(t, {
    Makefile: "pack: cli.c\n\t$(CC) $^ -o $@\n",
    "cli.c":
      '#include <stdio.h>\nconst char *help = " -b#  : benchmark, using # compression level";\n' +
      'int main(void) { puts("-1  50 (2.0) 400.5 MB/s 3000.0 MB/s  text"); }\n',
  });
  await repo.tare(["init"]);
  const { json } = await repo.tare(["check", "--json"]);
  const figures = json.results.map(({ name, head, unit }) => `${name} ${head} ${unit}`);
  assert.deepEqual(figures, ["pack/compress 400500000 B/s", "pack/decompress 3000000000 B/s"]);
});

const stressProject = {
  "CMakeLists.txt":
    'project(heap C)\noption(HEAP_TESTS "Tests (slow)" OFF)\nif(HEAP_TESTS)\n' +
    "  foreach(KIND api stress) # of test\n" +
    "    add_executable(${PROJECT_NAME}-${KIND} test/${KIND}.c)\n  endforeach()\n" +
    "  add_executable(heap-stress-libc test/stress.c)\nendif()\n" +
    "if(WIN32)\n  add_executable(win_bench test/api.c)\nendif()\n",
  "test/api.c": cMain,
  "test/stress.c": "int main(void) { pthread_create(&thread, 0, work, 0); }\n",
  "test/CMakeLists.txt": "add_executable(unreached_bench api.c)\n",
};

test("CMake: a stress test in a loop serves, with its option and CPUs for its threads", async (t) => {
  const { build, benchmarks, names, passed } = await draft(t, stressProject);
  assert.deepEqual(names, ["heap-stress"]);
  assert.match(build, /-DHEAP_TESTS=ON/);
  assert.match(benchmarks["heap-stress"], /cpus: all/);
  assert.match(passed, /heap-stress-libc: another build/);
});

test("CMake: benchmarks that a function makes from a glob come before a stress test", async (t) => {
  const { build, benchmarks, passed } = await draft(t, {
    ...stressProject,
    "CMakeLists.txt": `${stressProject["CMakeLists.txt"]}add_subdirectory(bench)\n`,
    "bench/CMakeLists.txt":
      "function(add_one file)\n  get_filename_component(name ${file} NAME_WE)\n" +
      "  add_executable(${name} ${file} ${ARGN})\n" +
      "  set_target_properties(${name} PROPERTIES OUTPUT_NAME run-${name})\nendfunction()\n" +
      "file(GLOB files *.c)\nforeach(file IN LISTS files)\n  add_one(${file})\nendforeach()\n" +
      "macro(forever)\n  forever()\n  forever()\nendmacro()\nforever()\n",
    "bench/sort.c": cMain,
  });
  assert.deepEqual(benchmarks, { sort: "    run: build-tare/bench/run-sort\n" });
  assert.doesNotMatch(build, /HEAP_TESTS/);
  assert.match(passed, /heap-stress: a stress test/);
});

test("Cargo: no harness that calibrates itself is timed as a process", async (t) => {
  const declare = (name, more = "") => `[[bench]]\nname = "${name}"\nharness = false\n${more}`;
  const { text, build, benchmarks } = await draft(
    t,
    {
      "Cargo.toml":
        '[package]\nname = "p"\n[dev-dependencies]\ndivan = "0.1"\n' +
        declare("tree", 'required-features = ["a", "b"]\n') +
        declare("hidden"),
      ".gitignore": ".cargo\n",
      "benches/tree.rs": "fn main() { divan::main() }\n#[divan::bench(threads = 4)]\nfn f() {}\n",
      "benches/hidden/main.rs": "fn main() { helpers::go() }\n",
      "benches/own.rs": "#[bench]\nfn a(b: &mut Bencher) {}\n#[bench]\nfn ab(b: &mut Bencher) {}\n",
      "benches/helpers.rs": "pub fn go() {}\n",
    },
    { ".cargo/config.toml": "" },
  );
  assert.deepEqual(Object.keys(benchmarks), ["tree", "hidden", "own/{function}"]);
  assert.match(benchmarks.tree, /format: divan\n {4}cpus: all/);
  assert.match(benchmarks.hidden, /format: auto/);
  assert.match(benchmarks["own/{function}"], /--exact \{function\}\n.*\[a, ab\][^]*clock_speed: 100/);
  assert.match(build, /--bench tree --features a,b/);
  assert.match(text, /^link:\n {2}- \.cargo\/config\.toml$/m);
  assert.match(text, /^budget: 45s/m);
});

const goBenchmarks =
  "func BenchmarkNull(b *testing.B) {\n\twork()\n}\n\nfunc TestIt(t *testing.T) {\n\tgo t.Skip()\n}\n\n" +
  "func BenchmarkMany(b *testing.B) {\n\n\tb.RunParallel(work)\n}\n";

test("Go: each function has its process, and only those that start goroutines get more CPUs", async (t) => {
  const { benchmarks } = await draft(t, { "go.mod": "module p\n", "p_test.go": goBenchmarks });
  assert.match(benchmarks["go/{function}"], /'\^Benchmark\{function\}\$'[^]*\['Null', Many\]/);
  assert.doesNotMatch(benchmarks["go/{function}"], /cpus/);
  assert.match(benchmarks["go-parallel/{function}"], /\[Many\][^]*cpus: all/);
});

test("Go: the functions share a process if one of them might give no figure", async (t) => {
  const more = "func BenchmarkMore(b *testing.B) {\n\twork()\n}\n";
  const files = [
    { "q_test.go": more.replace("work", "b.SkipNow") },
    { "q_test.go": `//go:build go1.99\n\n${more}` },
    { "q_test.go": `/*\n${more}*/\n` },
    { "q_windows_test.go": more },
  ];
  for (const file of files) {
    const { benchmarks } = await draft(t, { "go.mod": "module p\n", "p_test.go": goBenchmarks, ...file });
    assert.match(benchmarks.go, /-test.bench \. /);
    assert.match(benchmarks["go-parallel"], /'\^\(BenchmarkMany\)\$'[^]*cpus: all/);
  }
});

test("Python: the packages are found wherever a backend puts them", async (t) => {
  const manifests = [
    ["pyproject.toml", '[tool.setuptools]\npackage-dir = {"" = "code"}\n'],
    ["pyproject.toml", '[tool.poetry]\npackages = [{ include = "p", from = "code" }]\n'],
    ["pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["code/p"]\n'],
    ["pyproject.toml", '[tool.uv.build-backend]\r\nmodule-root = "code"\r\n'],
    ["setup.cfg", "[options]\npackage_dir =\n    = code\n"],
    ["setup.py", "setup(packages=find_packages(where='code'))\n"],
    ["code/pyproject.toml", "[project]\n"],
  ];
  for (const [name, manifest] of manifests) {
    const { text, benchmarks } = await draft(
      t,
      { [name]: manifest, "code/p/__init__.py": "", "b.py": "def test_b(benchmark): pass\n" },
      { ".venv/bin/python3": "" },
    );
    assert.match(benchmarks.b, /\.venv\/bin:"\$PATH" PYTHONPATH=code:\. python3/, manifest);
    assert.match(text, /^link:\n {2}- \.venv$/m);
  }
});

test("Node: the package is built for a benchmark, but never by a script that tests", async (t) => {
  const files = (build) => ({
    "package.json": JSON.stringify({ main: "dist/p.js", scripts: { build } }),
    "bench.js": 'const { Suite } = require("benchmark");\nnew Suite().run();\n',
  });
  const built = await draft(t, files("tsc"));
  assert.match(built.build, /npm run build/);
  assert.match(built.benchmarks.bench, /format: benchmark\.js/);
  const tested = await draft(t, files("tsc && jest"));
  assert.equal(tested.build, "");
  assert.match(tested.passed, /runs the tests/);
});

const jmhClass = "package a.b;\nimport org.openjdk.jmh.annotations.*;\nclass Sums { @Benchmark }\n";

test("Maven: JMH runs on the reactor's classes, never on an installed jar", async (t) => {
  const { build, benchmarks, names, passed } = await draft(t, {
    "pom.xml": "<modules><module>jmh</module></modules>\n",
    "jmh/pom.xml": "",
    "jmh/src/main/java/Sums.java": jmhClass,
    "apart/pom.xml": "",
    "apart/src/main/java/Other.java": jmhClass,
  });
  assert.deepEqual(names, ["Sums"]);
  assert.match(build, /mvn .*-am -pl jmh\/ test-compile/);
  assert.match(benchmarks.Sums, /jmh\/target\/classes.*'\^a\.b\.Sums\[\.\]' -f 1 .*-foe true/);
  assert.match(passed, /Other.java: .*installed jar/);
});

test("Gradle: JMH runs from the plugin's jar", async (t) => {
  const { build, benchmarks } = await draft(t, {
    "settings.gradle.kts": "",
    gradlew: "",
    "core/src/jmh/java/Sums.java": jmhClass,
  });
  assert.match(build, /\.\/gradlew .*-p core\/ jmhJar/);
  assert.match(benchmarks.Sums, /core\/build\/libs\/\*-jmh\.jar/);
});
