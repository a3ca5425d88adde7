// `tare init` on a small real project of each kind; `tare check` then builds and runs what it wrote.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Workspace } from "./support/workspace.js";

const cMain = "int main(void) { return 0; }\n";
const needsArgument = "int main(int argc, char **argv) { return argc != 2 || argv[1][1] != ' '; }\n";

const projects = {
  make: {
    files: {
      Makefile:
        "all: tool\n" +
        "tool: main.c\n\t$(CC) main.c -o $@\n\nbench: bench_sum\n\t./bench_sum\n\n" +
        "bench_sum: main.c\n\t$(CC) main.c -o $@\n\nclean-bench:\n\trm bench_sum\n",
      "main.c": cMain,
    },
    results: ["bench_sum"],
  },
  CMake: {
    files: {
      "CMakeLists.txt":
        'project(p CXX)\r\noption(P_BENCHMARKS "Build them" OFF)\r\nif(P_BENCHMARKS)\r\n' +
        "  add_subdirectory(\"my timing\")\r\nendif()\r\n# add_executable(old_bench gone.c)\r\n",
      "my timing/CMakeLists.txt":
        "ADD_EXECUTABLE(\n  sums\n  sums.cc)\ntarget_link_libraries(sums benchmark pthread)\n",
      "my timing/sums.cc":
        "#include <benchmark/benchmark.h>\n" +
        "#include <cstdio>\nstatic void Sum(benchmark::State &state) {\n" +
        '  puts("{ noise"); for (auto _ : state) benchmark::ClobberMemory(); }\n' +
        "BENCHMARK(Sum);\nBENCHMARK_MAIN();\n",
      "third_party/CMakeLists.txt": "add_executable(their_bench x.c)\n",
    },
    results: ["sums/Sum"],
  },
  Meson: {
    files: {
      "meson.build":
        "project('p', 'c')\nexecutable('tool', 'missing-main.c')\n" +
        "exe = executable('sum', files('main.c'))\nbenchmark('sum: small', exe, args: ['a b'])\n",
      "missing-main.c": "",
      "main.c": needsArgument,
    },
    results: ["sum: small"],
  },
  Cargo: {
    files: {
      "Cargo.toml":
        '[package]\nname = "p"\nversion = "0.1.0"\n\n' +
        '[[bench]]\nname = "my-sums"\npath = "benches/sums.rs"\nharness = false\n',
      "src/lib.rs": "",
      "benches/sums.rs": "fn main() {}\n",
      // Cargo builds this too, under the same name.
      "src/bin/my-sums.rs": "fn main() { std::process::exit(1) }\n",
    },
    results: ["my-sums"],
  },
  Go: {
    files: {
      "go.mod": "module p\n\ngo 1.18\n",
      "sum/sum_test.go":
        'package sum\n\nimport "testing"\n\nvar total int\n\n' +
        "func BenchmarkSum(b *testing.B) {\n\tfor i := 0; i < b.N; i++ {\n\t\ttotal += i\n\t}\n}\n",
    },
    results: [/^sum\/.*Sum$/],
  },
  Python: {
    files: {
      "pyproject.toml":
        '[tool.setuptools.packages.find]\nwhere = ["python lib"]\n\n' +
        '[tool.pytest.ini_options]\naddopts = "--benchmark-disable"\n',
      "python lib/p.py": "def total():\n    return sum(range(99))\n",
      // It would take a second of every process.
      "python lib/cpuinfo.py": "def get_cpu_info():\n    raise SystemExit(1)\n",
      "my tests/test_speed.py": "import p\n\ndef test_total(\n    benchmark,\n):\n    benchmark(p.total)\n",
    },
    results: [/^test_speed\/.*test_total$/],
  },
};

// The packages of scripts/packages/ come before any other Python or Go on the PATH.
const env = { PATH: `/usr/bin:${process.env.PATH}` };

for (const [kind, { files, results }] of Object.entries(projects)) {
  test(`init finds the benchmarks of a ${kind} project, and they run`, async (t) => {
    const repo = new Workspace(t).repo(files);
    const init = await repo.tare(["init"]);
    assert.match(init.stdout, new RegExp(`for this ${kind} project, with 1 benchmark`));
    const check = await repo.tare(["check", "--json"], { env });
    assert.equal(check.code, 0, check.stdout + check.stderr);
    const gated = check.json.results.filter((result) => result.gate).map((result) => result.name);
    assert.equal(gated.length, results.length, gated.join());
    results.forEach((name, i) => assert.match(gated[i], new RegExp(name)));
  });
}

