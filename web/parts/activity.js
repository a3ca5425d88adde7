// The sections of the first page and of a project's: open alerts, the queue, finished runs.
import { api } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { live } from "../lib/live.js";
import { urls } from "../lib/urls.js";
import { alertList, loadAlerts } from "./alerts.js";
import { section } from "./facts.js";
import { isIdle, queueTable } from "./queue.js";
import { runList } from "./run_list.js";

/** @import { Child } from "../lib/dom.js" */

const FEW = 5;

/** @param {string | null} project null for all @param {Promise<Child>} trends */
export function activity(project, trends) {
  const allAlerts = el("a", { href: `${urls.alerts(project)}?state=open` }, "All open alerts");
  return Promise.all([
    live(
      () => loadAlerts(project, { state: "open", limit: FEW }),
      ({ alerts, next }) =>
        alerts.length > 0 &&
        section(
          "Open alerts",
          alertList(alerts, !project, next && el("p", { class: "more" }, allAlerts)),
        ),
    ),
    live(
      () => api.queue({ project, limit: FEW }),
      (queue) => !isIdle(queue) && section("Running and waiting", queueTable(queue, project)),
    ),
    trends,
    runList(project),
  ]);
}
