// What the parts print.

/** STRESS_SCALE=0.1 makes a quick trial with a tenth of the counts. */
const scale = Number(process.env.STRESS_SCALE ?? 1);

/** @param {number} count */
export const scaled = (count) => Math.ceil(count * scale);

/**
 * @param {unknown} holds
 * @param {string} text what was seen, with its counts
 */
export function claim(holds, text) {
  console.log(`${holds ? "ok  " : "MISS"} ${text}`);
  if (!holds) process.exitCode = 1;
}

/** @param {string} text */
export const remark = (text) => console.log(`     ${text}`);

/**
 * The start of a message, on one line.
 * @param {string} text
 */
export const gist = (text) => text.replace(/\s+/g, " ").trim().slice(0, 220);
