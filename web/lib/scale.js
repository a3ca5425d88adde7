// Arithmetic that the drawings share.

/** About `count` round marks that take in `least` and `most`. @param {number} least @param {number} most */
export function roundTicks(least, most, count = 5) {
  const range = most - least || Math.abs(most) / 100 || 1;
  const power = 10 ** Math.floor(Math.log10(range / count));
  const step = power * ([1, 2, 5].find((each) => each * power * count >= range) ?? 10);
  const widen = most === least ? 1 : 0;
  const first = Math.floor(least / step) - widen;
  const length = Math.ceil(most / step) + widen - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/** @param {number[]} values not empty @param {number} share from 0 to 1 */
export function quantile(values, share) {
  const sorted = Float64Array.from(values).sort();
  const place = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

/** The least and the most of a list of any length. @param {(number | null | undefined)[]} values */
export function extent(values) {
  let [least, most] = [Infinity, -Infinity];
  for (const value of values) {
    if (typeof value !== "number") continue;
    [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  return [least, most];
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** A mark's label. @param {number} value */
export const tickText = (value) => value.toLocaleString("en", { maximumSignificantDigits: 12 });
