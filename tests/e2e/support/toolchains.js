// Programs in several languages that report where their own functions lie, so that what a layout
// does can be read off exactly.
import assert from "node:assert/strict";
import { byName, config } from "./bench.js";
import { Workspace } from "./workspace.js";

const RUST_PLACES = `
  #[inline(never)] pub fn one() -> usize { one as fn() -> usize as usize }
  #[inline(never)] pub fn two() -> usize { two as fn() -> usize as usize }
  pub fn report() {
    println!("\\nplace {} B\\ngap {} B", one() % 64, 100_000_000 + two() - one());
  }`;

/** A library, a program, and a benchmark for libtest. `profile` is more of Cargo.toml. */
export const rustProject = (profile = "") => ({
  "Cargo.toml": `[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n${profile}`,
  "src/lib.rs": RUST_PLACES,
  "src/bin/prog.rs": "fn main() { p::report() }",
  "benches/b.rs": "#![feature(test)]\nextern crate test;\n#[bench] fn b(_: &mut test::Bencher) { p::report() }",
});

export const GO_PROJECT = {
  "go.mod": "module example.invalid/p\n\ngo 1.19\n",
  "main.go": `package main
    import ("fmt"; "reflect")
    func one() int { return 1 }
    func two() int { return 2 }
    func place() int { return int(reflect.ValueOf(one).Pointer()) % 64 }
    func gap() int { return 100000000 + int(reflect.ValueOf(two).Pointer() - reflect.ValueOf(one).Pointer()) }
    func main() { fmt.Printf("place %d B\\ngap %d B\\n", place(), gap()) }`,
  "main_test.go": `package main
    import "testing"
    func BenchmarkPlace(b *testing.B) { b.ReportMetric(float64(64 + place()), "ns/op") }
    func BenchmarkGap(b *testing.B) { b.ReportMetric(float64(gap()), "ns/op") }`,
};

/** Compares `files` with themselves, and returns the results by name. */
export async function measure(t, files, { build, run = "./prog", format = "lines", env = {} }, args) {
  const yml = config([{ name: "p", run, format }], { build });
  const repo = new Workspace(t).repo({ ...files, "tare.yml": yml });
  const outcome = await repo.tare(["compare", "--no-skip", "--json", "--samples", ...args], { env });
  assert.equal(outcome.json.state, "done", outcome.stderr);
  for (const result of outcome.json.results) assert.equal(result.error, null);
  return byName(outcome.json);
}

/** The samples that were taken from layouts. */
export const counted = (result) => result.samples.filter((sample) => !sample[5]);

export const TWO_SETS = ["--pairs", "8", "--layouts", "8"];

/** In two sets, a function took each place in a cache line twice, and its neighbour moved apart. */
export function assertBalanced({ "p/place": place, "p/gap": gap }) {
  assert.equal(place.layouts, 8, place.note);
  for (const side of [0, 1]) {
    const places = counted(place).map((sample) => sample[side]);
    assert.deepEqual(places.sort((a, b) => a - b), [0, 0, 16, 16, 32, 32, 48, 48]);
    assert.ok(new Set(counted(gap).map((sample) => sample[side])).size > 3);
  }
}

const CARGO_BUILD = { build: "cargo build --release --offline --target-dir target", run: "target/release/prog" };

/** Rust's cases: [name, files, commands]. */
export const RUST_BUILDS = [
  ["a program", rustProject(), CARGO_BUILD],
  ["a stripped program with LTO", rustProject("[profile.release]\nlto = true\nstrip = true"), CARGO_BUILD],
  [
    "a copy of a libtest benchmark, as tare init has it",
    rustProject(),
    {
      build: "RUSTC_BOOTSTRAP=1 cargo bench --no-run --bench b --offline --target-dir target && cp target/release/deps/b-???????????????? b.tare",
      run: "./b.tare --nocapture | grep ' B$'",
    },
  ],
];
