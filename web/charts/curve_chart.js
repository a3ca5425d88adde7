// Compare over a parameter. Sizes mostly double, so the values stand evenly spaced. Positions across
// are percentages, which lets the chart fit any width while its text keeps its size.
import { el, svg } from "../lib/dom.js";
import { estimate, thresholdBand } from "../lib/figures.js";
import { roundTicks } from "../lib/scale.js";
import { mark } from "./marks.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Curve } from "../lib/families.js" */
/** @import { Result } from "../lib/types.js" */

const [TOP, BOTTOM, HEIGHT] = [10, 170, 212];
const LABEL_CHARACTERS = 45; // that fit side by side in the narrowest chart

/** Round marks that take in every estimate, the threshold and all but wild intervals. @param {Result[]} results */
export function compareTicks(results) {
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

/**
 * A card with a curve's axes. `draw` gets a point's place across, in percent, and a value's height.
 * @param {Curve} curve @param {number[]} ticks @param {{loss: number, gain: number} | null} band
 * @param {string} said what it shows, for those who cannot see it
 * @param {(at: (index: number) => number, y: (value: number) => number) => Child} draw
 */
export function curveFrame({ title, param, results }, ticks, band, said, draw) {
  const [least, most] = [ticks[0], ticks[ticks.length - 1]];
  /** @param {number} value */
  const y = (value) =>
    BOTTOM - (BOTTOM - TOP) * Math.max(0, Math.min(1, (value - least) / (most - least)));
  /** @param {number} index */
  const at = (index) => (100 * (index + 0.5)) / results.length;
  /** @type {(name: string, value: number) => SVGElement} */
  const rule = (name, value) =>
    svg("line", { class: name, x2: "100%", y1: y(value), y2: y(value) });
  const labels = results.map(({ params }) => params[param].replace(/^(.{11})..+$/su, "$1…"));
  const every = Math.ceil(
    (labels.length * (1 + Math.max(...labels.map(({ length }) => length)))) / LABEL_CHARACTERS,
  );
  const drawing = svg(
    "svg",
    { class: "curve", height: HEIGHT, role: "img", "aria-label": said },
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
    draw(at, y),
    labels.map(
      (label, i) =>
        i % every === 0 && svg("text", { class: "x", x: `${at(i)}%`, y: BOTTOM + 18 }, label),
    ),
    svg("text", { class: "axis", x: "50%", y: HEIGHT - 4 }, param),
  );
  return el("figure", { class: "card" }, el("figcaption", {}, title), drawing);
}

/** @param {Curve} curve */
export function curveChart(curve) {
  const { param, results } = curve;
  const band = thresholdBand(results.find(({ compare }) => compare !== null) ?? {});
  const said = results.map(
    (result) => `${param} ${result.params[param]}: ${estimate(result)} ${result.verdict}`,
  );
  const label = `Compare over ${said.join("; ")}`;
  return curveFrame(curve, compareTicks(results), band, label, (at, y) => {
    /** @param {number} index */
    const x = (index) => `${at(index)}%`;
    const links = results.map(({ compare }, i) => {
      const before = results[i - 1]?.compare ?? null;
      if (compare === null || before === null) return null;
      return svg("line", { class: "link", x1: x(i - 1), y1: y(before), x2: x(i), y2: y(compare) });
    });
    const points = results.map(({ compare, low, high, verdict }, i) => {
      const ends = { x1: x(i), x2: x(i), y1: y(low ?? 0), y2: y(high ?? Infinity) };
      return svg(
        "g",
        { class: `point is-${verdict}` },
        svg("title", {}, said[i]),
        compare !== null && [
          svg("line", { class: "interval", ...ends }),
          mark(verdict, x(i), y(compare)),
        ],
      );
    });
    return [links, points];
  });
}
