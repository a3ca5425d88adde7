// Quantiles and Markdown tables.

/** @param {number[]} values @param {number} share */
export const quantile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.round(share * (values.length - 1))];

/** @param {unknown[]} cells */
export const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

/** @param {string[]} titles */
export function printHead(...titles) {
  console.log();
  printRow(titles);
  printRow(titles.map(() => "---"));
}
