// What can be done to a run, and what was.
import { api } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { urls, withQuery } from "../lib/urls.js";
import { isFinished } from "../lib/wording.js";
import { actionButton, decisionLine, reasonDialog } from "./action.js";
import { copyButton } from "./copy.js";
import { ask, inform } from "./dialog.js";
import { byline, requestLink } from "./facts.js";
import { field } from "./form.js";
import { uploadsOf } from "./uploads.js";

/** @import { Summary } from "../lib/types.js" */
/** @import { Query } from "../lib/urls.js" */

/** @param {Summary} run */
function approveButton(run) {
  const { id, project } = run;
  const warning = el(
    "p",
    {},
    "This builds and runs code from outside the project on your runners, inside the sandbox. ",
    "Read the change first",
    run.request ? [": ", requestLink(run), "."] : ".",
  );
  const approve = async () =>
    ask(`Approve run ${id}`, [warning, await uploadsOf(id)], "Approve", () =>
      api.act(id, "approve"),
    );
  return actionButton("Approve…", "admin", project, approve, { class: "primary" });
}

/** @param {Summary} run */
function patchesButton({ id, project }) {
  return actionButton("Read the patches", "admin", project, async () =>
    inform(`What was sent with run ${id}`, await uploadsOf(id)),
  );
}

/** @param {Summary} run */
function acceptButton({ id, project }) {
  return actionButton("Accept the loss…", "admin", project, () =>
    reasonDialog(
      `Accept the loss in run ${id}`,
      "Losses of this size no longer fail the gate, in any run of the same change. A larger loss fails again. The verdict stays, with your name and reason.",
      (reason) => api.act(id, "accept", { reason }),
    ),
  );
}

/** @param {Summary} run */
function withdrawButton({ id, project }) {
  const reason = el("textarea", { rows: 3, maxlength: 600 });
  const content = [
    el("p", {}, "Every run of this change fails the gate again."),
    field("Reason, if you like", reason),
  ];
  return actionButton("Withdraw the acceptance…", "admin", project, () =>
    ask("Withdraw the acceptance", content, "Withdraw", () =>
      api.act(id, "withdraw", { reason: reason.value.trim() || undefined }),
    ),
  );
}

/** @param {Summary} run */
function cancelButton({ id, project }) {
  const warning = el("p", {}, "It ends without a verdict, and a gate that waits for it fails.");
  return actionButton("Cancel…", "submit", project, () =>
    ask(`Cancel run ${id}`, [warning], "Cancel the run", () => api.act(id, "cancel")),
  );
}

/** @param {Summary} run */
function againButton({ id, project }) {
  return actionButton("Run again", "submit", project, async () =>
    location.assign(urls.run((await api.act(id, "again")).id)),
  );
}

/** @param {Summary} run */
export function runActions(run) {
  const hasUploads = run.origin === "patch" || (run.origin === "variants" && run.untrusted);
  return el(
    "div",
    { class: "buttons" },
    run.held ? approveButton(run) : hasUploads && patchesButton(run),
    run.gate.outcome === "regression" && run.origin !== "variants" && acceptButton(run),
    (run.accepted || run.acceptance_exceeded) && withdrawButton(run),
    isFinished(run) ? run.base.commit && againButton(run) : cancelButton(run),
  );
}

/** @param {Summary} run */
export function runDecisions(run) {
  const { id, approved, accepted, cancelled, withdrawn, acceptance_exceeded: exceeded } = run;
  /** @param {number} other */
  const link = (other) => el("a", { href: urls.run(other) }, `run ${other}`);
  return [
    decisionLine("Approved", approved),
    decisionLine("Accepted", accepted),
    accepted &&
      accepted.run !== id &&
      byline(["That was on ", link(accepted.run), ", of the same change."]),
    exceeded &&
      el(
        "p",
        { class: "warning" },
        "The loss here is larger than what was accepted on ",
        link(exceeded.run),
        ".",
      ),
    decisionLine("Acceptance withdrawn", withdrawn),
    decisionLine("Cancelled", cancelled),
  ];
}

/** The results in other forms, which the server writes as `tare gate` does. @param {Summary} run */
export function runExports({ id, variant }) {
  /** @type {(text: string, path: string, query: Query) => HTMLElement} */
  const download = (text, path, query) => {
    const href = withQuery(`api/v1/runs/${id}${path}`, { ...query, variant });
    return el("a", { class: "button", href, download: `run-${id}.${text.toLowerCase()}` }, text);
  };
  return el(
    "div",
    { class: "buttons quiet", role: "group", "aria-label": "Export" },
    copyButton("Copy Markdown", () => api.report(id, "markdown")),
    copyButton("Copy text", () => api.report(id, "text")),
    download("CSV", "/report", { format: "csv" }),
    download("JSON", "", { samples: 1 }),
  );
}
