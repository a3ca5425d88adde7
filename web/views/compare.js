// Asks for a run: any two revisions, patches on top of one, or several variants side by side.
import { api } from "../lib/api.js";
import { checkFiles, encodeFiles } from "../lib/chosen_files.js";
import { el, fill } from "../lib/dom.js";
import { remember, urls } from "../lib/urls.js";
import { shortCommit } from "../lib/wording.js";
import { ensureRole } from "../parts/account.js";
import { segments } from "../parts/filters.js";
import { field, form } from "../parts/form.js";
import { projectHeader } from "../parts/project.js";
import { AS_TYPED, fittingName, variantFields } from "../parts/variant_fields.js";

/** @import { Attributes, Child } from "../lib/dom.js" */
/** @import { Project, Summary } from "../lib/types.js" */

/** The branches and commits of recent runs, to choose from. @param {Project} project @param {Summary[]} runs */
function suggestions({ branch }, runs) {
  /** @type {Map<string, string>} */
  const known = new Map();
  for (const name of [branch, ...runs.map((run) => run.branch)])
    if (name) known.set(name, "branch");
  for (const { commit, subject } of runs.flatMap(({ head, base }) => [head, base]))
    if (commit) known.set(shortCommit(commit), subject ?? "");
  const options = [...known].map(([value, label]) => el("option", { value, label }));
  return el("datalist", { id: "revisions" }, options);
}

/** A field that the address fills in and keeps. @param {URLSearchParams} query @param {string} key @param {Attributes} attributes */
function keptInput(query, key, attributes) {
  const node = el("input", { value: query.get(key), autocomplete: "off", ...attributes });
  node.addEventListener("change", () => remember({ [key]: node.value }));
  return node;
}

const REVISION = { ...AS_TYPED, list: "revisions", maxlength: 300 };
const APPROVAL = "Unless an admin sends them, they may have to wait for approval.";

/**
 * What is particular to one kind of run: the text above the form, its fields, and its part of the order.
 * @typedef {(query: URLSearchParams, base: HTMLInputElement, branch: string | null) =>
 *   {about: string, top: Child[], fields: Child[], title: string, order: () => Promise<object>}} Kind
 */

/** @type {Kind} */
function oneChange(query, base, branch) {
  const head = keptInput(query, "head", REVISION);
  const files = el("input", { type: "file", multiple: true });
  return {
    about: "Measure any two revisions, or patches on top of one.",
    top: [],
    fields: [
      field(
        "Head",
        head,
        "The commit, branch or tag to judge. Leave it empty to measure patches alone.",
      ),
      field(
        "Base",
        base,
        `If empty: where the head left ${branch ?? "the default branch"}, or its parent. With patches: the head without them.`,
      ),
      field(
        "Patches",
        files,
        `Diffs, mails, an mbox or an archive, applied in the order of their names. ${APPROVAL}`,
      ),
    ],
    title: "If empty: the subject of the commit or patch.",
    async order() {
      const chosen = [...(files.files ?? [])];
      if (!head.value.trim() && !chosen.length)
        throw new Error("Name the head revision, or choose a patch.");
      checkFiles(chosen);
      return { head: head.value.trim() || undefined, files: await encodeFiles(chosen) };
    },
  };
}

/** @type {Kind} */
function severalVariants(_query, base, branch) {
  const { nodes, orders } = variantFields();
  return {
    about: `Measure competing patches, revisions or builds, each on its own against the base, and see them in one table. ${APPROVAL}`,
    top: nodes,
    fields: [
      field(
        "Base",
        base,
        `The baseline, and where each variant starts. If empty: the tip of ${branch ?? "the default branch"}.`,
      ),
    ],
    title: "If empty: the names of the variants.",
    async order() {
      const variants = await orders();
      const usual = fittingName(base.value.trim() || branch || "base");
      const name = variants.some((variant) => variant.name === usual) ? "base" : usual;
      return { variants: [{ name }, ...variants] };
    },
  };
}

/** @type {import("../app.js").View} */
export async function show(main, query, name) {
  const [project, { runs }] = await Promise.all([api.project(name), api.runs(name, {})]);
  const base = keptInput(query, "base", REVISION);
  const filter = keptInput(query, "filter", AS_TYPED);
  const threshold = keptInput(query, "threshold", { type: "number", min: 0, step: "any" });
  const title = keptInput(query, "title", { maxlength: 300 });
  const what = query.get("what") === "variants" ? "variants" : "";
  const kind = (what ? severalVariants : oneChange)(query, base, project.branch);

  async function send() {
    const order = {
      ...(await kind.order()),
      base: base.value.trim() || undefined,
      title: title.value.trim() || undefined,
      threshold: threshold.value ? threshold.valueAsNumber : undefined,
      filters: filter.value.trim() ? [filter.value.trim()] : undefined,
    };
    if (await ensureRole("submit", name))
      location.assign(urls.run((await api.askForRun(name, order)).id));
  }

  const fields = el(
    "div",
    { class: "fields" },
    kind.fields,
    field("Title", title, kind.title),
    field("Benchmarks", filter, "A name from a report, or a glob such as fifo/*. If empty: all."),
    field("Threshold in percent", threshold, "If empty: those of tare.yml."),
  );
  const kinds = segments(
    "What to compare",
    "what",
    { "": "One change", variants: "Several variants" },
    what,
  );
  const about = el("p", {}, kind.about, " If that was done before, you get the same run.");
  const content = [el("div", { class: "buttons" }, kinds), about, ...kind.top, fields];
  fill(
    main,
    projectHeader(name, "Compare"),
    el("div", { class: "card narrow" }, form(content, "Measure", send)),
    suggestions(project, runs),
  );
}
