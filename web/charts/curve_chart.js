// Compare over a parameter. Sizes mostly double, so the values stand evenly spaced. Positions across
// are percentages, which lets the chart fit any width while its text keeps its size.
import { el, svg } from "../lib/dom.js";
import { estimate, thresholdBand } from "../lib/figures.js";
import { roundTicks } from "../lib/scale.js";
import { mark } from "./marks.js";

/** @import { Curve } from "../lib/families.js" */
/** @import { Result } from "../lib/types.js" */

const [TOP, BOTTOM, HEIGHT] = [10, 170, 212];
const LABEL_CHARACTERS = 45; // that fit side by side in the narrowest chart

/** Round marks that take in every estimate, the threshold and all but wild intervals. @param {Result[]} results */
function ticksOf(results) {
  const values = results.flatMap((result) => {
    const { compare, low, high } = result;
    if (compare === null) return [];
    const band = thresholdBand(result) ?? { loss: 99, gain: 101 };
    return [
      Math.max(low ?? compare, compare / 2),
      Math.min(high ?? compare, compare * 2),
      band.loss,
      band.gain,
    ];
  });
  return roundTicks(Math.min(99, ...values), Math.max(101, ...values));
}

/** @param {Curve} curve */
export function curveChart({ title, param, results }) {
  const ticks = ticksOf(results);
  const [least, most] = [ticks[0], ticks[ticks.length - 1]];
  /** @param {number} value */
  const y = (value) =>
    BOTTOM - (BOTTOM - TOP) * Math.max(0, Math.min(1, (value - least) / (most - least)));
  /** @param {number} index */
  const x = (index) => `${(100 * (index + 0.5)) / results.length}%`;
  /** @type {(name: string, value: number) => SVGElement} */
  const rule = (name, value) =>
    svg("line", { class: name, x2: "100%", y1: y(value), y2: y(value) });
  const band = thresholdBand(results.find(({ compare }) => compare !== null) ?? {});
  const labels = results.map(({ params }) => params[param].replace(/^(.{11})..+$/su, "$1…"));
  const every = Math.ceil(
    (labels.length * (1 + Math.max(...labels.map(({ length }) => length)))) / LABEL_CHARACTERS,
  );
  const said = results.map(
    (result) => `${param} ${result.params[param]}: ${estimate(result)} ${result.verdict}`,
  );

  const links = results.map(({ compare }, i) => {
    const before = results[i - 1]?.compare ?? null;
    if (compare === null || before === null) return null;
    return svg("line", { class: "link", x1: x(i - 1), y1: y(before), x2: x(i), y2: y(compare) });
  });
  const points = results.map(({ compare, low, high, verdict }, i) =>
    svg(
      "g",
      { class: `point is-${verdict}` },
      svg("title", {}, said[i]),
      compare !== null && [
        svg("line", {
          class: "interval",
          x1: x(i),
          x2: x(i),
          y1: y(low ?? least),
          y2: y(high ?? most),
        }),
        mark(verdict, x(i), y(compare)),
      ],
    ),
  );
  const drawing = svg(
    "svg",
    {
      class: "curve",
      height: HEIGHT,
      role: "img",
      "aria-label": `Compare over ${said.join("; ")}`,
    },
    band &&
      svg("rect", {
        class: "band",
        width: "100%",
        y: y(band.gain),
        height: y(band.loss) - y(band.gain),
      }),
    ticks.flatMap((tick) => [
      rule("grid", tick),
      svg("text", { class: "y", x: -8, y: y(tick) }, `${tick}%`),
    ]),
    band && rule("threshold", band.loss),
    rule("par", 100),
    links,
    points,
    labels.map(
      (label, i) => i % every === 0 && svg("text", { class: "x", x: x(i), y: BOTTOM + 18 }, label),
    ),
    svg("text", { class: "axis", x: "50%", y: HEIGHT - 4 }, param),
  );
  return el("figure", { class: "card" }, el("figcaption", {}, title), drawing);
}
