// Backups, exports and retention.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { loadFixture, sql } from "./support/database.js";
import { NO_COMMIT, madeResult, madeRun, startProject } from "./support/server.js";
import { Workspace, until } from "./support/workspace.js";

const DAY_MS = 86_400_000;
const samples = [[200.5, 1e-7, 0, 0, true, false], [201, null, 1, 2, false, true]];

/** A live server, and a way to add a finished run to it. */
async function start(t) {
  const ws = new Workspace(t);
  const { repo, server, project } = await startProject(ws);
  const head = repo.commit({ a: "2\n" });
  const addRun = async (results, log = "a log\n") => {
    const { id } = (await project.post("runs", { head, again: true })).json;
    assert.equal((await server.finish(await server.lease(project.token), madeRun(results), log)).status, 200);
    return id;
  };
  const tare = (...args) => ws.tare([...args, "--data", "data"]);
  return { ws, server, project, addRun, tare, file: ws.path("data/tare.db") };
}

function assertRefused({ code, stderr }, message, wanted = 2) {
  assert.match(stderr, message);
  assert.equal(code, wanted);
}

/** The rows of RFC 4180 text, as objects. */
function readCsv(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^",\n]*))([,\n])/gy)) {
    rows.at(-1).push(plain ?? quoted.replaceAll('""', '"'));
    if (end === "\n") rows.push([]);
  }
  const [header, ...body] = rows.slice(0, -1);
  for (const row of body) assert.equal(row.length, header.length);
  return body.map((row) => Object.fromEntries(row.map((cell, i) => [header[i], cell])));
}

const readLines = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));

