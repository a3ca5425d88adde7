// What a run's page shows when the run compares variants.
import { el } from "../lib/dom.js";
import { urls } from "../lib/urls.js";
import { badge } from "./badge.js";
import { commitLink, facts, section } from "./facts.js";
import { runExports } from "./run_actions.js";
import { methodFacts, repeatSnippet, whereFacts } from "./run_method.js";
import { variantsPart } from "./variants.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Project, Run, VariantTable } from "../lib/types.js" */

/**
 * What each column is. A variant's name leads to its own page.
 * @param {Run} run @param {Project} project @returns {[Child, Child][]}
 */
export function columnFacts(run, project) {
  const { variants } = /** @type {Run & VariantTable} */ (run);
  const built = variants.find(({ base }) => base.build)?.base ?? variants[0].base;
  return run.columns.map(({ name, commit, subject, verdict }, i) => {
    const { label, settings, build } = i ? variants[i - 1].head : built;
    const own = [
      label,
      settings && el("code", {}, settings),
      build && build !== built.build && ["built by ", el("code", {}, build)],
    ].filter(Boolean);
    const commitTells = !i || !own.length || commit !== run.columns[0].commit;
    const about = commitTells ? [[commitLink(commit, project), " ", subject], ...own] : own;
    const text = about.map((part, k) => [k > 0 && ", ", part]);
    return [
      i ? el("a", { href: urls.variant(run.id, name) }, name) : name,
      el(
        "span",
        { class: "clamped" },
        verdict && [badge(verdict), " "],
        !i && "the baseline: ",
        text,
      ),
    ];
  });
}

/** @param {Run} run @param {Project} project */
export function tableFindings(run, project) {
  if (!run.columns.some(({ verdict }) => verdict)) return null;
  const table = /** @type {Run & VariantTable} */ (run);
  const rows = facts([
    [
      "Each variant",
      `Against ${table.baseline}, in one run. Its name above leads to its samples, profile and method.`,
    ],
    ...methodFacts(table.variants.flatMap(({ results }) => results)),
    ...whereFacts(run),
    ["Repeat it", repeatSnippet(run, project)],
    ["Send it", runExports(run)],
  ]);
  return [variantsPart(table), section("How it was measured", el("div", { class: "card" }, rows))];
}
