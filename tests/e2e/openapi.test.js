// docs/openapi.yaml against the router's tables, and against what a real server answers.
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { startScene } from "./support/forges/scene.js";
import { Branch } from "./support/history.js";
import { routes } from "./support/routes.js";
import { madeResult, madeRun, madeTable, startServer } from "./support/server.js";
import { Workspace, root, until } from "./support/workspace.js";

const validator = new Validator();
const validity = await validator.validate(path.join(root, "docs/openapi.yaml"));
const spec = JSON.parse(JSON.stringify(validator.resolveRefs()));
const operations = Object.entries(spec.paths).flatMap(([route, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    ...operation,
    route,
    method: method.toUpperCase(),
    pattern: new RegExp(`^${route.replace(/\{\w+\}/g, "[^/]+")}$`),
    query: (operation.parameters ?? []).filter((parameter) => parameter.in === "query"),
  })),
);

/** The schema, refusing members that it does not name. Clients must allow them; our answers may not have any. */
function closed(schema, isPart = false) {
  const copy = { ...schema };
  if (copy.properties) {
    copy.properties = Object.fromEntries(Object.entries(copy.properties).map(([key, value]) => [key, closed(value)]));
  }
  if (copy.items) copy.items = closed(copy.items);
  if (copy.oneOf) copy.oneOf = copy.oneOf.map((choice) => closed(choice));
  if (copy.allOf) copy.allOf = copy.allOf.map((part) => closed(part, true));
  if ((copy.properties || copy.allOf) && !isPart) copy.unevaluatedProperties = false;
  return copy;
}

const ajv = new Ajv({ allErrors: true, strictTypes: false, code: { optimize: false } });
const compiled = new Map();

/** Gives a sentence for each way in which `value` does not fit. */
function misfits(schema, value) {
  const key = JSON.stringify(schema);
  if (!compiled.has(key)) compiled.set(key, ajv.compile(closed(schema)));
  const validate = compiled.get(key);
  if (validate(value)) return [];
  return validate.errors.map((error) => `${error.instancePath.replace(/\d+/g, "N")} ${error.message} ${JSON.stringify(error.params)}`);
}

/** From now on, checks every exchange with `server`. */
function watch(server) {
  const seen = new Set();
  const faults = new Set();
  const request = server.request.bind(server);
  server.request = async (target, options = {}) => {
    const reply = await request(target, options);
    const url = new URL(target, server.url);
    const method = options.method ?? "GET";
    const operation = operations.find((one) => one.method === method && one.pattern.test(url.pathname));
    const note = (...texts) => texts.forEach((text) => faults.add(`${operation.operationId}: ${text}`));
    const answer = operation.responses[reply.status] ?? (reply.status >= 400 && operation.responses.default);
    const content = answer?.content?.[reply.headers.get("content-type")?.split(";")[0]];
    if (content) note(...misfits(content.schema, reply.json ?? reply.text));
    else if (!answer || reply.text) note(`${reply.status} with this content is not described`);
    if (reply.status < 400) {
      const body = operation.requestBody?.content["application/json"].schema;
      if (body) note(...misfits(body, JSON.parse(options.body)).map((text) => `the request${text}`));
      for (const name of url.searchParams.keys()) {
        if (!operation.query.some((parameter) => parameter.name === name)) note(`?${name} is not described`);
      }
    }
    seen.add(`${operation.operationId} ${reply.status}`);
    return reply;
  };
  return { seen, faults };
}

