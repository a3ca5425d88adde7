// The compare form's list of variants: each has patches, a revision, or its own way to build and run.
import { checkFiles, encodeFiles } from "../lib/chosen_files.js";
import { el } from "../lib/dom.js";
import { field } from "./form.js";

const [MOST_VARIANTS, LONGEST_NAME] = [31, 64];

export const AS_TYPED = { autocomplete: "off", spellcheck: "false", autocapitalize: "off" };

/** @param {HTMLTextAreaElement} area a variable a line @param {string} name of its variant */
function variables(area, name) {
  const lines = area.value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const entries = lines.map((line) => {
    const match = /^([A-Za-z_]\w*)=(.*)$/.exec(line);
    if (!match) throw new Error(`In the variant ${name}, write “${line}” as NAME=VALUE.`);
    return match.slice(1);
  });
  return entries.length ? Object.fromEntries(entries) : undefined;
}

/** A name for a column: the text's start, as far as it fits. @param {string} text */
export function fittingName(text) {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(LONGEST_NAME));
  return text.slice(0, read);
}

function variantRow() {
  const name = el("input", { ...AS_TYPED, maxlength: LONGEST_NAME });
  const files = el("input", { type: "file", multiple: true });
  const rev = el("input", { ...AS_TYPED, list: "revisions", maxlength: 300 });
  const build = el("input", AS_TYPED);
  const [env, runEnv] = [0, 1].map(() => el("textarea", { ...AS_TYPED, rows: 2 }));
  const [legend, remove] = [el("legend"), el("button", { type: "button" }, "Remove")];
  const node = el(
    "fieldset",
    { class: "variant" },
    legend,
    el(
      "div",
      { class: "fields thirds" },
      field("Patches", files),
      field("Revision", rev),
      field("Name", name),
    ),
    el(
      "details",
      {},
      el("summary", {}, "Its own build or environment"),
      el(
        "div",
        { class: "fields thirds" },
        field("Build command", build, "If empty: that of tare.yml."),
        field("Environment", env, "For the build and the benchmarks, as CC=clang. One a line."),
        field(
          "Benchmarks' environment",
          runEnv,
          "For those alone, as LD_PRELOAD=libjemalloc.so.2.",
        ),
      ),
    ),
    el("div", { class: "buttons quiet" }, remove),
  );

  const chosen = () => [...(files.files ?? [])];
  const stem = () =>
    chosen()[0]?.name.replace(/(\.(patch|diff|mbox|eml|txt|tar|zip|t?gz|bz2|xz|zst))+$/, "");
  const usualName = () => fittingName(stem() || rev.value.trim());
  node.addEventListener("input", () => (name.placeholder = usualName()));
  const isBlank = () =>
    !chosen().length && [name, rev, build, env, runEnv].every(({ value }) => !value.trim());

  async function order() {
    const [called, revision] = [name.value.trim() || usualName(), rev.value.trim()];
    if (!called) throw new Error(`${legend.textContent} needs a name.`);
    return {
      name: called,
      ...(revision && { rev: revision, own_config: true }),
      build: build.value.trim() || undefined,
      env: variables(env, called),
      run_env: variables(runEnv, called),
      files: await encodeFiles(chosen()),
    };
  }

  /** @param {File} file */
  function choose(file) {
    const transfer = new DataTransfer();
    transfer.items.add(file);
    files.files = transfer.files;
    name.placeholder = usualName();
  }
  return { node, legend, remove, files, chosen, choose, isBlank, order };
}

export function variantFields() {
  /** @type {ReturnType<typeof variantRow>[]} */
  let rows = [];
  const list = el("div");
  const more = el("button", { type: "button" }, "Add a variant");
  const many = el("input", { type: "file", multiple: true });
  const number = () => rows.forEach(({ legend }, i) => (legend.textContent = `Variant ${i + 1}`));

  function add() {
    const row = variantRow();
    row.remove.addEventListener("click", () => {
      rows = rows.filter((each) => each !== row);
      row.node.remove();
      number();
      more.focus();
    });
    rows.push(row);
    list.append(row.node);
    number();
    return row;
  }

  more.addEventListener("click", () => add().files.focus());
  many.addEventListener("change", () => {
    for (const file of many.files ?? [])
      (rows.find(({ isBlank }) => isBlank()) ?? add()).choose(file);
    many.value = "";
  });
  add();
  add();

  /** The variants after the baseline, as the API takes them. */
  function orders() {
    const filled = rows.filter(({ isBlank }) => !isBlank());
    if (!filled.length) throw new Error("Give a variant a patch or a revision.");
    if (filled.length > MOST_VARIANTS)
      throw new Error(`A table has at most ${MOST_VARIANTS} variants beside the baseline.`);
    checkFiles(filled.flatMap(({ chosen }) => chosen()));
    return Promise.all(filled.map(({ order }) => order()));
  }

  const nodes = [
    field(
      "Competing patches",
      many,
      "Each file becomes a variant below. Several files in one variant are a series.",
    ),
    list,
    el("div", { class: "buttons" }, more),
  ];
  return { nodes, orders };
}
