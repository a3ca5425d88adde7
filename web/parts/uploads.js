// The patches and the configuration that were sent with a run, for whoever has to approve it.
import { api } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { sentence } from "../lib/wording.js";
import { byline } from "./facts.js";
import { verbatim } from "./notice.js";

/** @import { Patch, Uploads } from "../lib/types.js" */

const MOST_SHOWN = 2 ** 18;

/** @param {string} name @param {string} text @param {...(string | null)} about */
function upload(name, text, ...about) {
  const blob = new Blob([text], { type: "application/octet-stream" });
  const link = el("a", { href: URL.createObjectURL(blob), download: name }, "Download");
  return el(
    "div",
    { class: "upload" },
    el("div", { class: "toolbar" }, el("h3", {}, name), link),
    byline(...about),
    text.length > MOST_SHOWN &&
      el("p", { class: "warning" }, "Only its start is shown here. Download it to read the rest."),
    verbatim(text.slice(0, MOST_SHOWN)),
  );
}

/** @param {Patch} patch @param {string} side */
const patchOn = ({ name, subject, author, diff }, side) =>
  upload(
    name,
    diff,
    subject,
    author && `its mail claims to be from ${author}`,
    `applied to ${side}`,
  );

/** @param {Uploads["variants"][number]} variant */
function variantUploads({ name, rev, patches, build, env, run_env: runEnv }) {
  const settings = [
    ...(rev ? [`revision: ${rev}`] : []),
    ...(build === null ? [] : [`build command: ${build}`]),
    ...env.map((variable) => `for the build and the benchmarks: ${variable}`),
    ...runEnv.map((variable) => `for the benchmarks: ${variable}`),
  ];
  return [
    settings.length > 0 && upload(name, settings.join("\n"), "this variant's settings"),
    ...patches.map((patch) => patchOn(patch, `the variant ${name}`)),
  ];
}

/** The diffs as they will run, out of their mails and archives. @param {number} id */
export async function uploadsOf(id) {
  const { sender, patches, both, variants, config, error } = await api.diff(id);
  return [
    sender && el("p", {}, "Sent with the token ", el("strong", {}, sender), "."),
    error && el("p", { class: "warning" }, sentence(error), " The run would fail on this."),
    ...both.map((patch) => patchOn(patch, variants.length ? "every variant" : "both sides")),
    ...patches.map((patch) => patchOn(patch, "the head")),
    ...variants.flatMap(variantUploads),
    config && upload(config.name, config.text, "used in place of tare.yml"),
  ];
}
