// Numbers as people read them. The rules are those of common/report/figures.c, and a browser test
// holds the two to the same digits.
import { directionWords, readableUnit } from "./units.js";

/** @import { Better, Estimate, Figure, Interval, Outcome } from "./types.js" */

const ROUGH_DIGITS = 3;

/** @param {number} value @param {number} decimals */
function rounded(value, decimals) {
  const scale = 10 ** Math.abs(decimals);
  const size = Math.abs(value);
  return (
    Math.sign(value) *
    (decimals < 0 ? Math.round(size / scale) * scale : Math.round(size * scale) / scale)
  );
}

/** @param {number} value @param {number} decimals */
export function number(value, decimals) {
  if (Math.abs(value) >= 1e18 || decimals > 18) return value.toPrecision(6);
  const shown = rounded(value, decimals);
  const [whole, ...fraction] = Math.abs(shown).toFixed(Math.max(decimals, 0)).split(".");
  return (shown < 0 ? "−" : "") + [whole.replace(/\B(?=(\d{3})+$)/g, ","), ...fraction].join(".");
}

/** @param {number} value @param {number} digits */
function decimalsForDigits(value, digits) {
  return value ? digits - 1 - Math.floor(Math.log10(Math.abs(value))) : 0;
}

/** @param {number} value @param {number} decimals @param {string} unit */
function withUnit(value, decimals, unit) {
  return Number.isFinite(value) ? `${number(value, value ? decimals : 0)} ${unit}`.trimEnd() : "";
}

/** All of a figure's digits. @param {number} value @param {string} unit */
function whole(value, unit) {
  let decimals = 0;
  const most = decimalsForDigits(value, 15);
  while (decimals < most && Math.abs(rounded(value, decimals) - value) > Math.abs(value) * 1e-15)
    decimals++;
  return withUnit(value, decimals, unit);
}

/** "12.1 ms". @param {Figure} value @param {string} unit */
export function quantity(value, unit, digits = ROUGH_DIGITS) {
  if (value === null) return "";
  const shown = readableUnit(unit, Math.abs(value));
  return withUnit(
    value * shown.factor,
    decimalsForDigits(value * shown.factor, digits),
    shown.unit,
  );
}

/**
 * A variant's figure, in the unit that suits the base of `result`, so that a row has one unit.
 * @param {Figure} value @param {Outcome} result
 */
export function beside(value, { exact, unit, base }) {
  if (value === null) return "";
  if (exact) return whole(value, unit ?? "");
  const shown = readableUnit(unit ?? "", Math.abs(base && base > 0 ? base : value));
  const scaled = value * shown.factor;
  return withUnit(scaled, decimalsForDigits(scaled, ROUGH_DIGITS + 1), shown.unit);
}

/**
 * The decimals that an interval justifies, and more where rounding would seem to contradict it.
 * @param {Estimate} figures
 */
export function decimalsOf({ low, high, exact, change, threshold }) {
  const [least, most, size] = [low ?? NaN, high ?? NaN, Math.abs(change ?? NaN)];
  const margin = (most - least) / 2;
  let decimals = exact || margin < 0.1 ? 2 : margin >= 10 ? 0 : 1;
  const limit = exact ? 6 : decimals + 2;
  /** @type {(value: number, mark: number) => boolean} */
  const blurs = (value, mark) => Math.abs(value - mark) > 1e-9 && rounded(value, decimals) === mark;
  const misleads = () =>
    (most < 100 && blurs(most, 100)) ||
    (least > 100 && blurs(least, 100)) ||
    ((most < 100 || least > 100) && threshold && size < threshold && blurs(size, threshold));
  while (decimals < limit && misleads()) decimals++;
  return decimals;
}

/** @param {Figure} value @param {number} decimals */
export function percent(value, decimals) {
  return value === null ? "" : `${number(value, decimals)}%`;
}

/** "+6.9%". @param {number} value @param {number} decimals */
export function signed(value, decimals) {
  return (rounded(value, decimals) > 0 ? "+" : "") + percent(value, decimals);
}

/** A size of loss or of noise. @param {Figure} value */
export function roughPercent(value) {
  return percent(value, Number(value) < 1 ? 2 : Number(value) < 20 ? 1 : 0);
}

/** "93.2%". @param {Estimate} figures */
export function compare(figures) {
  return percent(figures.compare, decimalsOf(figures));
}

/** Whether the interval is 20 percentage points or wider. @param {Estimate | null} figures */
const isRough = (figures) =>
  figures !== null &&
  (figures.low === null || figures.high === null || figures.high - figures.low >= 20);

/** Compare for the binaries as built. @param {Estimate | null} figures */
export function asBuilt(figures) {
  return figures && (isRough(figures) ? `~${percent(figures.compare, 0)}` : compare(figures));
}

