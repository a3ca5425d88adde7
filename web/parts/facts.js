import { el } from "../lib/dom.js";
import { webAddress } from "../lib/urls.js";
import { shortCommit } from "../lib/wording.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Project, Summary } from "../lib/types.js" */

/** Named facts; those without a value are left out. @param {[Child, Child][]} rows */
export function facts(rows) {
  const known = rows.filter(([, value]) => value);
  return el(
    "dl",
    { class: "facts" },
    known.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]),
  );
}

/** @param {string | null} commit */
export function commitCode(commit) {
  return el("code", { title: commit }, shortCommit(commit));
}

/** A commit, linked to its page on the forge if there is one. @param {string | null} commit @param {Project} project */
export function commitLink(commit, project) {
  const prefix = webAddress(project.commit_url);
  const code = commitCode(commit);
  return prefix && commit ? el("a", { href: prefix + encodeURIComponent(commit) }, code) : code;
}

/** The forge's page of all that changed between two commits. @param {string} from @param {string} to @param {Project} project */
export function diffLink(from, to, project) {
  const prefix = webAddress(project.commit_url)?.replace(/commit\/$/, "compare/");
  return prefix && el("a", { href: `${prefix}${from}...${to}` }, "the diff");
}

/** @param {Summary} run */
export function requestLink({ request }) {
  if (!request) return null;
  const [text, href] = [`pull request #${request.number}`, webAddress(request.url)];
  return href ? el("a", { href }, text) : text;
}

/** A page's title, with its actions beside it. @param {string} title @param {Child} below @param {Child} actions */
export function heading(title, below, actions) {
  const text = el("h1", { class: "clamped", title }, title);
  return el("div", { class: "heading" }, el("div", {}, text, below), actions);
}

/** A section's title, with its controls beside it. @param {string} title @param {...Child} controls */
export function toolbar(title, ...controls) {
  return el("div", { class: "toolbar" }, el("h2", {}, title), ...controls);
}

/** A titled part of a page. @param {string} title @param {...Child} children */
export function section(title, ...children) {
  return el("section", {}, el("h2", {}, title), ...children);
}

/** Short facts on one line. @param {...Child} items */
export function byline(...items) {
  return el(
    "p",
    { class: "byline" },
    items.map((item) => item && el("span", {}, item)),
  );
}
