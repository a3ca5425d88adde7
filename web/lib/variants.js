// A table of variants as rows: one result's name across all the runs.
import { isQuietByproduct } from "./wording.js";

/** @import { Rank, Result, VariantTable } from "./types.js" */
/**
 * `results` has one for each run, and `ranks` the baseline's before those.
 * @typedef {{name: string, results: (Result | undefined)[], ranks: Rank[],
 *   base: Result | undefined, quiet: boolean}} VariantRow
 */

/** The baseline's name, then the variants'. @param {VariantTable} table */
export const namesOf = ({ baseline, variants }) => [baseline, ...variants.map((run) => run.variant)];

/** @param {VariantTable} table @returns {VariantRow[]} */
export function rowsOf(table) {
  const { variants, ranking } = table;
  const places = variants.map((run) => new Map(run.results.map(({ name }, i) => [name, i])));
  return ranking.map(({ name, ranks }) => {
    const indexes = places.map((place) => place.get(name) ?? -1);
    const results = variants.map((run, i) => run.results[indexes[i]]);
    return {
      name,
      results,
      ranks: namesOf(table).map((column) => ranks[column]),
      base: results.find((result) => result && result.base !== null),
      quiet: variants.every((run, i) =>
        results[i] ? isQuietByproduct(run.results, indexes[i]) : run.error,
      ),
    };
  });
}

/**
 * The word that stands in for a figure, or null if the result was compared.
 * @param {{state: string}} run @param {Result | undefined} result
 */
export function gapWord({ state }, result) {
  if (!result) return { failed: "failed", done: "missing", cancelled: "not run" }[state] ?? state;
  if (result.verdict === "removed") return "missing";
  return ["failed", "new", "identical"].includes(result.verdict) ? result.verdict : null;
}

/**
 * Each text once, with the variants that have it; none are named if all that could have it do.
 * @template {{variant: string}} Run
 * @param {Run[]} runs @param {(run: Run) => string[]} textsOf @param {number} all
 */
export function sharedTexts(runs, textsOf, all) {
  /** @type {Map<string, string[]>} */
  const owners = new Map();
  for (const run of runs)
    for (const text of new Set(textsOf(run)))
      if (!owners.get(text)?.push(run.variant)) owners.set(text, [run.variant]);
  return [...owners].map(([text, names]) => ({
    text,
    who: names.length < all ? names.join(", ") : "",
  }));
}
