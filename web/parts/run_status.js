// Why a run waits, started again or ended without a verdict, and what to do next.
import { el } from "../lib/dom.js";
import { duration, moment } from "../lib/time.js";
import { serverAddress, urls } from "../lib/urls.js";
import { runnerName, sentence } from "../lib/wording.js";
import { verbatim, withCode } from "./notice.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Restart, Run, Summary, Waiting } from "../lib/types.js" */

/** The first whose pattern is in an error applies. @type {[RegExp, string][]} */
const remedies = [
  [
    /build.*within its timeout/,
    "If the build only needs longer, raise `build_timeout` in tare.yml.",
  ],
  [
    /within its timeout/,
    "If it only needs longer, raise that benchmark's `timeout` in tare.yml. If not, look for what makes it hang.",
  ],
  [
    /run reached its time limit/,
    "Lower the budgets in tare.yml, or raise the limit: `tare project set NAME --time-limit TIME --data DIR`.",
  ],
  [/runner died/, "Look at the runner's own log and at its machine's memory, then run it again."],
  [
    /build of .*\(base\)/,
    "The base does not build, so the change is not to blame. Mend the base, then rebase or push again.",
  ],
  [
    /build of /,
    "Mend the build and push again. If the runner lacks a tool, install it there and run it again.",
  ],
  [/tare\.yml/, "Mend tare.yml and push again; `tare check` tries it in a clone."],
];

/** @param {Run} run */
function failureAdvice({ error, results, origin, bad_input: badInput, base, project, variant }) {
  if (origin === "variants" && !variant && !error)
    return "The table says why a variant failed, and the others were measured without it. Mend it and send the variants again, since they can only be compared within one run.";
  const text = (error ?? results.find((result) => result.error)?.error ?? "").split("\n")[0];
  if (origin === "backfill" && /build of |tare\.yml/.test(text))
    return "An old commit may lack the benchmarks, or no longer build. `tare backfill` with `--config FILE` and `--both PATCH` gives it today's set-up.";
  const remedy = remedies.find(([pattern]) => pattern.test(text))?.[1];
  const verb = origin === "patch" || origin === "variants" ? "send it again" : "push again";
  if (remedy) return remedy.replace("NAME", project).replace("push again", verb);
  if (!base.commit)
    return "Its commits were not found, so it cannot be run again. Check that the project's repository has them, then push again.";
  if (badInput) return "Correct what the message names, and send it again.";
  return error
    ? "The log has the details. If the machine or the network was at fault, run it again."
    : `The failed row below has the benchmark's output. Mend it and ${verb}; if the machine was at fault, run it again.`;
}

/** @param {Run} run @param {Waiting} waiting */
function waitAdvice({ labels, project }, { waits_for: what }) {
  const flags = labels.map((label) => ` --label ${label}`).join("");
  const start = `\`TARE_TOKEN=… tare runner --server ${serverAddress()}${flags}\``;
  return {
    runner: `Start one with a runner's token for ${project}: ${start}`,
    labels: `Start one that has them: ${start}`,
    upgrade: "Give a runner the same release of Tare as the server, and restart it.",
    sandbox:
      "Install bubblewrap on a runner's machine, and restart that runner. If it still has no sandbox, its log says why.",
    "slurm-error": "Correct the project's Slurm settings; Tare keeps trying.",
  }[what];
}

/** @param {Run} run @param {Waiting | null} waiting @param {number | null} newer the run that took its place @returns {Child} */
function advice(run, waiting, newer) {
  if (run.held)
    return "It would run code from outside the project. An admin reads the change, then approves or cancels it.";
  if (waiting) return withCode(waitAdvice(run, waiting) ?? "");
  if (newer)
    return ["See ", el("a", { href: urls.run(newer) }, `run ${newer}`), ", which took its place."];
  if (run.state === "cancelled")
    return "Nothing was measured, so a gate that waits for it fails. If the verdict is still wanted, run it again.";
  return run.verdict === "failed" && withCode(failureAdvice(run));
}

/** @param {Summary} run */
export function silenceText({ progress, runner }) {
  if (!progress?.silent) return null;
  const lease = duration(progress.lease_ms / 1000);
  return sentence(
    `${runnerName(runner)} has stopped answering. After ${lease} of silence, the run goes back into the queue`,
  );
}

/** @param {Restart} restart */
function restartLine({ runner, cause, at_ms: at, log }) {
  const why = {
    lost: `: ${runnerName(runner)} died or fell silent.`,
    stopped: `: ${runnerName(runner)} was stopped.`,
    base: ": its base could not be measured, so an ancestor took its place.",
  }[cause];
  const line = [el("strong", {}, "Queued again "), moment(at), why];
  return log
    ? el("details", {}, el("summary", {}, line, " Its log until then"), verbatim(log))
    : el("p", {}, line);
}

/** @param {Run} run @param {Waiting | null} waiting @param {number | null} newer */
export function runStatus(run, waiting, newer) {
  const next = advice(run, waiting, newer);
  return [
    run.restarts.map(restartLine),
    next && el("p", { class: "trouble is-queued next" }, el("strong", {}, "What to do: "), next),
  ];
}
