// The first page: how each project is doing, the open alerts, and what is running.
import { api } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { live } from "../lib/live.js";
import { urls } from "../lib/urls.js";
import { activity } from "../parts/activity.js";
import { notice } from "../parts/notice.js";
import { outboxTrouble } from "../parts/outbox.js";
import { projectHealth } from "../parts/project.js";

/** @import { Health, Outbox, Project } from "../lib/types.js" */

/** An outbox takes a request of its own, so it is asked for less often than the rest. */
const OUTBOX_MS = 30_000;

/** @param {{project: Project, health: Health, outbox: Outbox}} entry */
function projectCard({ project, health, outbox }) {
  const { name } = project;
  return el(
    "article",
    { class: `card edged stack is-${health.state}` },
    el(
      "div",
      { class: "toolbar" },
      el(
        "h2",
        {},
        el("a", { href: urls.project(name) }, name),
        project.private && el("span", { class: "tag" }, "private"),
      ),
      el("a", { href: urls.benchmarks(name) }, "Benchmarks"),
    ),
    projectHealth(project, health),
    outboxTrouble(name, outbox),
  );
}

function welcome() {
  return notice(
    "There is no project to show. Sign in to see private ones, or add one, and it appears here:",
    el("code", {}, "tare project add NAME --repo URL --data DIR"),
    "That prints the webhook's address and secret, and a token for the gate.",
  );
}

/** @type {import("../app.js").View} */
export async function show(main, query) {
  /** @type {Map<string, Outbox>} */
  const outboxes = new Map();
  setInterval(() => outboxes.clear(), OUTBOX_MS);

  async function load() {
    const [{ projects }, healths] = await Promise.all([api.projects(), api.healths()]);
    const entries = healths.projects.map(async (health) => {
      const project = projects.find(({ name }) => name === health.project);
      const outbox = outboxes.get(health.project) ?? (await api.outbox(health.project));
      outboxes.set(health.project, outbox);
      return project ? [{ project, health, outbox }] : [];
    });
    return (await Promise.all(entries)).flat();
  }

  const rest = el("div");
  const [cards, sections] = await Promise.all([
    live(load, (entries) => {
      rest.hidden = !entries.length;
      return entries.length
        ? el("div", { class: "cards wide" }, entries.map(projectCard))
        : welcome();
    }),
    activity(null, query),
  ]);
  fill(rest, sections);
  fill(main, el("h1", { class: "alone" }, "Projects"), cards, rest);
}
