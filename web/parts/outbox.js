// What Tare posts to a project's forge and webhooks, and what keeps it from doing so.
import { el } from "../lib/dom.js";
import { urls } from "../lib/urls.js";
import { plural, sentence } from "../lib/wording.js";
import { withCode } from "./notice.js";

/** @import { Channel, Outbox } from "../lib/types.js" */

/** @type {Record<Channel["name"], string>} */
export const channelTitles = {
  forge: "Statuses and comments",
  webhook: "Webhook messages",
  slack: "Slack messages",
};

/** A notice for each channel that is in trouble. @param {string} project @param {Outbox} outbox */
export function outboxTrouble(project, { channels }) {
  const troubled = channels.filter(({ state }) => state !== "ok");
  return troubled.map(({ name, state, error, waiting }) =>
    el(
      "p",
      { class: `trouble is-${state === "limited" ? "queued" : "inconclusive"}` },
      el(
        "strong",
        {},
        `${channelTitles[name]} are ${state === "limited" ? "delayed" : "not getting through"}. `,
      ),
      withCode(sentence(error ?? state)),
      " ",
      el(
        "a",
        { href: urls.reporting(project) },
        waiting ? `${plural(waiting, "message")} waiting` : "Details",
      ),
    ),
  );
}
