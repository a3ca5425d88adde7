// The command that repeats a run or one of its results in a clone of the project.
import { absolute } from "./urls.js";

/** @import { Project, Run } from "./types.js" */

/** A word as common/base/text.c quotes it for a shell. */
const WORD = /(?:'[^']*'|\\.|[^\s'\\])+/gs;

/** @param {string} word */
const quoted = (word) =>
  /^[\w\-+./:,@%=]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** For a run that ended before its runner could write one. @param {Run} run */
function plainCommand({ base, head, origin, untrusted, filters }) {
  if (!base.commit || !head.commit || origin === "patch" || origin === "variants") return "";
  const flags = filters.map((filter) => ` --filter ${quoted(filter)}`).join("");
  const line = `tare compare ${base.commit.slice(0, 12)} ${head.commit.slice(0, 12)}${flags}`;
  return untrusted ? `git fetch origin ${head.commit} && ${line} --untrusted` : line;
}

/**
 * A configuration that only the server has is downloaded first. `patches` are the files that the
 * reader must bring.
 * @param {Run} run @param {Project} project @param {string | null} [benchmark] to measure alone
 */
export function repeatCommand(run, project, benchmark) {
  /** @type {string[]} */
  let words = (run.command ?? plainCommand(run)).match(WORD) ?? [];
  if (!words.length) return null;
  if (benchmark) {
    words = words.filter((word, i, all) => word !== "--filter" && all[i - 1] !== "--filter");
    words.push("--filter", quoted(benchmark.replace(/[*?[\\]/g, "\\$&")));
  }
  const config = words.indexOf("--config");
  if (config >= 0) {
    const file = (words[config + 1] = `run-${run.id}.yml`);
    const token = project.private ? ['-H "Authorization: Bearer $TARE_TOKEN"'] : [];
    const url = quoted(absolute(`api/v1/runs/${run.id}/config`));
    words.unshift("curl -fsS", ...token, "-o", file, url, "&&");
  }
  const patches = words.flatMap((word, i) => {
    if (["--patch", "--both", "--variants"].includes(words[i - 1])) return word;
    const source = word.replace(/^'|'$/g, "").replace(/^[^=]*=/, "");
    return words[i - 1] === "--variant" && !/^[0-9a-f]{12,}$/.test(source) ? source : [];
  });
  return { line: words.join(" "), patches };
}
