// The dashboard's views, each with the settings that change what it asks of the server.

/** @import { Scene } from "./scene.js" */

/**
 * Each function gives one address of its view.
 * @param {Scene} scene
 * @param {(count: number) => number} below a seeded choice
 * @returns {Record<string, () => string>}
 */
export function viewsOf(scene, below) {
  /** @template T @param {T[]} items */
  const any = (items) => items[below(items.length)];
  const { names, commits } = scene;
  const project = "/projects/big";
  const history = () => `${project}/history?name=${any(names)}`;
  const zoom = (from = below(commits.length >> 1)) =>
    `from=${commits[from]}&to=${commits[from + (commits.length >> 2)]}`;
  const oldRun = () => 1 + below(scene.runs);
  return {
    "first page": () => "/",
    "first page, regressions": () => "/?verdict=regression",
    project: () => project,
    "project, an old page": () => `${project}?before=${oldRun()}`,
    "project, no run matches": () => `${project}?verdict=failed`,
    "project, the queue": () => `${project}?state=queued`,
    "small charts": () => `${project}/benchmarks`,
    history,
    "history, 1000 commits": () => `${history()}&limit=1000`,
    "history, all": () => `${history()}&limit=all`,
    "history, zoomed": () => `${history()}&${zoom()}`,
    alerts: () => "/alerts",
    "alerts, open": () => `${project}/alerts?state=open`,
    alert: () => `/alerts/${any(scene.alerts)}`,
    "alert, bisected": () => `/alerts/${scene.bisected}`,
    run: () => `/runs/${oldRun()}`,
    "run, profiled": () => `/runs/${scene.profiled}`,
    "run, running": () => `/runs/${scene.running}`,
    "run, queued": () => `/runs/${scene.queued}`,
    result: () => `/runs/${oldRun()}/result?name=${any(names)}`,
    "result, profiled": () => `/runs/${scene.profiled}/result?name=${names[0]}`,
    compare: () => `${project}/compare`,
    reporting: () => `${project}/reporting`,
    runners: () => "/runners",
  };
}

/** What the views' buttons and links ask for. @param {Scene} scene */
export function callsOnClick({ profiled }) {
  const reports = ["markdown", "text", "csv"].map((format) => `/report?format=${format}`);
  const ofRun = [...reports, "?samples=1"].map((rest) => `/api/v1/runs/${profiled}${rest}`);
  return [...ofRun, "/api/v1/projects/big/badge.svg"];
}
