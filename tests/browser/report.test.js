// The page of `--report FILE.html`, opened from its file.
import assert from "node:assert/strict";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { atSize, crowd, result, run, table, unbuilt } from "../e2e/support/saved.js";
import { Workspace } from "../e2e/support/workspace.js";
import { PHONE, flaws, launch, open, texts } from "./support/browser.js";

const hostile = '</script><!--<script><img src=x onerror="alert(1)"></title></pre>';

const browser = await launch();
test.after(() => browser.close());

async function written(t, saved) {
  const ws = new Workspace(t);
  const file = ws.file("run.json", JSON.stringify(saved));
  const { stdout } = await ws.tare(["report", file, "--report", "run.html"]);
  return { url: pathToFileURL(ws.path("run.html")).href, stdout };
}

test("a run's page has its table, curves and profile, and its texts stay text", async (t) => {
  const profile = {
    ...{ benchmark: "f", result: "f/8", profiler: "perf", total: { base: 100, head: 115 } },
    functions: [{ name: hostile, base: 20, head: 35, clear: true }],
    stacks: [[`main;${hostile}`, 20, 35]],
  };
  const results = [
    ...[8, 64].map((size) => atSize("f/{size}", size, 95)),
    result("f/8/allocs", 100, 0.5, { gate: false }),
    result(hostile, 80),
  ];
  const { url } = await written(t, run(results, { profiles: [profile], notes: [hostile] }));
  const page = await open(t, browser, url);
  assert.ok((await page.title()).startsWith(`Regression in ${hostile}, 25.0% slower (`));
  assert.deepEqual(await texts(page, ".result .name"), ["f/8", "f/64", hostile]);
  assert.deepEqual(await texts(page, ".curve .x"), ["8", "64"]);
  assert.deepEqual(await texts(page, ".functions td.name"), [hostile]);
  assert.ok((await texts(page, ".frame")).some((text) => text.includes(hostile)));
  assert.equal(await page.locator("img, main script, main a").count(), 0);
  await page.getByLabel("1 unchanged by-product").check();
  await page.getByRole("searchbox").fill("f/8");
  assert.deepEqual(await texts(page, ".result .name"), ["f/8", "f/8/allocs"]);
  assert.deepEqual(await flaws(page), []);
});

test("a table of variants has the terminal's figures and ranks", async (t) => {
  const saved = table("gcc", {
    clang: run([result("parse", 104), result("sort", 91)], { notes: ["Turbo is on."] }),
    icc: run([result("parse", 110)], { notes: ["Turbo is on."] }),
    tcc: unbuilt(hostile),
  });
  const { url, stdout } = await written(t, saved);
  for (const options of [{}, PHONE]) {
    const page = await open(t, browser, url, options);
    const cells = await page.$$eval(".variants td", (all) =>
      all.map((cell) => [...cell.children].map((part) => part.textContent)),
    );
    assert.deepEqual(cells, [
      ["100.0 ns"],
      ["104.0%", "103.5–104.5", "96.15 ns"],
      ["110.0%", "109.5–110.5", "90.91 ns", "best"],
      ["×failed"],
      ["100.0 ns", "best"],
      ["91.0%", "90.5–91.5", "109.9 ns", "regression"],
      ["−missing"],
      ["×failed"],
    ]);
    for (const figure of ["96.15 ns 104.0% (103.5-104.5)", "90.91 ns 110.0% (109.5-110.5) *"])
      assert.ok(stdout.replace(/ +/g, " ").includes(figure), stdout);
    assert.equal(await page.locator(".points .gap").count(), 3);
    assert.deepEqual(await texts(page, ".is-failed > pre"), [hostile]);
    assert.equal(await page.getByText("Turbo is on.").count(), 1);
    await page.getByLabel("Peak memory").check();
    assert.equal(await page.getByText("peak 11.4 MiB").count(), 2);
    assert.deepEqual(await flaws(page), []);
  }
});

test("many variants get a line each in every curve", async (t) => {
  const page = await open(t, browser, (await written(t, crowd())).url);
  assert.equal(await page.locator(".curve .series").count(), 5 * 12);
  assert.equal(await page.locator(".curve .gap").count(), 40 + 8);
});

test("where scripts do not run, the page shows the text table", async (t) => {
  const { url, stdout } = await written(t, run([result(hostile, 90)]));
  const page = await browser.newPage({ javaScriptEnabled: false });
  t.after(() => page.close());
  await page.goto(url);
  assert.equal(await page.textContent("main pre"), stdout);
});
