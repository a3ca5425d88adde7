// The address of every view, relative to the dashboard's root.

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** Leaves out what is empty. @param {string} path @param {Query} query */
export function withQuery(path, query) {
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) if (value) search.set(key, String(value));
  const text = String(search).replaceAll("%2F", "/");
  return text ? `${path}?${text}` : path;
}

/** This view's parameters, as they are now. */
export const currentQuery = () => new URLSearchParams(location.search);

/** The variant that this view is about, if any. What it reads and links to of its run is that variant's. */
export const currentVariant = () => currentQuery().get("variant");

/** This view's address with some parameters changed. @param {Query} changes */
export function here(changes) {
  const query = Object.fromEntries(currentQuery());
  return withQuery(location.pathname, { ...query, ...changes });
}

/** Puts a view's settings in its address, so that a copied link shows the same. @param {Query} changes */
export function remember(changes) {
  history.replaceState(null, "", here(changes));
}

/** @param {string} url relative to the dashboard's root */
export const absolute = (url) => new URL(url, document.baseURI).href;

/** What `--server` takes. */
export const serverAddress = () => document.baseURI.replace(/\/$/, "");

/** An address from outside, unless following it could run a script. @param {string | null} url */
export const webAddress = (url) => (url && /^https?:\/\//i.test(url) ? url : null);

export const urls = {
  home: () => "./",
  /** @type {(project: string | null) => string} */
  queued: (project) => `${project ? urls.project(project) : urls.home()}?state=queued#runs`,
  /** @type {(project: string) => string} */
  failedBackfills: (project) => `${urls.project(project)}?origin=backfill&verdict=failed#runs`,
  runners: () => "runners",
  /** @param {string} project */
  project: (project) => `projects/${encodeURIComponent(project)}`,
  /** @type {(project: string, tag?: string) => string} */
  release: (project, tag) => withQuery(`${urls.project(project)}/release`, { tag }),
  /** @type {(project: string) => string} */
  benchmarks: (project) => `${urls.project(project)}/benchmarks`,
  /** @type {(project: string, name: string, more?: Query) => string} */
  history: (project, name, more) =>
    withQuery(`${urls.project(project)}/history`, { name, ...more }),
  /** @type {(project: string | null) => string} */
  alerts: (project) => (project ? `${urls.project(project)}/alerts` : "alerts"),
  /** @param {number} id */
  alert: (id) => `alerts/${id}`,
  /** @type {(project: string, query?: Query) => string} */
  compare: (project, query = {}) => withQuery(`${urls.project(project)}/compare`, query),
  /** @type {(project: string) => string} */
  reporting: (project) => `${urls.project(project)}/reporting`,
  /** @type {(project: string) => string} */
  badge: (project) => `api/v1/${urls.project(project)}/badge.svg`,
  /** @param {number} id */
  run: (id) => `runs/${id}`,
  /** @type {(id: number, variant?: string | null) => string} */
  variant: (id, variant) => withQuery(urls.run(id), { variant }),
  /** @type {(id: number, name: string, variant?: string | null) => string} */
  result: (id, name, variant = currentVariant()) =>
    withQuery(`runs/${id}/result`, { name, variant }),
  /** @type {(id: number, name: string) => string} */
  profile: (id, name) => `${urls.result(id, name)}#profile`,
};
