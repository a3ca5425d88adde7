// Usage: node bench/server/main.js DIR [VISITS [CALLS]]
// Serves the folder that generate.c has made, and adds to it. Opens each view VISITS times (3) in
// Chromium with its cache off, then repeats each kind of API call that they made CALLS times (200).
// Exits 1 if a target is missed.
/* global document, MutationObserver */
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { launch, visit } from "../../tests/browser/support/browser.js";
import { startServer } from "../../tests/e2e/support/server.js";
import { Workspace } from "../../tests/e2e/support/workspace.js";
import { claim, remark } from "../stress/claims.js";
import { memoryMiB } from "../stress/processes.js";
import { seeded } from "../stress/subject.js";
import { analysed, setScene } from "./scene.js";
import { callsOnClick, viewsOf } from "./views.js";

const [MOST_CALL_MS, MOST_PAGE_MS, MOST_MEMORY_MIB] = [50, 1000, 64];
const dir = path.resolve(process.argv[2]);
const [visits, repeats] = [Number(process.argv[3] ?? 3), Number(process.argv[4] ?? 200)];
const random = seeded(12345);
const below = (/** @type {number} */ count) => Math.floor(random() * count);

/** By nearest rank. @param {number[]} values @param {number} share */
const quantile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.ceil(share * values.length) - 1];
/** @param {number} ms */
const column = (ms) => `${ms.toFixed(1).padStart(6)} ms`;

/** Calls that differ only in a run, a commit or a name are of one kind. @param {string} call */
const kindOf = (call) =>
  call
    .replace("/api/v1/", "")
    .replace(/\/\d+/, "/ID")
    .replace(/\b(name|machine|from|to|around|until|before|parent|run)=[^&]*/g, "$1");

/** Runs in the page, whose clock starts with the navigation. */
function noteWhenDrawn() {
  new MutationObserver(() => {
    if (document.querySelector('main[aria-busy="false"]')) performance.mark("drawn");
  }).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
}

/** @param {any} browser */
async function tabWithoutCache(browser) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  await devtools.send("Network.setCacheDisabled", { cacheDisabled: true });
  await page.addInitScript(noteWhenDrawn);
  return page;
}

/** @param {any} page @param {string} url @param {Set<string>} calls gets those it makes */
async function drawingMs(page, url, calls) {
  await visit(page, url);
  const { ms, title, asked } = await page.evaluate(() => ({
    ms: performance.getEntriesByName("drawn")[0].startTime,
    title: document.title,
    asked: performance.getEntriesByType("resource").map(({ name }) => name),
  }));
  assert.doesNotMatch(title, /Not found|could not be loaded/, url);
  for (const name of asked) if (name.includes("/api/")) calls.add(name.replace(/^.*?(?=\/api)/, ""));
  return ms;
}

/** @param {string} origin @param {Record<string, () => string>} views @param {Set<string>} calls */
async function timePages(origin, views, calls) {
  const browser = await launch();
  try {
    const page = await tabWithoutCache(browser);
    await drawingMs(page, `${origin}/runners`, calls); // Chromium reads its fonts once
    console.log(`\nPages: the median and the slowest of ${visits}`);
    for (const [name, address] of Object.entries(views)) {
      const times = [];
      for (let i = 0; i < visits; i++)
        times.push(await drawingMs(page, origin + address(), calls));
      const slowest = Math.max(...times);
      claim(slowest <= MOST_PAGE_MS, `${column(quantile(times, 0.5))} ${column(slowest)}  ${name}`);
    }
  } finally {
    await browser.close();
  }
}

/** Until the answer's last byte. @param {string} url @param {http.Agent} agent */
async function callMs(url, agent) {
  const start = performance.now();
  const status = await new Promise((resolve, reject) => {
    const drain = (/** @type {http.IncomingMessage} */ reply) =>
      reply.resume().on("end", () => resolve(reply.statusCode));
    http.get(url, { agent }, drain).on("error", reject);
  });
  assert.equal(status, 200, url);
  return performance.now() - start;
}

/** @param {string} origin @param {Set<string>} calls @param {string[]} names */
async function timeCalls(origin, calls, names) {
  const agent = new http.Agent({ keepAlive: true });
  const kinds = [...new Set([...calls].map(kindOf))].sort().map((kind) => {
    const examples = [...calls].filter((call) => kindOf(call) === kind);
    return { kind, examples, times: /** @type {number[]} */ ([]) };
  });
  // In turns, so that no call finds what the one before it has left in the server's cache.
  for (let i = 0; i < repeats; i++)
    for (const { examples, times } of kinds) {
      const other = `name=${names[below(names.length)]}`;
      const call = examples[i % examples.length].replace(/name=suite[^&]*/, other);
      times.push(await callMs(origin + call, agent));
    }
  agent.destroy();
  console.log(`\nAPI calls: the median and the 99th percentile of ${repeats}`);
  for (const { kind, times } of kinds) {
    const tail = quantile(times, 0.99);
    const text = `${column(quantile(times, 0.5))} ${column(tail)}  ${kind}`;
    if (kind.endsWith("samples=1")) remark(`${text} (a download, which no view draws)`);
    else claim(tail <= MOST_CALL_MS, text);
  }
}

const ws = new Workspace({ after() {} });
try {
  fs.symlinkSync(path.join(dir, "data"), ws.path("data"));
  const flags = /** @type {any} */ (["--lease", "1h"]);
  const server = await startServer(ws, { runner: false, flags });
  const firstMs = await analysed(server);
  const scene = await setScene(server, path.join(dir, "repo"));
  remark(`${scene.commits.length} commits of ${scene.names.length} benchmarks, ${scene.runs} runs`);
  remark(`analysed in ${firstMs.toFixed(0)} ms, and after a run in ${scene.analysisMs.toFixed(0)}`);
  const calls = new Set(callsOnClick(scene));
  await timePages(server.url, viewsOf(scene, below), calls);
  await timeCalls(server.url, calls, scene.names);
  const peak = memoryMiB(server.process.child.pid, "VmHWM");
  claim(peak <= MOST_MEMORY_MIB, `the server's memory peaked at ${peak.toFixed(1)} MiB`);
} finally {
  await ws.close();
}
