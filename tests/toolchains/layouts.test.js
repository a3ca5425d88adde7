// Layouts with toolchains that are newer than Debian's. `make test-toolchains` puts them on PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";
import { GO_PROJECT, RUST_BUILDS, TWO_SETS, assertBalanced, counted, measure } from "../e2e/support/toolchains.js";

const printed = (program, ...args) => execFileSync(program, args).toString().trim();
const GOROOT = printed("go", "env", "GOROOT");
const RUST_ROOT = printed("rustc", "--print", "sysroot");
const PLACES = { "": [], ", in the sandbox": ["--sandbox"] };

const BENCH = "-test.run '^$' -test.bench . -test.benchtime 1x";
const CGO = {
  "c.go": `package main
    // static int zero(void) { return 0; }
    import "C"
    func init() { C.zero() }`,
};
/** Each: more files, and the commands. */
const GO_BUILDS = {
  "go build, with flags of the project's own": [{}, { build: "go build -ldflags='-s -w' -o prog" }],
  "go test -c": [{}, { build: "go test -c -o bench.test", run: `./bench.test ${BENCH}`, format: "go" }],
  cgo: [CGO, { build: "CGO_ENABLED=1 CC=gcc go build -o prog" }],
};

/** Each side's places in a cache line, sorted, and how many gaps between two functions it had. */
async function goLayouts(t, files, commands, args) {
  const results = Object.values(await measure(t, { ...GO_PROJECT, ...files }, commands, args));
  const [place, gap] = [/place$/i, /gap$/i].map((end) => results.find((each) => end.test(each.name)));
  assert.ok(place.layouts > 1, place.note);
  return [0, 1].map((side) => ({
    places: counted(place).map((sample) => sample[side] % 64).sort((a, b) => a - b),
    gaps: new Set(counted(gap).map((sample) => sample[side])).size,
  }));
}

for (const [where, flags] of Object.entries(PLACES)) {
  const env = { PATH: `${GOROOT}/bin:${RUST_ROOT}/bin:/usr/bin:/bin`, TARE_SANDBOX_PATHS: `${GOROOT}:${RUST_ROOT}` };

  for (const [name, files, commands] of RUST_BUILDS) {
    test(`Rust's functions take every place in a cache line: ${name}${where}`, async (t) => {
      assertBalanced(await measure(t, files, { ...commands, env }, [...TWO_SETS, ...flags]));
    });
  }

  for (const [name, [files, commands]] of Object.entries(GO_BUILDS)) {
    test(`Go's functions take their two places in a cache line by turns: ${name}${where}`, async (t) => {
      for (const { places, gaps } of await goLayouts(t, files, { ...commands, env }, [...TWO_SETS, ...flags])) {
        assert.deepEqual(places, [0, 0, 0, 0, 32, 32, 32, 32]);
        assert.ok(gaps > 3);
      }
    });
  }

  test(`Go's functions are shuffled when go test is the benchmark's command${where}`, async (t) => {
    const commands = { run: `go test ${BENCH}`, format: "go", env };
    for (const { places, gaps } of await goLayouts(t, {}, commands, ["--pairs", "12", "--layouts", "12", ...flags])) {
      assert.deepEqual(new Set(places), new Set([0, 32]));
      assert.equal(gaps, 12);
    }
  });
}
