// The first page: how each project is doing, the open alerts, and what is running.
import { api } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { live } from "../lib/live.js";
import { urls } from "../lib/urls.js";
import { activity } from "../parts/activity.js";
import { notice } from "../parts/notice.js";
import { healthCard } from "../parts/project.js";
import { movers } from "../parts/trends.js";

/** @import { Health, Outbox, Project } from "../lib/types.js" */

/** An outbox takes a request of its own, so it is asked for less often than the rest. */
const OUTBOX_MS = 30_000;
const WORST_FIRST = ["regressed", "failing", "healthy", "unknown"];

/** @param {{project: Project, health: Health, outbox: Outbox}} entry */
function projectCard(entry) {
  const { name, private: hidden } = entry.project;
  const link = el("a", { href: urls.project(name) }, name);
  return healthCard(entry, el("h2", {}, link, hidden && el("span", { class: "tag" }, "private")));
}

function welcome() {
  return notice(
    "There is no project to show. Sign in to see private ones, or add one, and it appears here:",
    el("code", {}, "tare project add NAME --repo URL --data DIR"),
    "That prints the webhook's address and secret, and a token for the gate.",
  );
}

/** @type {import("../app.js").View} */
export async function show(main) {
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
    /** @param {{health: Health}} entry */
    const rank = ({ health }) => WORST_FIRST.indexOf(health.state);
    return (await Promise.all(entries)).flat().sort((a, b) => rank(a) - rank(b));
  }

  const rest = el("div");
  /** @type {string[]} */
  let names = [];
  const drawing = live(load, (entries) => {
    names = entries.map(({ project }) => project.name);
    rest.hidden = !entries.length;
    return entries.length ? el("div", { class: "stack" }, entries.map(projectCard)) : welcome();
  });
  const trends = drawing.then(() => (names.length === 1 ? movers(names[0]) : null));
  const [cards, sections] = await Promise.all([drawing, activity(null, trends)]);
  fill(rest, sections);
  fill(main, el("h1", { class: "alone" }, "Projects"), cards, rest);
}
