// @ts-nocheck -- tests have no types, but bench/ imports this.
// Small projects whose benchmarks print what a file says, so that every verdict is known.

/** A tare.yml; JSON is YAML. */
export function config(benchmarks, settings = {}) {
  return JSON.stringify({ ...settings, benchmarks }, null, 1);
}

/** A benchmark that prints the file of its own name. */
export function printing(name, settings = {}) {
  return { name, run: `cat ${name}`, format: "lines", ...settings };
}

/** A run's results by name. */
export function byName(run) {
  return Object.fromEntries(run.results.map((result) => [result.name, result]));
}

/** A run's verdicts by name. */
export function verdicts(run) {
  return Object.fromEntries(run.results.map(({ name, verdict }) => [name, verdict]));
}
