// The views of finished runs, which the server's own runner measures from real commits.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import test from "node:test";
import { promisify } from "node:util";
import { startServer } from "../e2e/support/server.js";
import { Workspace, binary } from "../e2e/support/workspace.js";
import {
  CLIPBOARD,
  PHONE,
  downloaded,
  flaws,
  follow,
  open,
  press,
  sharedBrowser,
  shows,
  texts,
  visit,
} from "./support/browser.js";
import { analysed, hostileName, hostileSubject } from "./support/scripted.js";

const run = promisify(execFile);

const config = `
budget: 100ms
benchmarks:
  - name: fifo/{size}
    run: sh bench.sh {size} tps
    params: {size: [2048, 8, 64]}
    format: lines
  - name: sort/{mem}
    run: sh bench.sh {mem} ns; echo passes $(cat passes) passes; echo spills $(($(cat passes) - 1)) files
    params: {mem: [1GB, 4MB, 64kB]}
    format: lines
    results:
      passes: {exact: true, better: lower}
      spills: {exact: true, better: lower, gate: false}
  - name: ${JSON.stringify(hostileName)}
    run: sh bench.sh hostile kB
    format: lines
`;

// The noise is under 0.1%, far too little to move a verdict.
const bench = `level=$(cat "level-$1" 2>/dev/null || echo 1234567)
[ "$level" != crash ] || { echo "<b>out of memory</b>" >&2; exit 1; }
echo "$((level + $$ * 7919 % 997)) $2"
`;

async function measuredProject(ws) {
  const repo = ws.repo({ "tare.yml": config, "bench.sh": bench, passes: "1" });
  const old = repo.commit({}, "Before Tare");
  const start = repo.commit({}, "Start measuring");
  const server = await startServer(ws);
  const project = await server.addProject("alloc", repo);
  const results = [{ name: "fifo/8", unit: "tps", better: "higher", value: 1200000 }];
  const changes = [
    [{ "level-8": "1150000", "level-64": "1400000", passes: "2" }, hostileSubject],
    [{ "level-2048": "crash" }, "Crash one benchmark"],
    [{ "tare.yml": "treshold: 2%\n" }, "Mistype a key"],
  ];
  await project.post("imports", { commits: [{ commit: old, results }] });
  const runs = [];
  for (const [files, subject] of changes) {
    const [before, after] = [runs.at(-1)?.head.commit ?? start, repo.commit(files, subject)];
    await project.push("master", before, after);
    // The server adds runs of its own across the commits that failed.
    const pushed = ({ base, head }) => base.commit === before && head.commit === after;
    runs.push(await server.run((await project.runs()).find(pushed).id));
  }
  await analysed(server);
  return { server, project, slow: runs[0], crashed: runs[1], broken: runs[2] };
}

const browser = await sharedBrowser();

