// The server's public API. Paths are relative, so the dashboard works under any prefix.
import { currentVariant, withQuery } from "./urls.js";

/** @import * as T from "./types.js" */
/** @import { Query } from "./urls.js" */

export class ApiError extends Error {
  /** @param {number} status 0 if no answer came @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const PATIENCE_MS = 20_000;

let csrf = "";

/** Sets the proof, which all but open reads need, that a request comes from this page. @param {string} value */
export function setCsrf(value) {
  csrf = value;
}

/** @param {string} path @param {Query} query @param {RequestInit} [options] */
async function request(path, query = {}, options) {
  const url = withQuery(`api/v1/${path}`, query);
  // A read that gets no answer must not stop a live view for good. A write may take its time.
  const patience = new AbortController();
  const timer = options ? 0 : setTimeout(() => patience.abort(), PATIENCE_MS);
  const headers = { "Content-Type": "application/json", "X-Tare-CSRF": csrf };
  const { signal } = patience;
  const response = await fetch(url, { cache: "no-cache", headers, signal, ...options })
    .catch(() => {
      throw new ApiError(0, "The server does not answer. Is tare serve running?");
    })
    .finally(() => clearTimeout(timer));
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  throw new ApiError(response.status, body?.error ?? `The server answered ${response.status}.`);
}

/** @param {string} path @param {Query} [query] */
const json = async (path, query) => (await request(path, query)).json();

/** @param {string} path @param {object} [body] */
async function write(path, body = {}, method = "POST") {
  return (await request(path, {}, { method, body: JSON.stringify(body) })).json();
}

/** Null for what a view can do without. @template T @param {Promise<T>} answer */
export function unlessMissing(answer) {
  return answer.catch((error) => {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  });
}

/** @param {string} name */
const project = (name) => `projects/${encodeURIComponent(name)}`;
/** @param {string | number} id */
const run = (id) => `runs/${encodeURIComponent(id)}`;
/** @param {Query} [query] */
const ofVariant = (query) => ({ ...query, variant: currentVariant() });

export const api = {
  /** @type {() => Promise<T.Session>} */
  session: () => json("session"),
  /** @type {(token: string, need?: T.Need) => Promise<T.Session>} */
  signIn: (token, need) => write("session", { token, ...need }),
  /** @type {() => Promise<T.Session>} */
  signOut: () => write("session", {}, "DELETE"),

  /** @type {() => Promise<{projects: T.Project[]}>} */
  projects: () => json("projects"),
  /** @type {(name: string) => Promise<T.Project>} */
  project: (name) => json(project(name)),
  /** @type {(name: string) => Promise<T.Outbox>} */
  outbox: (name) => json(`${project(name)}/outbox`),
  /** @type {(name: string) => Promise<T.Outbox>} */
  retryOutbox: (name) => write(`${project(name)}/outbox/retry`),

  /** @type {(name: string | null, query: Query) => Promise<T.RunPage>} */
  runs: (name, query) => json(name ? `${project(name)}/runs` : "runs", query),
  /** @type {(name: string, order: object) => Promise<{id: number}>} */
  askForRun: (name, order) => write(`${project(name)}/runs`, order),
  /** @type {(id: string | number) => Promise<T.Run>} */
  run: (id) => json(run(id), ofVariant()),
  /** Without the results. @type {(name: string, id: number) => Promise<T.Summary>} */
  summary: async (name, id) => (await api.runs(name, { before: id + 1, limit: 1 })).runs[0],
  /** @type {(id: number, action: "cancel" | "approve" | "accept" | "withdraw" | "again", body?: object) => Promise<{id: number}>} */
  act: (id, action, body) => write(`${run(id)}/${action}`, body),
  /** @type {(id: number) => Promise<T.Uploads>} */
  diff: (id) => json(`${run(id)}/diff`),
  /** @type {(id: string | number) => Promise<string>} */
  log: async (id) => (await request(`${run(id)}/log`)).text(),
  /** @type {(id: number, format: "markdown" | "text") => Promise<string>} */
  report: async (id, format) => (await request(`${run(id)}/report`, ofVariant({ format }))).text(),
  /** @type {(id: string | number, name: string) => Promise<T.Result>} */
  samples: (id, name) => json(`${run(id)}/samples`, ofVariant({ name })),
  /** @type {(id: number) => Promise<{profiles: (T.Profile & {stacks?: T.Stack[]})[]}>} */
  profiles: (id) => json(`${run(id)}/profiles`, ofVariant()),

  /** @type {() => Promise<{slurm: boolean, runners: T.Runner[]}>} */
  runners: () => json("runners"),
  /** @type {(query: Query) => Promise<T.Queue>} */
  queue: (query) => json("queue", query),

  /** @type {() => Promise<{projects: T.Health[]}>} */
  healths: () => json("health"),
  /** @type {(name: string) => Promise<T.Health>} */
  health: (name) => json(`${project(name)}/health`),
  /** @type {(name: string | null, query: Query) => Promise<{alerts: T.Alert[], next: string | null}>} */
  alerts: (name, query) => json(name ? `${project(name)}/alerts` : "alerts", query),
  /** @type {(id: string) => Promise<T.Alert>} */
  alert: (id) => json(`alerts/${encodeURIComponent(id)}`),
  /** @type {(id: number, action: "accept" | "bisect", body?: object) => Promise<T.Alert>} */
  actOnAlert: (id, action, body) => write(`alerts/${id}/${action}`, body),
  /** @type {(name: string) => Promise<T.Backfill>} */
  backfill: (name) => json(`${project(name)}/backfills`),
  /** @type {(name: string, range: {from: string, to: string}) => Promise<{queued: number}>} */
  startBackfill: (name, range) => write(`${project(name)}/backfills`, range),
  /** @type {(name: string) => Promise<unknown>} */
  cancelBackfill: (name) => write(`${project(name)}/backfills/cancel`),
  /** @type {(name: string, query: Query) => Promise<T.Trends>} */
  benchmarks: (name, query) => json(`${project(name)}/benchmarks`, query),
  /** @type {(name: string, query: Query) => Promise<T.Against>} */
  against: (name, query) => json(`${project(name)}/against`, query),
  /** @type {(name: string, tag: string) => Promise<{id: number, joined: boolean}>} */
  measureAgainst: (name, tag) => write(`${project(name)}/against`, { tag }),
  /** @type {(name: string, query: Query) => Promise<T.History>} */
  history: (name, query) => json(`${project(name)}/history`, query),
};