/** "92.1–94.3". @param {Estimate} figures */
export function bounds(figures) {
  const { low, high, exact, base, head } = figures;
  if (exact && base !== null && head !== null) return "exact";
  const decimals = decimalsOf(figures);
  return low === null || high === null ? "" : `${number(low, decimals)}–${number(high, decimals)}`;
}

/** "93.2% (92.1–94.3)". @param {Estimate} figures */
export function estimate(figures) {
  if (figures.compare === null) return "";
  return bounds(figures) ? `${compare(figures)} (${bounds(figures)})` : compare(figures);
}

/** @param {Outcome} result @param {number} base @param {number} head */
function divisionAgrees(result, base, head) {
  const decimals = decimalsOf(result);
  /** @type {(mine: number, shown: Figure) => boolean} */
  const agrees = (mine, shown) => rounded(mine, decimals) === rounded(shown ?? NaN, decimals);
  const ratio = result.better === "higher" ? head / base : base / head;
  return agrees(100 * ratio, result.compare) && agrees(100 * (head / base - 1), result.change);
}

/**
 * Both sides in one unit, with the digits that make their quotient agree with the percentages.
 * @param {Outcome} result
 */
export function sides(result) {
  const values = [result.base ?? NaN, result.head ?? NaN];
  if (result.exact) {
    const [base, head] = values.map((value) => whole(value, result.unit ?? ""));
    return { base, head };
  }
  const sizes = values.filter(Boolean).map(Math.abs);
  const size = sizes.length ? Math.min(...sizes) : 0;
  const { unit, factor } = readableUnit(result.unit ?? "", size);
  const [base, head] = values.map((value) => value * factor);
  const divides = result.change !== null;
  let decimals = decimalsForDigits(
    size * factor,
    ROUGH_DIGITS + (divides ? decimalsOf(result) : 0),
  );
  for (let extra = 0; divides && extra < 4; extra++, decimals++) {
    if (divisionAgrees(result, rounded(base, decimals), rounded(head, decimals))) break;
  }
  return { base: withUnit(base, decimals, unit), head: withUnit(head, decimals, unit) };
}

/** The change in percent that a compare stands for. @param {number} compare @param {Better} better */
export const changeOf = (compare, better) => (better === "lower" ? 1e4 / compare : compare) - 100;

/** "3.2% slower", or the difference where a side is zero. @param {Omit<Outcome, "name" | "verdict">} result */
export function change(result) {
  const unit = result.unit ?? "";
  const moved = result.change ?? (result.head ?? NaN) - (result.base ?? NaN);
  if (Number.isNaN(moved)) return "";
  const [size, decimals] = [Math.abs(moved), decimalsOf(result)];
  if ((result.change === null ? size : rounded(size, decimals)) === 0) return "none";
  const [rise, fall] = directionWords(unit, result.better);
  const absolute = (result.exact ? whole : quantity)(size, rise === "more" ? "" : unit);
  const amount = result.change === null ? absolute : percent(size, decimals);
  return `${amount} ${moved > 0 ? rise : fall}`;
}

/**
 * The interval in the terms of that change: "(2.1 to 4.3%)". A bound in the other direction has a
 * minus sign.
 * @param {Omit<Outcome, "name" | "verdict">} result
 */
export function changeBounds(result) {
  const { low, high, better } = result;
  if (result.exact) return result.base === null || result.head === null ? "" : "(exact)";
  if (!low || !high || result.change === null) return "";
  const decimals = decimalsOf(result);
  const fell = rounded(result.change, decimals) === 0 ? better === "higher" : result.change < 0;
  const [least, most] = [low, high]
    .map((bound) => (fell ? -1 : 1) * changeOf(bound, better ?? "lower"))
    .sort((a, b) => a - b);
  return `(${number(least, decimals)}\u00a0to\u00a0${percent(most, decimals)})`;
}

/** "3.2% slower (2.1 to 4.3%)". @param {Omit<Outcome, "name" | "verdict">} result */
export const changeWithBounds = (result) => `${change(result)} ${changeBounds(result)}`.trim();

/** The change for what has only a compare, or nothing. @param {Partial<Interval>} interval @param {{unit: string, better: Better}} series */
export function changeAt({ compare, low = null, high = null }, { unit, better }) {
  if (!compare) return "";
  const exact = low === compare && high === compare;
  return change({ unit, better, compare, low, high, exact, change: changeOf(compare, better) });
}

/**
 * Where a loss and a gain as large as the threshold lie on the scale of compare.
 * @param {Partial<Estimate>} result
 */
export function thresholdBand({ threshold, better }) {
  if (typeof threshold !== "number") return null;
  if (better === "higher") return { loss: 100 - threshold, gain: 100 + threshold };
  return { loss: 1e4 / (100 + threshold), gain: 1e4 / Math.max(100 - threshold, 1) };
}
