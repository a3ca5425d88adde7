// Competing patches, from the compare form to their table, on a phone and under a proxy's path.
import assert from "node:assert/strict";
import test from "node:test";
import { madeResult, madeRun, madeTable, startProject } from "../e2e/support/server.js";
import { Workspace } from "../e2e/support/workspace.js";
import * as ui from "./support/browser.js";
import { hostileName } from "./support/scripted.js";

const browser = await ui.sharedBrowser();

const diff = (to) => `--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+${to}\n`;
const samples = Array.from({ length: 6 }, (_, i) => [200 + i, 190 + i, i, 0, i % 2 > 0, false]);
const measured = (compare, verdict) => madeRun([madeResult("fifo", compare, verdict, { samples })]);

test("variants are asked for, approved and shown side by side", async (t) => {
  const step = ui.steps(t);
  const ws = new Workspace(t);
  const { server, project } = await startProject(ws);
  const root = await ui.behindProxy(t, server);
  const page = await ui.open(t, browser, `${root}/projects/demo/compare`, ui.PHONE);
  const third = page.getByRole("group", { name: "Variant 3" });

  await step("the form makes a variant of each file, and says what is wrong", async () => {
    await ui.signIn(page, await server.addToken("--project", "demo"));
    await ui.follow(page, "Several variants");
    await ui.press(page, "Measure");
    await ui.shows(page, ".problem", "Give a variant a patch or a revision");
    const files = ["small", "unwanted", "big"].map((name, i) =>
      ws.file(`${name}.patch`, diff(i + 2)),
    );
    await page.getByLabel("Competing patches").setInputFiles(files);
    await page
      .getByRole("group", { name: "Variant 2" })
      .getByRole("button", { name: "Remove" })
      .click();
    await ui.press(page, "Add a variant");
    await third.getByText("Its own build or environment").click();
    await third.getByLabel("Environment", { exact: true }).fill("CC clang");
    await ui.press(page, "Measure");
    await ui.shows(page, ".problem", "Variant 3 needs a name");
    await third.getByLabel("Name").fill(hostileName);
    await ui.press(page, "Measure");
    await ui.shows(page, ".problem", "as NAME=VALUE");
    assert.deepEqual(await ui.flaws(page), []);
    await third.getByLabel("Environment", { exact: true }).fill("CC=clang\n\n");
    await ui.leadsOn(page, () => ui.press(page, "Measure"));
    await ui.shows(page, "h1", `small, big, ${hostileName} against master`);
  });

  await step("an admin reads every variant's patch and settings before approving", async () => {
    await ui.press(page, "Approve…");
    await ui.giveToken(page, project.token);
    await ui.shows(page, "dialog", "CC=clang");
    const shown = await ui.texts(page, ".upload pre");
    assert.deepEqual(
      shown.map((text) => /^\+\d|CC=.*/m.exec(text)[0]),
      ["+2", "+4", "CC=clang"],
    );
    await ui.press(page, "Approve");
    await ui.shows(page, ".decision", "Approved");
  });

  await step("the table arrives, and each variant leads to its own samples", async () => {
    const runs = {
      small: { state: "failed", error: "small.patch does not apply" },
      big: measured(90, "regression"),
      [hostileName]: measured(108, "improvement"),
    };
    await server.report(await server.lease(project.token), "result", madeTable("master", runs));
    await ui.shows(page, "table.variants td.best", "108");
    await ui.shows(page, ".headline", /best/);
    await ui.shows(page, "main", "small.patch does not apply");
    assert.deepEqual(await ui.texts(page, ".heading button"), ["Read the patches", "Run again"]);
    assert.deepEqual(await ui.flaws(page), []);
    await ui.follow(page, hostileName);
    await ui.shows(page, ".headline", "No regression");
    await ui.follow(page, "fifo");
    await ui.shows(page, ".figures", "108");
    await ui.shows(page, "#trail", hostileName);
    await ui.visit(page, `${root}/projects/demo`);
    await ui.shows(page, "#runs", `Failed: small; regression: big; improvement: ${hostileName}`);
    assert.deepEqual(await ui.flaws(page), []);
  });
});
