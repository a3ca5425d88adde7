// From "something got slower" to the commit and the function, and every view with something in it.
import assert from "node:assert/strict";
import test from "node:test";
import { startServer } from "../e2e/support/server.js";
import { Workspace } from "../e2e/support/workspace.js";
import {
  PHONE,
  behindProxy,
  flaws,
  follow,
  giveToken,
  leadsOn,
  open,
  press,
  sharedBrowser,
  shows,
  steps,
  tabTo,
  texts,
  visit,
} from "./support/browser.js";
import { hostileName, hostileSubject, scriptedProject } from "./support/scripted.js";

/** Only links lead there: the project has no token to post with. */
const FORGE = "https://forge.invalid";

const browser = await sharedBrowser();

/** Twelve measured commits; then eight measured as one, which takes a bisection to tell apart. */
async function regressedProject(server) {
  const forge = ["--forge", "github", "--forge-repo", "owner/repo", "--forge-url", FORGE];
  const story = await scriptedProject(server, "alloc", ["fifo/8", "sort", hostileName], ...forge);
  story.repo.git("tag", "v1.0");
  for (let i = 1; i <= 12; i++)
    story.commit(`Step ${i}`, i === 4 ? { sort: 5 } : i === 8 ? { sort: -5 } : {});
  await story.push();
  const losses = { "fifo/8": 9, [hostileName]: 4 };
  const commits = Array.from({ length: 8 }, (_, i) =>
    i === 4 ? story.commit(hostileSubject, losses) : story.commit(`Later ${i}`),
  );
  const asked = await story.project.post("backfills", { last: 8, stride: 8 });
  assert.equal(asked.status, 202, asked.text);
  await story.work();
  return { story, culprit: commits[4] };
}