test("without a benchmark it times the tests, from a project in a subfolder too", async (t) => {
  const repo = new Workspace(t).repo({ "my lib/Makefile": "all:\n\ntest:\n\ttest -e Makefile\n" });
  const init = await repo.tare(["init"], { cwd: path.join(repo.dir, "my lib") });
  assert.match(init.stdout, /No benchmark was found: it times the tests/);
  const check = await repo.tare(["check", "--json"]);
  assert.equal(check.code, 0, check.stdout + check.stderr);
  assert.equal(check.json.results[0].name, "tests");
});

test("each project of a monorepo gets its own file, and a piece of the root's build does not", async (t) => {
  const part = { Makefile: projects.make.files.Makefile, "main.c": cMain };
  const within = (folder) => Object.entries(part).map(([name, text]) => [`${folder}/${name}`, text]);
  const monorepo = new Workspace(t).repo(Object.fromEntries([...within("a"), ...within("b c")]));
  for (const folder of ["a", "b c"]) {
    const cwd = path.join(monorepo.dir, folder);
    assert.match((await monorepo.tare(["init"], { cwd })).stdout, new RegExp(`/${folder}/tare.yml`));
    const check = await monorepo.tare(["check", "--json"], { cwd });
    assert.deepEqual([check.code, check.json.results[0].name], [0, "bench_sum"], check.stderr);
  }
  assert.ok(!fs.existsSync(path.join(monorepo.dir, "tare.yml")));

  const single = new Workspace(t).repo({ ...projects.CMake.files, "lib/CMakeLists.txt": "add_library(l l.c)\n" });
  for (const folder of ["my timing", "lib"]) {
    await single.tare(["init"], { cwd: path.join(single.dir, folder) });
    assert.match(fs.readFileSync(path.join(single.dir, "tare.yml"), "utf8"), /-DP_BENCHMARKS=ON/);
    fs.rmSync(path.join(single.dir, "tare.yml"));
  }
});

test("with nothing to measure, the file says so and cannot pass", async (t) => {
  const repo = new Workspace(t).repo({ README: "Hello\n" });
  assert.equal((await repo.tare(["init"])).code, 0);
  const check = await repo.tare(["check"]);
  assert.equal(check.code, 3);
  assert.match(check.stdout + check.stderr, /put a benchmark's command in tare\.yml/);
});

test("init never replaces a tare.yml, and needs a repository", async (t) => {
  const ws = new Workspace(t);
  const repo = ws.repo({ "tare.yml": "mine\n", Makefile: "all:\n" });
  const refused = await repo.tare(["init"]);
  assert.equal(refused.code, 2);
  assert.match(refused.stderr, /exists already/);
  assert.match((await repo.tare(["init", "--print"])).stdout, /^benchmarks:/m);
  assert.equal(fs.readFileSync(path.join(repo.dir, "tare.yml"), "utf8"), "mine\n");
  const outside = await ws.tare(["init"]);
  assert.equal(outside.code, 2);
  assert.match(outside.stderr, /git init/);
});

test("Criterion gets whole seconds in the versions that take no others", async (t) => {
  const ws = new Workspace(t);
  const versions = { '"0.3"': "1", '{ version = "0.4.0" }': "1", '"0.5"': "0.05" };
  for (const [index, [version, seconds]] of Object.entries(versions).entries()) {
    const files = {
      "Cargo.toml":
        `[package]\nname = "p"\n\n[dev-dependencies]\ncriterion = ${version}\n` +
        '[[bench]]\nname = "sums"\nharness = false\n',
      "benches/sums.rs": "criterion_main!(benches);\n",
    };
    const { stdout } = await ws.repo(files, `repo${index}`).tare(["init", "--print"]);
    assert.equal(stdout.match(/--warm-up-time (\S+)/)[1], seconds);
    assert.equal(/clock_speed: 10 /.test(stdout), seconds === "1");
  }
});
