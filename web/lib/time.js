import { el } from "./dom.js";

const dayFormat = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  year: "numeric",
});

/** "3 Mar 2025", or nothing for a time that no calendar has. @param {number | null} ms */
export function day(ms) {
  return ms === null || Number.isNaN(new Date(ms).getTime()) ? "" : dayFormat.format(ms);
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 100) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** @param {number} ms */
function age(ms) {
  const minutes = Math.floor((Date.now() - ms) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : day(ms);
}

/** @param {number} ms */
function wait(ms) {
  const seconds = (ms - Date.now()) / 1000;
  if (seconds < 5) return "any moment now";
  return `in about ${duration(seconds < 100 ? 10 * Math.ceil(seconds / 10) : seconds)}`;
}

const wordings = { age, wait };

/** @param {number | null} ms @param {keyof wordings} wording */
function time(ms, wording) {
  const date = new Date(ms ?? NaN);
  if (ms === null || Number.isNaN(date.getTime())) return null;
  const attributes = { class: wording, datetime: date.toISOString(), title: date.toLocaleString() };
  return el("time", attributes, wordings[wording](ms));
}

/** A past moment, as an age that keeps itself current. @param {number | null} ms */
export const moment = (ms) => time(ms, "age");
/** A coming moment, in the same way. @param {number | null} ms */
export const countdown = (ms) => time(ms, "wait");

setInterval(() => {
  for (const node of document.querySelectorAll("time")) {
    const text = (node.className === "wait" ? wait : age)(Date.parse(node.dateTime));
    if (text !== node.textContent) node.textContent = text;
  }
}, 2000);
