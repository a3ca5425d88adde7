// Distributions, one under the other, on a scale that they share.
import { svg } from "../lib/dom.js";
import { clamp, extent, quantile, roundTicks, tickText } from "../lib/scale.js";

/**
 * @typedef {object} Histogram
 * @property {string} label what it shows, for those who cannot see it
 * @property {string} unit
 * @property {{title: string, ink: string, values: number[]}[]} rows
 * @property {[kind: "par" | "threshold", value: number][]} [rules]
 */

const [ROW, TITLE, AXIS] = [84, 24, 40];

/** Takes in all but far outliers, which would squeeze the rest into one bar. @param {Histogram} spec */
function ticksOf({ rows, rules = [] }) {
  const ends = rows.flatMap(({ values }) => {
    const [low, high] = [quantile(values, 0.1), quantile(values, 0.9)];
    const reach = 2 * (high - low) || Infinity;
    return extent(values.filter((value) => value >= low - reach && value <= high + reach));
  });
  const [least, most] = extent([...ends, ...rules.map(([, value]) => value)]);
  const ticks = roundTicks(least, most);
  return ticks.some((tick) => tickText(tick).length > 6) ? roundTicks(least, most, 3) : ticks;
}

/** @param {Histogram} spec */
export function histogram(spec) {
  const { rows, rules = [] } = spec;
  const ticks = ticksOf(spec);
  const [least, most] = [ticks[0], ticks[ticks.length - 1]];
  const bins = clamp(Math.ceil(3 * Math.sqrt(rows[0].values.length)), 16, 48);
  const bottom = rows.length * ROW;
  /** @param {number} value */
  const share = (value) => (value - least) / (most - least);
  /** @type {(name: string, value: number, y1: number, y2: number) => SVGElement} */
  const rule = (name, value, y1, y2) => {
    const x = `${100 * share(value)}%`;
    return svg("line", { class: name, x1: x, x2: x, y1, y2 });
  };

  const drawn = rows.map(({ title, ink, values }, i) => {
    const floor = (i + 1) * ROW;
    const inside = values.filter((value) => value >= least && value <= most);
    const counts = new Array(bins).fill(0);
    for (const value of inside) counts[Math.min(bins - 1, Math.floor(share(value) * bins))]++;
    const step = (ROW - TITLE - 4) / Math.max(...counts);
    const beyond = values.length - inside.length;
    const bars = counts.map(
      (count, bin) =>
        count > 0 &&
        svg("rect", {
          class: "bin",
          x: `${(100 * bin) / bins}%`,
          width: `${100 / bins}%`,
          y: floor - Math.max(2, count * step),
          height: Math.max(2, count * step),
        }),
    );
    return svg(
      "g",
      { class: `ink-${ink}` },
      bars,
      svg("line", { class: "grid", x2: "100%", y1: floor, y2: floor }),
      rule("median", quantile(values, 0.5), floor - ROW + TITLE, floor),
      svg(
        "text",
        { class: "row", y: floor - ROW + TITLE - 7 },
        beyond ? `${title}; ${beyond} off the scale` : title,
      ),
    );
  });
  return svg(
    "svg",
    { class: "histogram", height: bottom + AXIS, role: "img", "aria-label": spec.label },
    ticks.flatMap((tick) => [
      rule("par", tick, bottom, bottom + 4),
      svg("text", { x: `${100 * share(tick)}%`, y: bottom + 18 }, tickText(tick)),
    ]),
    rules.map(([kind, value]) => rule(kind, value, TITLE, bottom)),
    drawn,
    svg("text", { class: "axis", x: "50%", y: bottom + AXIS - 4 }, spec.unit),
  );
}