test("the file is valid OpenAPI, and has the router's routes, roles and parameters and no others", () => {
  assert.deepEqual(validity, { valid: true });
  const marks = { "{project}": ":", "{run}": "#" };
  const described = operations.map((one) => [one.method, one.route.replace(/\{\w+\}/g, (part) => marks[part] ?? "$"), one["x-role"]]);
  assert.deepEqual(described.sort(), routes().map(({ method, path, role }) => [method, path, role]).sort());

  const dir = path.join(root, "server/api");
  const source = fs.readdirSync(dir).map((name) => fs.readFileSync(path.join(dir, name), "utf8")).join();
  const named = new Set(operations.flatMap((one) => one.query.map(({ name }) => name)));
  for (const [, name] of source.matchAll(/(?:httpd_parameter|call_number|_word)\([\w>-]+, "(\w+)"/g)) {
    assert.ok(named.has(name), `?${name} is read, but not described`);
  }
  for (const name of named) assert.ok(source.includes(`"${name}"`), `?${name} is described, but not read`);
});

const PROFILE = {
  ...{ benchmark: "slow", result: "slow", profiler: "perf", event: "cpu-clock" },
  ...{ samples: { base: 100, head: 108 }, total: { base: 100, head: 108 } },
  functions: [{ name: "main", base: 100, head: 108, clear: true }],
  stacks: [["bench;main", 100, 108]],
};

/** Takes runs through every state and decision. */
async function workOnRuns(ws, server, readAll) {
  const repo = ws.repo({ a: "1\n" });
  const project = await server.addProject("demo", repo);
  const act = (id, action, body = {}) => server.post(`/api/v1/runs/${id}/${action}`, body, project.token);
  const head = repo.commit({ a: "2\n" });
  await project.push("master", repo.first, head);

  const patch = { name: "a.diff", diff: btoa("--- a/a\n") };
  const uploads = { patches: [patch], both: [patch], files: [{ name: "b", data: "AA==" }], config: { name: "t", text: "x" } };
  const submitter = await server.addToken("--project", "demo");
  const held = (await server.post(`${project.path}/runs`, { ...uploads, title: "A patch", threshold: 1 }, submitter)).json.id;
  const job = await server.lease(project.token);
  await server.report(job, "progress", { activity: "Measuring", fraction: 0.5, log: "a line\n" });
  await readAll("demo", job.id);

  const more = { samples: [[200, null, 0, 0, true, false]], params: { n: "1" }, as_built: { compare: 93, low: 92, high: 94 }, noise: 1 };
  const groups = [{ name: "all", results: 1, compare: 93, low: 92, high: 94 }];
  await server.finish(job, { ...madeRun([madeResult("slow", 93, "regression", more)]), groups, notes: ["A note"], profiles: [PROFILE], head: { config: "budget: 1s\n" } });
  await server.get(`/api/v1/runs/${job.id}/config`);
  await act(job.id, "accept", { reason: "Safer" });
  await server.get(`/api/v1/runs/${held}/inputs`, project.token);
  await server.get(`/api/v1/runs/${held}/diff`, project.token);
  await act(job.id, "withdraw", { reason: "Too slow" });
  await act(job.id, "accept", { reason: "Safer after all" });
  await act(held, "approve");
  await server.report(await server.lease(project.token), "release", { lost: true });
  await act(held, "cancel", { reason: "Not needed" });
  await act(held, "cancel");
  await act(job.id, "again");
  await server.finish(await server.lease(project.token), { state: "failed", error: "it does not build" });
  await server.post("/api/v1/leases", { runner: "idle", labels: ["big"], version: "1" }, project.token);
  await server.post("/api/v1/runners/leave", { runner: "idle" }, project.token);
  await readAll("demo", job.id, "slow");
  await readAll("demo", held);

  const variants = [{ name: "master" }, { name: "own", rev: "master", own_config: true, patches: [patch], build: "make", env: { CC: "cc" } }];
  const table = (await project.post("runs", { variants })).json.id;
  await readAll("demo", table);
  await server.report(await server.lease(project.token), "result", madeTable("master", { own: madeRun([madeResult("slow", 93, "regression", more)]) }));
  await readAll("demo", table);
  for (const route of ["?variant=own", "/samples?name=slow&variant=own", "/inputs", "/diff"]) await server.get(`/api/v1/runs/${table}${route}`, project.token);

  const results = [{ name: "slow", unit: "tps", value: 1 }];
  await project.post("imports", { commits: [{ commit: "a".repeat(40), date: "2020-01-01", results }] });
  await project.deliver("{}", { "X-GitHub-Event": "ping" });
  return project;
}

/** A loss between two measured commits, which is bisected, recovers, and is followed by another. */
async function workOnHistory(ws, server, readAll) {
  const costs = (n) => ({ a: (n >= 2 && n < 5 ? 11 : 10) * (n >= 6 ? 1.2 : 1) });
  const branch = await Branch.make(ws, server, "past", costs, "--bisect", "off", "--anchor-every", "1");
  const { project } = branch;
  branch.repo.git("tag", "v1.0");
  branch.grow(4);
  await project.post("backfills", { last: 4, dry_run: true });
  await project.post("backfills", { last: 4 });
  await project.post("backfills/cancel", {});
  await branch.ask(0, 4);
  await branch.work();
  await server.post(`/api/v1/alerts/${(await branch.alerts())[0].id}/bisect`, {}, project.token);
  await branch.work();
  for (let i = 0; i < 2; i++) {
    await branch.push(1);
    await branch.work();
  }
  for (const { id, state } of await branch.alerts()) {
    if (state === "open") await server.post(`/api/v1/alerts/${id}/accept`, { reason: "Safer" }, project.token);
    await server.get(`/api/v1/alerts/${id}`);
  }
  await project.post("against", { tag: "v1.0" });
  await branch.get("against?tag=v1.0");
  await branch.get("benchmarks?points=5");
  await branch.get(`history?name=a&thin=4&around=${branch.commits[2]}`);
  await readAll("past", branch.jobs[0].id, "a");
}

test("every operation's real answers fit their schemas", async (t) => {
  const ws = new Workspace(t);
  const server = await startServer(ws, { runner: false });
  const { seen, faults } = watch(server);
  const readAll = async (project, run, name = "none") => {
    for (const { route, query } of operations.filter(({ method }) => method === "GET")) {
      const target = route.replace("{project}", project).replace("{run}", run).replace("{alert}", "1");
      await server.get(query.some(({ required }) => required) ? `${target}?name=${name}` : target);
    }
    await server.get(`/api/v1/runs/${run}?samples=1`);
    await server.get(`/api/v1/runs/${run}/report?format=markdown`);
  };
  const project = await workOnRuns(ws, server, readAll);
  await workOnHistory(ws, server, readAll);

  const scene = await startScene(t, server, "gitea");
  scene.forge.fail(/^POST/, { status: 422 }, Infinity);
  await scene.open();
  await until("a stuck message", async () => (await scene.outbox()).stuck.length);
  await scene.retry();
  await server.get(`${scene.project.path}/runs?request=1`);

  const headers = { "Content-Type": "application/json" };
  await server.request("/api/v1/session", { method: "POST", headers, body: JSON.stringify({ token: project.token }) });
  await server.request("/api/v1/session", { method: "DELETE" });
  await server.post("/api/v1/leases", {});

  assert.deepEqual([...faults], []);
  const successes = operations.flatMap(({ operationId, responses }) =>
    Object.keys(responses).filter((status) => status < 300).map((status) => `${operationId} ${status}`),
  );
  assert.deepEqual(successes.filter((success) => !seen.has(success)), []);
});