test("the dashboard of a measured project", async (t) => {
  const ws = new Workspace(t);
  const { server, project, slow, crashed, broken } = await measuredProject(ws);
  const page = await open(t, browser, server.url, CLIPBOARD);
  const go = (path) => visit(page, server.url + path);
  const names = () => texts(page, ".result .name");

  await t.test("the list flags a regression, and leads to its run", async () => {
    const rows = [broken, crashed, slow].map(
      ({ id }) => `#runs tr:has([href="runs/${id}"]) .verdict`,
    );
    assert.deepEqual(await texts(page, rows.join()), ["×failed", "×failed", "▼regression"]);
    await follow(page, "Regressions");
    assert.deepEqual(await texts(page, ".runs .name > a"), [hostileSubject]);
    await follow(page, hostileSubject);
    assert.equal(page.url(), `${server.url}/runs/${slow.id}`);
    assert.deepEqual(await texts(page, "h1"), [hostileSubject]);
    assert.match(
      await page.textContent(".headline"),
      /Regression in sort\/.*\/passes, 100.00% more/,
    );
    await page.getByText("Log", { exact: true }).click();
    await page.locator(".log", { hasText: "fifo/8" }).waitFor();
  });

  await t.test("the table has the same words and digits as the gate's", async () => {
    await go(`/runs/${slow.id}`);
    const gate = await ws.tare(["gate", slow.head.commit], { env: project.env });
    const printed = gate.stdout.replace(/\s+/g, " ");
    const rows = await page.$$eval(".result", (all) =>
      all.map((row) =>
        [...row.querySelectorAll("th, td:not(.drawn, .verdict)")].map((cell) => cell.textContent),
      ),
    );
    assert.equal(rows.length, 13);
    for (const cells of rows) {
      const row = cells.join(" ").replace(/\s+/g, " ").replace(/[−–]/g, "-");
      assert.ok(printed.includes(row), `${row} is not in\n${gate.stdout}${gate.stderr}`);
    }
  });

  await t.test(
    "a regression is drawn beyond the threshold, and an improvement beyond 100%",
    async () => {
      await go(`/runs/${slow.id}?q=fifo`);
      const x = async (row, part) =>
        parseFloat(await page.getAttribute(`.result.is-${row} ${part}`, "x1"));
      assert.ok((await x("regression", ".interval")) < (await x("regression", ".threshold")));
      assert.ok((await x("regression", ".threshold")) < (await x("regression", ".par")));
      assert.ok((await x("improvement", ".interval")) > (await x("improvement", ".par")));
    },
  );

  await t.test("the keyboard sorts and filters, and the address keeps it", async () => {
    await go(`/runs/${slow.id}`);
    await page.getByRole("searchbox").pressSequentially("fifo");
    assert.deepEqual(await names(), ["fifo/8", "fifo/64", "fifo/2048"]);
    await page.getByRole("button", { name: "Compare" }).press("Enter");
    assert.deepEqual(await names(), ["fifo/8", "fifo/2048", "fifo/64"]);
    await page.keyboard.press("Enter");
    await visit(page, page.url());
    assert.deepEqual(await names(), ["fifo/64", "fifo/2048", "fifo/8"]);
    await page.getByLabel("Filter by verdict").selectOption("regression");
    assert.deepEqual(await names(), ["fifo/8"]);
    await page.getByRole("searchbox").fill("nothing");
    await page.getByText("No result matches").waitFor();
  });

  await t.test("each family is a curve, in order of size", async () => {
    await go(`/runs/${slow.id}`);
    const curves = await page.$$eval("figure", (all) =>
      all.map((figure) =>
        [...figure.querySelectorAll("figcaption, .x")].map((text) => text.textContent).join(" "),
      ),
    );
    assert.deepEqual(curves.sort(), [
      "fifo/{size} 8 64 2048",
      "sort/{mem} 64kB 4MB 1GB",
      "sort/{mem}/passes 64kB 4MB 1GB",
    ]);
  });

  await t.test("a hostile name stays text on its way to its result and history", async () => {
    await go(`/runs/${slow.id}`);
    for (const link of [hostileName, "History of this benchmark"]) {
      await follow(page, link);
      assert.deepEqual(await texts(page, "h1"), [hostileName]);
      assert.equal(await page.locator("main img, main script").count(), 0);
      assert.ok(await page.locator("canvas").count());
    }
  });

  await t.test("a result's command measures that benchmark alone", async () => {
    await go(`/runs/${slow.id}/result?name=${encodeURIComponent(hostileName)}`);
    const command = (await page.textContent(".snippet pre")).replace("tare", '"$0"');
    const options = { cwd: ws.path("repo"), env: ws.env };
    const { stdout } = await run("sh", ["-c", `${command} --pairs 6 --json`, binary], options);
    assert.deepEqual(
      JSON.parse(stdout).results.map(({ name }) => name),
      [hostileName],
    );
  });

  await t.test("a run is copied and downloaded in the forms that the gate prints", async () => {
    await go(`/runs/${slow.id}`);
    const report = async (format) =>
      (await server.get(`/api/v1/runs/${slow.id}/report?format=${format}`)).text;
    const copied = async (label) => {
      await press(page, label);
      await page.getByText(`${label} ✓`).waitFor();
      return page.evaluate(() => window.clipboard.readText());
    };
    await page.evaluate(() => void (window.clipboard = navigator.clipboard));
    assert.equal(await copied("Copy Markdown"), await report("markdown"));
    // As on a server without TLS.
    await page.evaluate(() => delete Navigator.prototype.clipboard);
    assert.equal(await copied("Copy text"), await report("text"));

    const file = (name) =>
      downloaded(page, () => page.getByRole("link", { name, exact: true }).press("Enter"));
    assert.equal(await file("CSV"), await report("csv"));
    assert.ok(JSON.parse(await file("JSON")).results[0].samples.length >= 6);
  });

  await t.test("a history goes by commit, and marks imported points as unpaired", async () => {
    await go("/projects/alloc/benchmarks?q=fifo/8");
    await follow(page, "fifo/8");
    assert.deepEqual(await texts(page, ".commits td.verdict"), [
      "=unchanged",
      "▼regression",
      "not compared",
    ]);
    await page.locator(".plot").press("ArrowLeft");
    assert.match(await page.textContent(".readout"), /1,15\d,000 tps.*93\.\d+%.*regression/);
    await page.getByLabel("Machine").selectOption("imported");
    await shows(page, ".commits", "imported");
    assert.deepEqual(await texts(page, ".commits td.verdict"), ["imported"]);
  });

  await t.test("what could not be measured shows its cause", async () => {
    await go(`/runs/${crashed.id}`);
    assert.match(await page.textContent(".headline"), /Could not measure fifo\/2048/);
    assert.match(await page.textContent(".remark.is-failed"), /<b>out of memory<\/b>/);
    await page.getByLabel("3 unchanged by-products").check();
    assert.equal((await names()).length, 13);
    await go(`/runs/${broken.id}`);
    assert.match(await page.textContent(".headline"), /Could not measure: .*treshold/);
  });

  await t.test(
    "curves and failures are accessible and fit, on a phone and in a small window",
    async () => {
      await page.setViewportSize(PHONE.viewport);
      await page.emulateMedia({ colorScheme: "dark" });
      await go(`/runs/${crashed.id}`);
      assert.deepEqual(await flaws(page), []);
      await page.emulateMedia({ colorScheme: "light" });
      await page.setViewportSize({ width: 960, height: 700 });
      assert.deepEqual(await flaws(page), []);
    },
  );
});