test("a backup of a busy server restores, and what it replaces is kept", async (t) => {
  const { ws, server, project, addRun, tare } = await start(t);
  const add = () => addRun([madeResult("fifo", 93, "regression", { samples })]);
  const whole = async (id) => (await server.get(`/api/v1/runs/${id}?samples=1`)).json;
  const first = await whole(await add());
  let busy = true;
  const writing = (async () => {
    while (busy) await add();
  })();
  const { json: backup } = await tare("backup", "copies/", "--json");
  busy = false;
  await writing;
  const last = await add();
  assert.match(backup.file, /^copies\/tare-\d{8}T\d{6}Z\.db$/);
  const { mode, size } = fs.statSync(ws.path(backup.file));
  assert.deepEqual([mode & 0o777, size], [0o600, backup.bytes]);
  assertRefused(await tare("backup", backup.file), /exists; --force replaces it/);
  assertRefused(await tare("backup", "copies/../data/tare.db", "--force"), /the server's own file/);
  assertRefused(await tare("backup", "nowhere/copy.db"), /cannot write nowhere.*No such file/);
  assertRefused(await tare("restore", backup.file), new RegExp(`a server \\(process ${server.process.child.pid}\\)`));

  await server.stop("SIGKILL"); // so that the newest runs are in the write-ahead log alone
  const { json: restored } = await tare("restore", backup.file, "--json");
  await server.start();
  assert.deepEqual(await whole(first.id), first);
  assert.equal((await project.runs()).length, backup.runs);
  assert.equal((await server.get(`/api/v1/runs/${last}`)).status, 404);

  await server.stop();
  assert.equal((await tare("restore", restored.replaced)).code, 0);
  await server.start();
  assert.equal((await whole(last)).verdict, "regression");
});

test("restore refuses a bad backup, and replaces a damaged database", async (t) => {
  const ws = new Workspace(t);
  const file = loadFixture(ws.path("data"), 1);
  const tare = (...args) => ws.tare([...args, "--data", "data"]);
  assert.equal((await tare("backup", "good.db")).code, 0);
  const good = fs.readFileSync(ws.path("good.db"));
  const page = Number(sql(ws.path("good.db"), "SELECT rootpage - 1 FROM sqlite_master WHERE name = 'results'"));
  const scribbled = Buffer.from(good).fill(7, page * 4096, (page + 1) * 4096);
  const before = fs.readFileSync(file);
  for (const [bytes, message] of [
    [good.subarray(0, good.length - 4096), /damaged or cut short/],
    [good.subarray(0, good.length - 100), /damaged or cut short/],
    [scribbled, /damaged or cut short/],
    ["", /is empty/],
    ['{"table": "runs"}\n', /not a database of Tare's/],
  ]) {
    fs.writeFileSync(ws.path("bad.db"), bytes);
    assertRefused(await tare("restore", "bad.db"), message);
  }
  assertRefused(await tare("restore", "missing.db"), /missing.db: cannot open it: No such file/);
  assert.deepEqual(fs.readdirSync(ws.path("data")), ["tare.db"]);
  assert.ok(fs.readFileSync(file).equals(before));

  fs.writeFileSync(file, scribbled);
  assertRefused(await tare("backup", "good.db", "--force"), /malformed; restore a backup/, 3);
  assertRefused(await tare("export", "out"), /malformed; restore a backup/, 3);
  assert.deepEqual(fs.readdirSync(ws.path("out")), []);
  assert.deepEqual(fs.readdirSync(ws.dir).sort(), ["bad.db", "data", "good.db", "out"]);
  const { json } = await tare("restore", "good.db", "--json");
  assert.ok(fs.readFileSync(ws.path(json.replaced)).equals(scribbled));
  assert.match((await tare("project", "list")).stdout, /demo/);
});

test("an export has every table, row and column but the secrets, safe for a spreadsheet", async (t) => {
  const { ws, server, project, addRun, tare, file } = await start(t);
  const name = '=HYPERLINK("x"), déjà';
  const log = `${"é".repeat(15_999)}ab=1+1${"\n@x".repeat(20_000)}`;
  const id = await addRun([madeResult(name, 93, "regression", { samples })], log);
  await project.set("--forge-token-file", ws.file("forge", "hush-forge"), "--keep-logs", "2y");
  await tare("project", "add", "other", "--repo", "https://bot:hush-login@example.invalid/r.git");
  await server.request("/api/v1/session", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ token: project.token }),
  });
  await server.stop();
  sql(file, "CREATE TABLE later (note TEXT, bytes BLOB, api_token TEXT); INSERT INTO later VALUES ('n', x'00ff', 'hush-later')");

  assert.equal((await tare("export", "out")).code, 0);
  const read = (base) => fs.readFileSync(ws.path("out", base), "utf8");
  const tables = sql(file, "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY 1").split("\n");
  const exported = tables.filter((table) => fs.existsSync(ws.path("out", `${table}.csv`)));
  const withheld = tables.filter((table) => !exported.includes(table));
  for (const table of exported.filter((table) => table !== "samples")) {
    const header = read(`${table}.csv`).split("\n")[0].split(",");
    const columns = sql(file, `SELECT name FROM pragma_table_info('${table}')`).split("\n");
    withheld.push(...columns.filter((column) => !header.includes(column)).map((column) => `${table}.${column}`));
    const rows = Number(sql(file, `SELECT count(*) FROM ${table}`)) - (table === "settings");
    assert.equal(readLines(read(`${table}.jsonl`)).length, rows, table);
  }
  const hashes = /sha256$|^outbox_channels$/;
  assert.deepEqual(withheld.filter((name) => !hashes.test(name)), ["app_tokens", "packs", "sessions", "later.api_token", "projects.secret"]);
  const secrets = sql(file, "SELECT secret FROM projects; SELECT sha256 FROM tokens; SELECT sha256 FROM sessions");
  const all = fs.readdirSync(ws.path("out")).map(read).join();
  for (const secret of ["hush-", ...secrets.split("\n")]) assert.ok(!all.includes(secret), secret);
  assert.equal((await tare("export")).stdout, exported.map((table) => read(`${table}.jsonl`)).join(""));
  assert.equal((await tare("export", "--csv")).stdout, read("results.csv"));

  const [result] = readLines(read("results.jsonl"));
  assert.deepEqual([result.project, result.name, result.compare, result.json.threshold], ["demo", name, 93, 2]);
  const [row] = readCsv(read("results.csv"));
  assert.deepEqual([row.name, row.change, row.verdict], [`'${name}`, "-7", "regression"]);
  const pair = { table: "samples", run_id: id, position: 0, name };
  assert.deepEqual(readLines(read("samples.jsonl")), [
    { ...pair, pair: 0, base: 200.5, head: 1e-7, cell: 0, set: 0, head_first: 1, as_built: 0, variant: null },
    { ...pair, pair: 1, base: 201, head: null, cell: 1, set: 2, head_first: 0, as_built: 1, variant: null },
  ]);
  assert.deepEqual(readLines(read("later.jsonl")), [{ table: "later", note: "n", bytes: "AP8=" }]);
  assert.equal(readLines(read("reports.jsonl"))[0].log, log);
  const pieces = readCsv(read("reports.csv"));
  assert.deepEqual(pieces.map((piece) => piece.run_id), [String(id), "", ""]);
  for (const piece of pieces) assert.ok(piece.log.length <= 32_767 && !/^\s*[=+\-@]/.test(piece.log));
  assert.equal(pieces.map((piece) => piece.log.replace(/^'/, "")).join(""), log);

  assertRefused(await tare("export", "out"), /out is not empty/);
  assertRefused(await tare("export", "--table", "sessions"), /no table "sessions" to export; these are: .*runs/);
  assertRefused(await tare("export", "--csv", "--table", "runs", "--table", "points"), /one table as CSV/);
});

test("retention thins what is old, says so, and leaves verdicts and figures", async (t) => {
  const { server, project, addRun, tare, file } = await start(t);
  const results = [madeResult("calm", 100, "unchanged", { samples }), madeResult("slow", 93, "regression", { samples })];
  const ages = [...Array(10).fill(400), 100, 80];
  for (const days of ages) {
    sql(file, `UPDATE runs SET finished_ms = ${Date.now() - days * DAY_MS} WHERE id = ${await addRun(results)}`);
  }
  const [old, middle, young] = [1, 11, 12];
  const get = (id, route = "") => server.get(`/api/v1/runs/${id}${route}`);
  const figures = async () => [(await get(old)).json.results, await project.runs()];
  const before = await figures();
  for (const branch of ["a", "b"]) await project.push(branch, NO_COMMIT, before[1][0].head.commit);
  sql(file, `UPDATE deliveries SET received_ms = received_ms - ${31 * DAY_MS} WHERE id = 1`);
  assertRefused(await tare("project", "set", "demo", "--keep-logs", "6m"), /"6m" is no age/);

  await project.set("--keep-samples", "forever");
  await server.stop();
  await server.start();
  await until("the sweep's end", () => sql(file, "SELECT group_concat(id) FROM deliveries") === "2");
  assert.match((await get(middle, "/log")).text, /removed: the project kept logs for 90 days/);
  assert.equal((await get(young, "/log")).text, "a log\n");
  assert.equal(sql(file, "SELECT count(*) FROM samples"), "24");

  await project.set("--keep-samples", "52w");
  await server.stop();
  await server.start();
  await until("the sweep", () => server.process.output.stderr.includes("demo: thinned the samples of 10 old runs"));
  const gone = await get(old, "/samples?name=calm");
  assert.equal(gone.status, 410);
  assert.match(gone.json.error, /keep-samples/);
  assert.deepEqual((await get(old, "/samples?name=slow")).json.samples, samples);
  assert.deepEqual((await get(middle, "/samples?name=calm")).json.samples, samples);
  const marks = async (id) => {
    const { json } = await get(id);
    return [json.samples_thinned_ms > 0, json.log_removed_ms > 0];
  };
  assert.deepEqual(await Promise.all([old, middle, young].map(marks)), [[true, true], [false, true], [false, false]]);
  assert.deepEqual(await figures(), before);
});
