import { svg } from "../lib/dom.js";
import { extent } from "../lib/scale.js";
import { mark } from "./marks.js";

/** @import { Kind } from "./marks.js" */

/**
 * A series in small, with its newest point marked.
 * @param {{values: number[], marks?: [index: number, kind: Kind][], floor?: number, height?: number,
 *   raw?: boolean}} series `floor` is a level that the scale takes in
 */
export function sparkline({ values, marks = [], floor, height = 56, raw }) {
  const [least, most] = extent([...values, floor]);
  // At least 10% tall, so that a flat series does not look wild.
  const range = Math.max(most - least, Math.abs(most) / 10) || 1;
  const last = values.length - 1;
  /** @param {number} i */
  const x = (i) => (last ? (100 * i) / last : 50);
  /** @param {number} i */
  const y = (i) => height / 2 - ((height - 12) * (values[i] - (least + most) / 2)) / range;
  const line = svg("polyline", { points: values.map((_, i) => `${x(i)},${y(i)}`).join(" ") });
  return svg(
    "svg",
    { class: raw ? "spark raw" : "spark", height, "aria-hidden": "true" },
    svg("svg", { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none" }, line),
    last >= 0 && mark("unchanged", `${x(last)}%`, y(last)),
    marks.map(([i, kind]) => mark(kind, `${x(i)}%`, y(i))),
  );
}
