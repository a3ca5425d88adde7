// Views that change while they are open, and results that are hard to come by on demand. The server
// is real; the test takes the runner's part, so that it decides when a run moves on.
import assert from "node:assert/strict";
import test from "node:test";
import { sql } from "../e2e/support/database.js";
import { startScene } from "../e2e/support/forges/scene.js";
import { madeResult, madeRun, startProject, startServer } from "../e2e/support/server.js";
import { Workspace, until } from "../e2e/support/workspace.js";
import {
  PHONE,
  behindProxy,
  flaws,
  follow,
  giveToken,
  inFirefox,
  leadsOn,
  open,
  press,
  sharedBrowser,
  shows,
  texts,
  visit,
} from "./support/browser.js";

const browser = await sharedBrowser();

async function queuedRun(t) {
  const { repo, server, project } = await startProject(new Workspace(t));
  await project.push("master", repo.first, repo.commit({ a: "2\n" }, "Try something"));
  const [{ id }] = await project.runs();
  return { server, project, id };
}

async function finishedRun(t, run) {
  const { server, project, id } = await queuedRun(t);
  const reply = await server.finish(await server.lease(project.token), run);
  assert.equal(reply.status, 200, reply.text);
  return { server, id };
}

// Firefox's windows share one keyboard focus.
test("the dashboard of a server at work", { concurrency: !inFirefox }, async (t) => {
  const cases = [];
  const also = (name, body) => cases.push(t.test(name, body));

  also("open pages follow a run from the queue to its verdict", async (t) => {
    const { server, project, id } = await queuedRun(t);
    const list = await open(t, browser, `${server.url}/projects/demo`);
    const page = await open(t, browser, `${server.url}/runs/${id}`);
    await shows(page, ".headline", "Waiting for a runner");
    await shows(list, ".queue", "queued");
    await list.getByRole("link", { name: "Try something" }).focus();

    const job = await server.lease(project.token);
    await server.report(job, "progress", {
      activity: "Measuring a",
      fraction: 0.4,
      log: "<i>first</i>\n",
    });
    await shows(page, ".headline", "Measuring a");
    await shows(page, ".log", "<i>first</i>");
    assert.equal(await page.getAttribute("progress", "value"), "0.4");
    await shows(list, ".queue", "Measuring a");
    assert.equal(await list.evaluate(() => document.activeElement.textContent), "Try something");

    await page.getByRole("button", { name: "Cancel…" }).hover();
    await server.report(job, "progress", { activity: "Measuring b" });
    const news = page.waitForResponse(/runs\?parent=/);
    await page.mouse.down();
    await (await news).finished();
    await page.mouse.up();
    await shows(page, "dialog", "Sign in"); // the news did not swallow the click
    await page.keyboard.press("Escape");

    await server.finish(job, madeRun([madeResult("a", 93, "regression")]), "last\n");
    await shows(page, ".headline", "Regression in a, 7.0% slower");
    await shows(page, ".result", "(6.5 to 7.5%)");
    await shows(page, ".log", "last");
    await shows(list, ".runs .is-regression", "Regression in a");
    await shows(list, ".finding", "master has 1 open alert");

    await leadsOn(list, () => list.locator(".alerts .name > a").click());
    const ends = [job.base, job.head].map((commit) => commit.slice(0, 10)).join(" ");
    await shows(list, ".facts", `tare compare ${ends} --profile`);
  });

  also("empty pages say what to do, and a page outlasts a restart", async (t) => {
    const ws = new Workspace(t);
    const server = await startServer(ws, { runner: false });
    const page = await open(t, browser, server.url);
    await shows(page, ".notice", "tare project add");
    await server.stop();
    await shows(page, "#connection", "trying again");
    await server.start();
    await server.addProject("demo", ws.repo({ a: "1\n" }));
    await shows(page, ".notice", `tare gate --server ${server.url} --project`);
    assert.equal(await page.textContent("#connection"), "");
    await follow(page, "Alerts");
    await shows(page, ".notice", "No alerts");
    await visit(page, `${server.url}/projects/demo/benchmarks`);
    await shows(page, ".notice", "No benchmark has a history yet");
    await follow(page, "Reporting");
    await shows(page, ".notice", "tare project set demo --forge-token-file");
    await follow(page, "Runners");
    await shows(page, ".notice", `tare runner --server ${server.url}`);
    for (const path of ["/runs/99", "/alerts/99", "/projects/demo/nothing"]) {
      await visit(page, server.url + path);
      assert.deepEqual(await texts(page, "h1"), ["Not found"], path);
    }
    assert.deepEqual(await flaws(page), []);
  });

  also("a refused token shows on the first page until a new try gets through", async (t) => {
    const server = await startServer(new Workspace(t), { runner: false });
    const scene = await startScene(t, server, "github");
    const { token } = scene.forge;
    scene.forge.token = "another";
    await scene.open();
    await scene.channel("forge", "unauthorized");
    const page = await open(t, browser, server.url, PHONE);
    await shows(page, ".trouble", /comments are not getting through.*--forge-token-file/);
    await leadsOn(page, () => page.getByRole("link", { name: "waiting" }).click());
    assert.deepEqual(await flaws(page), []);
    await press(page, "Try now");
    await page.getByLabel("Token").waitFor();
    scene.forge.token = token;
    await giveToken(page, scene.admin);
    await shows(page, "article.is-ok", "last delivered");
  });

  also("a run's page explains each unusual result", async (t) => {
    const none = { change: null, compare: null, low: null, high: null };
    const built = { compare: 91, low: 90, high: 92 };
    const { server, id } = await finishedRun(t, {
      ...madeRun([
        madeResult("noisy", 99, "inconclusive", {
          margin: 4,
          could_see: 4.06,
          budget_needed_s: 40,
        }),
        madeResult("moved", 100, "unchanged", {
          layouts: 64,
          as_built: built,
          layout_effect: true,
        }),
        madeResult("tail", 90, "regression", { tail: true, gate: false }),
        madeResult("zero", 0, "regression", { ...none, exact: true }),
        madeResult("added", 100, "new", { ...none, base: null }),
        madeResult("gone\u202e", 100, "removed", { ...none, head: null }),
        madeResult("same", 100, "identical", { ...none, base: null, head: null }),
      ]),
      groups: [{ name: "all", results: 3, compare: 96.2, low: 95, high: 97.4 }],
      notes: ["The machine was busy."],
    });
    const page = await open(t, browser, `${server.url}/runs/${id}`);
    const text = await page.textContent("main");
    const said = [
      "a loss of 4.1% or more.",
      "Layout effect: the binaries as built compare at 91.0% (90.0–92.0)",
      "(the tail)",
      "not gated",
      "200 tps slower",
      "One side is zero",
      "Averaged over 64 code layouts",
      "95.0–97.4",
      "The machine was busy.",
      "gone\ufffd",
    ];
    for (const part of said) assert.ok(text.includes(part), `${part} is not in ${text}`);
    assert.doesNotMatch(text, /NaN|null|undefined/);
    assert.deepEqual(await flaws(page), []);
  });

  also("a result whose samples were thinned keeps its figures, and says why", async (t) => {
    const samples = [1, 2, 3, 4, 5, 6].map((i) => [200 + i, 199 + i, 0, 0, false, false]);
    const { server, id } = await finishedRun(
      t,
      madeRun([madeResult("calm", 99.5, "unchanged", { samples })]),
    );
    await server.stop();
    sql(`${server.data}/tare.db`, "UPDATE runs SET finished_ms = 1");
    await server.start();
    await until("the sweep", () => server.process.output.stderr.includes("thinned the samples"));
    const page = await open(t, browser, `${server.url}/runs/${id}/result?name=calm`);
    await shows(page, ".figures", "99.5% (99.0–100.0)");
    await shows(page, ".notice", "keep-samples");
    await visit(page, `${server.url}/runs/${id}/result?name=other`);
    assert.deepEqual(await texts(page, "h1"), ["Not found"]);
  });

  also("a long table comes in pages, worst first, also under a proxy's path", async (t) => {
    const results = Array.from({ length: 300 }, (_, i) => madeResult(`b/${i}`, 100, "unchanged"));
    const { server } = await finishedRun(
      t,
      madeRun([...results, madeResult("z", 90, "regression")]),
    );
    const page = await open(t, browser, `${await behindProxy(t, server)}/projects/demo`);
    await follow(page, "Try something");
    const script = await page.evaluate(
      () =>
        performance.getEntriesByType("resource").find(({ name }) => name.endsWith("/app.js"))
          .transferSize,
    );
    assert.equal(script, 0, "the second view takes its modules from the cache");
    assert.deepEqual((await texts(page, ".result .name")).slice(0, 2), ["z", "b/0"]);
    assert.equal(await page.locator(".result").count(), 50);
    await press(page, "Show more (251 left)");
    assert.equal(await page.evaluate(() => document.activeElement.textContent), "b/49");
    await press(page, "Show more (51 left)");
    assert.equal(await page.locator(".result").count(), 301);
  });

  await Promise.all(cases);
});
