// The way on from a run that went wrong, an address that is wrong, and a page that was left.
import assert from "node:assert/strict";
import test from "node:test";
import { requestEvent, requestRef, send } from "../e2e/support/payloads.js";
import { madeResult, madeRun, startProject } from "../e2e/support/server.js";
import { Workspace } from "../e2e/support/workspace.js";
import {
  PHONE,
  flaws,
  follow,
  giveToken,
  leadsOn,
  open,
  press,
  sharedBrowser,
  shows,
  signIn,
  steps,
  texts,
  visit,
} from "./support/browser.js";
import { analysed } from "./support/scripted.js";

const browser = await sharedBrowser();

test("no page is a dead end", async (t) => {
  const step = steps(t);
  const { repo, server, project } = await startProject(new Workspace(t));
  const page = await open(t, browser, server.url, PHONE);
  const go = (path) => visit(page, server.url + path);
  const queue = async (subject) =>
    (await project.post("runs", { head: repo.commit({}, subject) })).json.id;

  await step("a run says why it waits, restarted and failed, and what to do", async () => {
    await go(`/runs/${await queue("Break the build")}`);
    await shows(page, ".next", `tare runner --server ${server.url}`);
    const killed = await server.lease(project.token);
    await server.report(killed, "progress", { activity: "Building", log: "half way\n" });
    await shows(page, ".warning", "The runner test has stopped answering");
    await server.report(killed, "release", { lost: true });
    await shows(page, ".overview details", /the runner test died or fell silent.*half way/);
    const error =
      "the build of the new code (head) failed: status 2; its output ends:\n a.c:1: error: oops\n make: stop";
    const command = "tare compare a b --config '/etc/my set-up.yml' --seed 1";
    await server.finish(await server.lease(project.token), { state: "failed", error, command });
    await shows(page, ".next", "Mend the build");
    await shows(
      page,
      ".snippet pre",
      `curl -fsS -o run-1.yml ${server.url}/api/v1/runs/1/config && tare compare a b --config run-1.yml --seed 1`,
    );
    assert.deepEqual(await flaws(page), []);
    await go("/");
    await shows(page, ".runs .outcome", /status 2a.c:1: error: oops$/);
  });

  await step("a crash hides no regression, and a wrong filter spoils only its list", async () => {
    await queue("Crash and slow down");
    const calm = Array.from({ length: 60 }, (_, i) =>
      madeResult(`b/${i}`, 99, "unchanged", { note: "a common note", sliced: true }),
    );
    const crash = { name: "crash", verdict: "failed", error: "it crashed" };
    await server.finish(
      await server.lease(project.token),
      madeRun([crash, madeResult("slow", 90, "regression"), ...calm]),
    );
    await go("/?verdict=bogus");
    await shows(page, "#runs .notice", 'Unknown verdict "bogus"');
    await follow(page, "Regressions");
    await shows(
      page,
      ".runs .outcome",
      "Could not measure crash; regression in slow, 10.0% slower",
    );
    await follow(page, "Crash and slow down");
    assert.equal((await page.textContent("main")).match(/common note/g).length, 1);
    await shows(page, ".result .verdict", "within threshold");
  });

  await step(
    "a reload keeps the rows and the place, and a filter warns of the exports",
    async () => {
      await press(page, "Show more (12 left)");
      const top = await page.evaluate(() => scrollY);
      await leadsOn(page, () => page.evaluate(() => location.reload()));
      assert.equal(await page.locator(".result").count(), 62);
      assert.ok(top > 2000 && Math.abs((await page.evaluate(() => scrollY)) - top) < 2, `${top}`);
      await page.getByRole("searchbox").fill("slow");
      await shows(page, ".hint", "Copies and downloads have all 62 results");
    },
  );

  await step("a cancelled run leads to its successor; a weak token keeps the sign-in", async () => {
    repo.git("checkout", "-qb", "topic");
    for (const subject of ["First try", "Second try"]) {
      const head = repo.commit({}, subject);
      repo.git("update-ref", requestRef("github", 7), head);
      await send(project, requestEvent("github", { number: 7, head, fork: "eve/repo" }));
    }
    const tokenOf = (role, name) =>
      server.addToken("--project", "demo", "--role", role, "--name", name);
    const [older, newer] = (await project.runs()).slice(-2);
    await go(`/runs/${older.id}`);
    await shows(page, ".decision", /Cancelled by Tare.*has moved on/);
    await follow(page, `run ${newer.id}`);
    await signIn(page, await tokenOf("submit", "bob"));
    await press(page, "Approve…");
    await giveToken(page, await tokenOf("read", "carol"));
    await shows(page, ".problem", "lacks the role admin");
    await go("/");
    assert.deepEqual(await texts(page, ".who"), ["bob"]);
  });

  await step("an imported series with no direction is not judged, and its names zoom", async () => {
    const commits = Array.from({ length: 28 }, (_, i) => ({
      commit: `nightly-2025-03-${String(i + 1).padStart(2, "0")}`,
      date_ms: Date.UTC(2025, 2, i + 1),
      results: [{ name: "score", unit: "pts", value: (i < 14 ? 100 : 50) + (i % 3) / 100 }],
    }));
    const reply = await project.post("imports", { commits });
    assert.equal(reply.status, 200, reply.text);
    await analysed(server);
    await go("/projects/demo/benchmarks?q=score");
    await shows(page, ".tile footer", "50.0% lower");
    await follow(page, "score");
    await page.locator(".plot").press("Home");
    for (let i = 0; i < 14; i++) await page.keyboard.press("ArrowRight");
    for (const left of [10, 4]) {
      await page.keyboard.press("+");
      await shows(page, "figure strong", new RegExp(`^${left} measured`));
      await shows(page, ".readout", /nightly-2025-03-15.*change point: 50.0% lower/);
    }
    await go("/projects/demo/history?name=score&from=nowhere");
    await shows(page, ".notice", "nowhere");
    assert.equal(await page.locator("canvas").count(), 1);
    const later = { ...commits.at(-1), commit: "nightly-2025-04-01", date_ms: Date.UTC(2025, 3) };
    await project.post("imports", { commits: [later] });
    await shows(page, ".readout", later.commit); // an open page stays current
  });
});
