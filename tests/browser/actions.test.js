// What a maintainer does from the dashboard, all of it by keyboard and under a proxy's path.
import assert from "node:assert/strict";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { requestEvent, requestRef, send } from "../e2e/support/payloads.js";
import { startServer } from "../e2e/support/server.js";
import { Workspace } from "../e2e/support/workspace.js";
import {
  PHONE,
  behindProxy,
  downloaded,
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
import { hostileName, hostileSubject, scriptedProject } from "./support/scripted.js";

const browser = await sharedBrowser();

test("a maintainer's actions", async (t) => {
  const step = steps(t);
  const server = await startServer(new Workspace(t), { runner: false });
  const story = await scriptedProject(server, "alloc", ["fifo/8", "fifo/64"]);
  const { repo, project } = story;
  const tokenOf = (role, name) =>
    server.addToken("--project", "alloc", "--role", role, "--name", name);
  const [admin, submitter] = [await tokenOf("admin", "alice"), await tokenOf("submit", "bob")];
  const root = await behindProxy(t, server);
  const newest = async () => (await project.runs()).at(-1);

  story.commit("Start measuring");
  await story.push();
  repo.git("checkout", "-qb", "topic");
  const head = story.commit("Check every pointer", { "fifo/8": 6 });
  repo.git("update-ref", requestRef("github", 7), head);
  await send(
    project,
    requestEvent("github", { number: 7, head, fork: "eve/repo", title: hostileSubject }),
  );
  const { id } = await newest();
  const page = await open(t, browser, `${root}/runs/${id}`, PHONE);

  await step("a fork's run waits until an admin signs in and approves it", async () => {
    await shows(page, ".headline", "Waiting for a maintainer's approval");
    const request = page.getByRole("link", { name: "pull request #7" });
    assert.match(await request.getAttribute("href"), /\/pull\/7$/);
    await press(page, "Approve…");
    await giveToken(page, "tare_mistyped");
    await shows(page, ".problem", "token");
    await giveToken(page, submitter);
    await shows(page, ".problem", "lacks the role admin");
    assert.deepEqual(await flaws(page), []);
    await giveToken(page, ` ${admin} `);
    await shows(page, "dialog", "Read the change first");
    await page.keyboard.press("Escape");
    assert.equal((await newest()).held, true);
    await page.locator("dialog").waitFor({ state: "detached" });
    await press(page, "Approve…");
    await shows(page, "dialog", "Read the change first");
    await press(page, "Approve");
    await shows(page, ".decision", "Approved by token “alice”");
    await story.work();
    await shows(page, ".headline", "Regression in fifo/8");
  });

  await step("a loss is accepted only with a reason, which stays text", async () => {
    await press(page, "Accept the loss…");
    await page.getByLabel("Reason").fill("  ");
    await press(page, "Accept");
    await shows(page, ".problem", "reason");
    await page.getByLabel("Reason").fill(hostileName);
    await press(page, "Accept");
    await shows(page, ".headline", "accepted");
    assert.deepEqual(await texts(page, ".decision q"), [hostileName]);
    assert.equal((await newest()).accepted.by, "alice");
    assert.deepEqual(await texts(page, ".heading button"), [
      "Withdraw the acceptance…",
      "Run again",
    ]);
    await press(page, "Withdraw the acceptance…");
    await shows(page, "dialog", "fails the gate again");
    await press(page, "Withdraw");
    await shows(page, ".decision", "Acceptance withdrawn by token “alice”");
    await shows(page, ".overview", "the gate fails");
  });

  await step("a pull request is drawn on master's history", async () => {
    await follow(page, "fifo/8");
    await shows(page, ".key", "The head branches off its base");
    await shows(page, "section:has(.key) .readout", "Start measuring");
  });

  await step("a run is run again, and cancelled", async () => {
    await visit(page, `${root}/runs/${id}`);
    await leadsOn(page, () => press(page, "Run again"));
    const again = await newest();
    assert.deepEqual([page.url(), again.state], [`${root}/runs/${id + 1}`, "queued"]);
    await press(page, "Cancel…");
    await shows(page, "dialog", "without a verdict");
    await press(page, "Cancel the run");
    await shows(page, ".decision", "Cancelled by token “alice”");
    assert.equal((await newest()).state, "cancelled");
  });

  await step(
    "any two revisions are compared, and a mistake leaves the form as it was",
    async () => {
      await visit(page, `${root}/projects/alloc/compare?base=${repo.first}`);
      await press(page, "Measure");
      await shows(page, ".problem", "Name the head revision");
      await page.getByLabel("Benchmarks").fill("fifo/8");
      await page.getByLabel("Threshold").fill("3.5");
      await page.getByLabel("Head", { exact: true }).fill("tpoic");
      await page.keyboard.press("Enter");
      await shows(page, ".problem", "tpoic");
      await page.getByLabel("Head", { exact: true }).fill("topic");
      await leadsOn(page, () => page.keyboard.press("Enter"));
      const run = await newest();
      assert.equal(page.url(), `${root}/runs/${run.id}`);
      assert.deepEqual(
        [run.base.commit, run.head.commit, run.filters, run.threshold],
        [repo.first, head, ["fifo/8"], 3.5],
      );
      await story.work();
    },
  );

  await step("uploaded patches reach the runner in the order of their names", async () => {
    const patch = (name, from, to) => ({
      ...{ name, mimeType: "text/x-diff" },
      buffer: Buffer.from(`--- a/a\n+++ b/a\n@@ -1 +1 @@\n-${from}\n+${to}\n`),
    });
    await visit(page, `${root}/projects/alloc/compare`);
    await page
      .getByLabel("Patches")
      .setInputFiles([patch("10.diff", "é", 3), patch("2.diff", 1, "é")]);
    await leadsOn(page, () => press(page, "Measure"));
    const job = await server.lease(project.token);
    await server.finish(job, { state: "failed", error: "it does not build" });
    assert.deepEqual(
      job.files.map(({ name }) => name),
      ["2.diff", "10.diff"],
    );
    assert.match(Buffer.from(job.files[0].data, "base64").toString(), /^\+é$/m);
  });

  await step("an admin reads an uploaded patch before approving it", async () => {
    const diff = `--- a/a\t\n+++ b/a\t\n@@ -1,1 +1,1 @@\n-1\n+é ${hostileName}\n`;
    const files = [{ name: "<b>.diff", data: gzipSync(diff).toString("base64") }];
    const { json } = await server.post(`${project.path}/runs`, { files }, submitter);
    await visit(page, `${root}/runs/${json.id}`);
    await shows(page, "h1", "A patch on top of");
    await press(page, "Approve…");
    await shows(page, "dialog h3", "<b>.diff");
    await shows(page, "dialog", "Sent with the token bob");
    assert.deepEqual(await texts(page, "dialog pre"), [diff]);
    assert.deepEqual(await flaws(page), []);
    assert.equal(await downloaded(page, () => page.keyboard.press("Enter")), diff);
    await press(page, "Approve");
    await shows(page, ".decision", "Approved by token “alice”");
    await press(page, "Read the patches");
    await shows(page, "dialog pre", hostileName);
    await story.work();
  });

  await step("a loss over several commits is bisected on request", async () => {
    await project.set("--bisect", "off");
    repo.git("checkout", "-q", "master");
    const commits = ["One", "Two", "Three"].map((subject) =>
      story.commit(subject, subject === "Two" ? { "fifo/64": 8 } : {}),
    );
    await project.post("backfills", { last: 3, stride: 4 });
    await story.work();
    const [alert] = (await server.get("/api/v1/alerts?state=open")).json.alerts;
    await visit(page, `${root}/alerts/${alert.id}`);
    await shows(page, ".facts", /[23] commits after/);
    await press(page, "Bisect");
    await shows(page, ".headline", "Bisecting");
    await story.work();
    await shows(page, ".facts", `${commits[1].slice(0, 10)} TwoFunction${hostileName} added`);
  });

  await step("a backfill is cancelled", async () => {
    for (const subject of ["Four", "Five"]) story.commit(subject);
    await project.post("backfills", { last: 2 });
    await visit(page, `${root}/projects/alloc`);
    await press(page, "Cancel the backfill…");
    await shows(page, "dialog", "stays in the history");
    await press(page, "Cancel its runs");
    await page.getByText("A backfill is measuring").waitFor({ state: "detached" });
    assert.equal((await newest()).state, "cancelled");
  });

  await step("a private project shows only between signing in and signing out", async () => {
    await project.set("--private", "on");
    await visit(page, `${root}/projects/alloc`);
    assert.deepEqual(await texts(page, "h1"), ["alloc"]);
    await leadsOn(page, () => press(page, "Sign out"));
    assert.deepEqual(await texts(page, "h1"), ["Not found"]);
    await signIn(page, submitter);
    assert.deepEqual(await texts(page, "h1, .who"), ["bob", "alloc"]);
  });
});