test("the dashboard of a project that regressed", async (t) => {
  const step = steps(t);
  const server = await startServer(new Workspace(t), { runner: false });
  const { story, culprit } = await regressedProject(server);
  const [alert] = (await server.get("/api/v1/alerts?state=open")).json.alerts;
  const root = await behindProxy(t, server);
  const page = await open(t, browser, `${root}/`);
  const readout = () => page.locator(".readout").first().textContent();
  let result;

  const enter = async (text) => {
    await tabTo(page, text);
    await leadsOn(page, () => page.keyboard.press("Enter"));
  };

  await step("the first page names the commit and the function, and what moved", async () => {
    await shows(page, ".finding", "master has 1 open alert");
    assert.deepEqual(await texts(page, ".alerts .outcome code"), [
      culprit.slice(0, 10),
      hostileName,
    ]);
    assert.deepEqual(await texts(page, ".tile h3"), ["fifo/8", hostileName, "sort"]);
    assert.match((await texts(page, ".tile footer"))[0], /ms\d+\.\d% slower overall$/);
  });

  await step("the runs that Tare starts itself are listed on request", async () => {
    assert.doesNotMatch(await page.textContent("#runs tbody"), /bisection|backfill|anchor/);
    await page.getByLabel("Filter by origin").selectOption("bisect");
    await shows(page, "#runs tbody tr:first-child", "bisection");
    assert.equal(await page.locator("#runs tbody tr").count(), alert.bisection.runs);
    await visit(page, `${root}/`);
  });

  await step("Tab and Enter lead from the first page to the flame graph", async () => {
    await enter(alert.title);
    assert.deepEqual(await texts(page, ".cause"), [`${culprit.slice(0, 10)} ${hostileSubject}`]);
    assert.equal(
      await page.getAttribute(".cause a", "href"),
      `${FORGE}/owner/repo/commit/${culprit}`,
    );
    assert.deepEqual(await texts(page, ".losses .name > a"), ["fifo/8", hostileName]);
    assert.equal(await page.locator(".steps tbody tr").count(), alert.bisection.runs);
    assert.equal((await texts(page, ".functions td.name"))[0], hostileName);
    await enter(hostileName);
    result = page.url();
    await page.keyboard.press("Tab");
    assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), "Widths");
  });

  await step("the flame graph starts on what gained most, and zooms by keyboard", async () => {
    const widthOf = async (name) =>
      (await page.locator(".frame", { hasText: name }).boundingBox()).width;
    assert.match(await readout(), /<img src=x.*itself \+\d\.\d%/);
    const share = (await widthOf("setup")) / (await widthOf("main"));
    assert.ok(Math.abs(share - 5 / 109) < 0.002, `${share}`);
    await page.locator(".flames").press("ArrowUp");
    await page.keyboard.press("Enter");
    assert.deepEqual(
      [await widthOf("alloc"), await page.locator(".frame").count()],
      [await widthOf("main"), 6],
    );
    await page.getByLabel("Widths").selectOption("base");
    assert.equal(await page.locator(".frame", { hasText: "img" }).count(), 0);
  });

  await step("a result shows its distributions, its pairs and its layouts", async () => {
    const rows = (await texts(page, ".histogram .row")).join("\n");
    const [, patched, master] = /head: median ([\d.]+) ms.*\nbase: median ([\d.]+) ms/.exec(rows);
    assert.ok(Math.abs(patched / master - 1.09) < 0.015, rows);
    assert.match(rows, /16 layouts: 9\d\.\d% to 9\d\.\d%.*\nAs built: 6 pairs/);
    await page.getByRole("img", { name: "Compare of each pair" }).press("Home");
    await shows(page, ".readout", /Pair 1: 9\d\.\d%/);
  });

  await step("a history has both levels, and its zoom is in the address", async () => {
    await visit(page, `${root}/projects/alloc/benchmarks?sort=compare`);
    assert.deepEqual(await texts(page, ".tile h3"), ["fifo/8", hostileName, "sort"]);
    await follow(page, "sort");
    const all = await texts(page, ".commits td.name");
    assert.match(
      all.find((row) => row.startsWith("Step 4")),
      /alert \d/,
    );
    assert.ok(
      all.some((row) => row.includes("against v1.0")),
      all.join("\n"),
    );
    assert.match(await readout(), /measured [\d.]+ ms.*drift removed [\d.]+ ms/);
    await page.getByLabel("Show").selectOption("changes");
    assert.deepEqual(await texts(page, ".commits .name > a"), ["Step 8", "Step 4"]);
    await page.getByLabel("Show").selectOption("");

    const { x, y, width } = await page.locator(".u-over").boundingBox();
    await page.mouse.move(x + 0.1 * width, y + 50);
    await page.mouse.down();
    await page.mouse.move(x + 0.6 * width, y + 50, { steps: 3 });
    await page.mouse.up();
    await page.getByRole("button", { name: "Zoom out" }).waitFor();
    const zoomed = await texts(page, ".commits td.name");
    assert.ok(
      zoomed.length > 3 && zoomed.length < all.length - 3,
      `${zoomed.length} of ${all.length}`,
    );
    await visit(page, page.url());
    assert.deepEqual(await texts(page, ".commits td.name"), zoomed);

    const rows = (count) =>
      page.waitForFunction(
        (n) => document.querySelectorAll(".commits td.name").length === n,
        count,
      );
    await page.locator(".plot").press("-");
    await rows(all.length);
    await page.keyboard.press("+");
    await rows(Math.ceil((all.length - 1) / 3) + 1);
    await page.goBack();
    await rows(all.length);
  });

  await step("the release's view names the commit of each loss, and measures anew", async () => {
    await visit(page, `${root}/projects/alloc`);
    await follow(page, "Release");
    await shows(page, ".headline", "Worse than v1.0 in 2 of 3 benchmarks");
    assert.deepEqual(await texts(page, ".release .name > a"), ["fifo/8", hostileName, "sort"]);
    await shows(
      page,
      ".causes li",
      new RegExp(`% slower${culprit.slice(0, 10)}.*alert ${alert.id}`),
    );
    await follow(page, "sort");
    await shows(page, ".key li", /^tag$/);
    await shows(page, ".commits", "tag v1.0");

    story.repo.git("tag", "v1.1");
    story.commit("After the release");
    await story.push();
    story.commit("Not announced");
    await visit(page, `${root}/projects/alloc/release?tag=v1.0`);
    await page.getByLabel("Tag").selectOption("v1.1");
    await shows(page, ".headline", "No worse than v1.1");
    await press(page, "Measure now");
    await giveToken(
      page,
      await server.addToken("--project", "alloc", "--role", "submit", "--name", "bob"),
    );
    await shows(page, ".overview", /Run \d+: Waiting/);
    await story.work();
    await shows(page, ".overview", /No worse than v1.1.*Not announced.*No regression/);
  });

  await step("the badge's Markdown names an address that shows it", async () => {
    await visit(page, `${root}/projects/alloc/reporting`);
    const [, image, link] = /^\[!\[Performance\]\((.*)\)\]\((.*)\)$/.exec(
      await page.textContent("pre"),
    );
    assert.equal(link, `${root}/projects/alloc`);
    assert.match(await (await fetch(image)).text(), /1 alert/);
  });

  await step("the runners show their noise, and the queue what waits", async () => {
    story.commit("Waits");
    await story.project.post("runs", { head: "master" });
    await follow(page, "Runners");
    assert.deepEqual(await texts(page, ".runners td:is(.noise), .runners strong"), [
      "scripted",
      "0.80%",
    ]);
    assert.deepEqual(await texts(page, ".queue .name > a"), ["Waits"]);
  });

  await step(
    "every view is accessible and fits, light on a desk and dark on a phone",
    async (t) => {
      const views = [
        "alerts",
        "benchmarks",
        "release?tag=v1.0",
        "compare",
        "reporting",
        `history?name=${encodeURIComponent(hostileName)}`,
      ];
      const paths = [
        "",
        "runners",
        `alerts/${alert.id}`,
        "projects/alloc",
        ...views.map((view) => `projects/alloc/${view}`),
      ];
      const urls = [
        result,
        result.replace(/\/result.*/, ""),
        ...paths.map((path) => `${root}/${path}`),
      ];
      const pages = [page, await open(t, browser, result, PHONE)];
      await Promise.all(
        pages.map(async (each) => {
          for (const url of urls) {
            if (each.url() !== url) await visit(each, url);
            assert.deepEqual(await flaws(each), [], `${url} at ${each.viewportSize().width}`);
            assert.doesNotMatch(
              await each.textContent("main"),
              /NaN|null|undefined|Not found|could not be loaded/,
              url,
            );
          }
        }),
      );
    },
  );

  await step("an accepted alert leaves the branch healthy", async () => {
    const token = await server.addToken("--project", "alloc", "--role", "admin", "--name", "alice");
    await visit(page, `${root}/alerts/${alert.id}`);
    await press(page, "Accept the loss…");
    await giveToken(page, token);
    await page.getByLabel("Reason").fill("Safety first");
    await press(page, "Accept");
    await shows(page, ".decision", /Accepted by token “alice”.*Safety first/);
    await tabTo(page, "a paired run"); // the button is gone, but the keyboard has kept its place
    await leadsOn(page, () => page.locator("#trail").getByText("Alerts").click());
    assert.deepEqual(await texts(page, ".alerts td.verdict"), ["✓accepted", "✓fixed"]);
    await story.work(); // a commit that waits to be measured is not yet healthy
    await follow(page, "Overview");
    await shows(page, ".finding", "master has no open alert");
  });
});
