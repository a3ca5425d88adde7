// @ts-nocheck -- tests have no types, but bench/ imports this.
// The browser for the dashboard's tests. A page fails its test on any script error, breach of the
// content security policy, dialog, or request to another host.
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import axe from "axe-core";
import playwright from "playwright-core";
import { until } from "../../e2e/support/workspace.js";

export const inFirefox = process.env.TARE_BROWSER === "firefox";
let downloads; // Firefox's folder for them

/** Options for a page that reads the clipboard; Firefox has a preference instead. */
export const CLIPBOARD = inFirefox ? {} : { permissions: ["clipboard-read", "clipboard-write"] };

function findBrowser(variable, names) {
  const onPath = process.env.PATH.split(":").flatMap((dir) =>
    names.map((name) => path.join(dir, name)),
  );
  const found = process.env[variable] || onPath.find((file) => fs.existsSync(file));
  assert.ok(found, `${names[0]} is not on PATH: install it, or set ${variable}`);
  return found;
}

/** Playwright's own Firefox is a patched one; a stock Firefox is driven over WebDriver BiDi. */
function launchFirefox() {
  downloads = fs.mkdtempSync(path.join(os.tmpdir(), "tare-downloads-"));
  process.on("exit", () => fs.rmSync(downloads, { recursive: true }));
  return playwright._bidiFirefox.launch({
    executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
    firefoxUserPrefs: {
      // No name resolves, so Firefox's own services reach no host.
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "dom.events.testing.asyncClipboard": true,
      "browser.download.folderList": 2,
      "browser.download.dir": downloads,
      "browser.download.alwaysOpenPanel": false,
    },
  });
}

export function launch() {
  if (inFirefox) return launchFirefox();
  const args = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  const names = ["chromium", "chromium-browser", "google-chrome"];
  return playwright.chromium.launch({ executablePath: findBrowser("CHROMIUM", names), args });
}

/** One browser for all the tests of a file, which is closed after them. */
export async function sharedBrowser() {
  const browser = await launch();
  after(() => browser.close());
  return browser;
}

/** Opens `url` in a page that is checked and closed when the test `t` ends. */
export async function open(t, browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const faults = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("console", (message) => {
    const expected = message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !expected) faults.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await visit(page, url);
  return page;
}

/** Gives a `t.test` for the steps of a story: once one has failed, the rest would only time out. */
export function steps(t) {
  let unfinished = false;
  return (name, body) =>
    t.test(name, { skip: unfinished }, async (step) => {
      unfinished = true;
      await body(step);
      unfinished = false;
    });
}

export const drawn = (page) => page.locator('main[aria-busy="false"]').waitFor();

export async function visit(page, url) {
  await page.goto(url);
  await drawn(page);
}

/** Clicks a link and waits for the view that it leads to. */
export function follow(page, name) {
  return leadsOn(page, () => page.getByRole("link", { name, exact: true }).first().click());
}

export const texts = (page, selector) => page.locator(selector).allTextContents();

/** What axe-core finds wrong with the page, and whether it scrolls sideways. */
export async function flaws(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    const boxes = [document.documentElement, ...document.querySelectorAll(".sheet")];
    return boxes.some((box) => box.scrollWidth > box.clientWidth) ? [...found, "too wide"] : found;
  });
}

export async function shows(page, selector, hasText) {
  try {
    await page.locator(selector, { hasText }).first().waitFor();
  } catch {
    assert.fail(`no ${selector} has ${hasText}: ${JSON.stringify(await texts(page, selector))}`);
  }
}

export const PHONE = { colorScheme: "dark", viewport: { width: 360, height: 740 } };

/** Presses a button by keyboard; one in an open dialog, if there is one. */
export async function press(page, name) {
  const within = (await page.locator("dialog").count()) ? page.locator("dialog") : page;
  await within.getByRole("button", { name, exact: true }).first().press("Enter");
}

/** Presses Tab until the control with this text has the focus; every stop must show that it has. */
export async function tabTo(page, text) {
  for (let stops = 0; stops < 60; stops++) {
    await page.keyboard.press("Tab");
    // Between the page's last stop and its first, the focus is in the browser's own controls.
    if (await page.evaluate(() => document.activeElement === document.body)) continue;
    const { name, ring } = await page.evaluate(() => {
      const node = document.activeElement;
      return {
        name: node.ariaLabel ?? node.textContent,
        ring: getComputedStyle(node).outlineStyle,
      };
    });
    assert.notEqual(ring, "none", `the focus does not show on ${name.slice(0, 80)}`);
    if (name.startsWith(text)) return;
  }
  assert.fail(`Tab does not reach ${text}`);
}

/** Waits for the view that `act` leads to. */
export async function leadsOn(page, act) {
  await Promise.all([page.waitForEvent("load"), act()]);
  await drawn(page);
}

/** The text of the file that `act` downloads. Playwright has no event for that in Firefox. */
export async function downloaded(page, act) {
  if (!inFirefox) {
    const [file] = await Promise.all([page.waitForEvent("download"), act()]);
    return fs.readFileSync(await file.path(), "utf8");
  }
  const before = fs.readdirSync(downloads);
  await act();
  return until("the download", () => {
    const [name, ...others] = fs.readdirSync(downloads).filter((each) => !before.includes(each));
    const done = name && !others.length && !name.endsWith(".part");
    return done && fs.readFileSync(path.join(downloads, name), "utf8");
  });
}

/** Answers the dialog that asks for a token. */
export async function giveToken(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
}

export async function signIn(page, token) {
  await press(page, "Sign in");
  await leadsOn(page, () => giveToken(page, token));
}

/** A reverse proxy that has the server under /perf/; gives that address. */
export async function behindProxy(t, server) {
  const proxy = http.createServer((request, response) => {
    if (!request.url.startsWith("/perf/")) return response.writeHead(404).end();
    const { method, headers } = request;
    const url = server.url + request.url.slice("/perf".length);
    const onward = http.request(url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on("error", () => response.destroy()));
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  t.after(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/perf`;
}
