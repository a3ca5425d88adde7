// Runs and tables of variants as `--json` saves them, with figures that a test chooses.

/** A time of 100 ns on the base, at `compare` percent within `margin` points. */
export function result(name, compare, margin = 0.5, more = {}) {
  const [low, high] = [compare - margin, compare + margin];
  const base = more.base ?? 100;
  const change = 1e4 / compare - 100;
  const verdict =
    high < 100 && change >= 2
      ? "regression"
      : low > 100 && change <= -2
        ? "improvement"
        : 1e4 / low - 100 >= 2 && high >= 100
          ? "inconclusive"
          : "unchanged";
  return {
    ...{ name, benchmark: name.split("/")[0], verdict, better: "lower", unit: "ns" },
    ...{ base, head: (base * 100) / compare, change, compare, low, high },
    ...{ pairs: 40, layouts: 40, gate: true, exact: false, threshold: 2, params: {} },
    peak_bytes: { base: 12e6, head: 12e4 * compare },
    ...more,
  };
}

/** The result of `family`, such as "fifo/{size}", at one size. */
export const atSize = (family, size, compare, margin, more) =>
  result(family.replace("{size}", size), compare, margin, {
    ...{ family, params: { size: String(size) } },
    ...more,
  });

const order = ["failed", "regression", "inconclusive", "removed", "new", "improvement"];

export function run(results, more = {}) {
  const counted = results.filter((one) => one.gate || one.verdict === "failed");
  return {
    state: "done",
    verdict: order.find((word) => counted.some((one) => one.verdict === word)) ?? "unchanged",
    seed: 7,
    base: { commit: "4be1a0c3".repeat(5), subject: "Start", name: "main", build: "make bench" },
    head: { commit: "9c07d5e2".repeat(5), subject: "Try it", name: "topic", build: "make bench" },
    machine: { id: "m", cpu: "Some CPU", cores: 2, kernel: "Linux 6.1", toolchain: "cc 12.2" },
    measured_at: "2026-01-31T12:00:00Z",
    command: "tare compare main topic --seed 7",
    confidence: 95,
    ...{ results, groups: [], notes: [], profiles: [] },
    ...more,
  };
}

export const unbuilt = (error) => run([], { state: "failed", verdict: "failed", error });

/** `runs` has each variant's run under its name. */
export const table = (baseline, runs, more = {}) => ({
  baseline,
  variants: Object.entries(runs).map(([variant, one]) => ({ ...one, variant })),
  ...more,
});

/** What `tare time` saves: the first of `commands` is the baseline, and the rest have `results`. */
export function timed(commands, results) {
  const side = (command) => ({ commit: null, settings: command });
  const runs = commands.slice(1).map((command, i) => [
    command.slice(0, 64),
    run(results[i], { base: side(commands[0]), head: side(command), command: "tare time a b" }),
  ]);
  return table(commands[0].slice(0, 64), Object.fromEntries(runs), { gated: false });
}

/** Twelve variants over five families of eight sizes. One failed to build, and one lacks a family. */
export function crowd() {
  const names = "aset slab bump mimalloc jemalloc tcmalloc talloc apr obstack snmalloc rpmalloc";
  const families = ["fifo", "lifo", "pairs", "reset", "mixed-sizes-with-realloc"];
  const runs = names.split(" ").map((name, v) => {
    const results = families.flatMap((family, f) =>
      [8, 16, 32, 64, 128, 256, 1024, 4096].map((size, s) => {
        const compare = 100 * Math.exp(0.5 * Math.sin(v * 1.7 + f) + 0.04 * s * Math.cos(v));
        return atSize(`${family}/{size}`, size, compare, 0.6 + ((v + s) % 4), { base: 9 + s * f });
      }),
    );
    return [name, run(name === "bump" ? results.slice(8) : results, { notes: ["Turbo is on."] })];
  });
  const hoard = unbuilt("the build failed; its output ends:\n    ld: cannot find -lhoard");
  return table("glibc", { ...Object.fromEntries(runs), hoard });
}
