import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { startGitHost } from "./support/git-host.js";
import { requestEvent, send } from "./support/payloads.js";
import { NO_COMMIT, startServer } from "./support/server.js";
import { until, Workspace } from "./support/workspace.js";

const PASSWORD = "s3same@$x'y";
const MARK = "s3same";

/** The command lines and environments of a process and of all below it. */
function familyText(pid) {
  try {
    const read = (name) => fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
    const children = fs.readdirSync(`/proc/${pid}/task`).map((id) => read(`task/${id}/children`));
    const below = children.join(" ").split(" ").filter(Boolean).map(familyText);
    return [read("cmdline"), read("environ"), ...below].join("\n");
  } catch {
    return "";
  }
}

function filesWith(text, dir) {
  return fs.readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(dir, entry.name);
    if (entry.isDirectory()) return filesWith(text, file);
    return entry.isFile() && fs.readFileSync(file).includes(text) ? [file] : [];
  });
}

function addSubmodule(repo, name, url, commit) {
  repo.git("config", "-f", ".gitmodules", `submodule.${name}.path`, name);
  repo.git("config", "-f", ".gitmodules", `submodule.${name}.url`, url);
  repo.git("update-index", "--add", "--cacheinfo", `160000,${commit},${name}`);
  fs.mkdirSync(path.join(repo.dir, name));
}

const CONFIG = `build: env; cat lib/size
benchmarks:
  - {name: size, run: cat lib/size, format: lines, exact: true}
`;

test("a private repository, its submodule and a fork are fetched, and nothing leaks", async (t) => {
  const ws = new Workspace(t);
  const host = await startGitHost(t, ws, `bot:${PASSWORD}`);
  const other = await startGitHost(t, ws, "someone:else");
  const lib = ws.repo({ size: "7 bytes\n" }, "owner/lib");
  const repo = ws.repo({ "tare.yml": CONFIG }, "owner/repo");
  addSubmodule(repo, "lib", "../lib", lib.first);
  const base = repo.commit({});
  const fork = repo.commit({ b: "1\n" });
  repo.git("update-ref", "refs/pull/1/head", fork);
  repo.git("reset", "-q", "--hard", base);
  const kept = ws.path("kept-by-helper");
  ws.env.GIT_CONFIG_GLOBAL = ws.file("gitconfig", `[credential]\nhelper = store --file ${kept}\n`);

  const server = await startServer(ws);
  let processes = "";
  host.intercept = () => void (processes += familyText(server.process.child.pid));
  const url = `${host.url.replace("//", `//bot:${encodeURIComponent(PASSWORD)}@`)}/owner/repo`;
  const project = await server.addProject("demo", { dir: url }, "--forks", "run");
  await send(project, requestEvent("github", { head: fork, fork: "eve/repo" }));
  const run = await server.run(1);
  assert.deepEqual([run.error, run.untrusted, run.results[0].head], [null, true, 7]);

  addSubmodule(repo, "elsewhere", `${other.url}/owner/lib`, "1".repeat(40));
  await project.push("master", base, repo.commit({}));
  assert.match((await server.run(2)).error, /submodule elsewhere/);
  assert.deepEqual([...new Set(other.calls.map((call) => call.login))], [undefined]);

  await server.stop();
  const logs = server.process.output.stderr;
  await server.start();
  const routes = [project.path, ...["1", "1/log", "2", "2/log"].map((r) => `/api/v1/runs/${r}`)];
  const pages = await Promise.all(routes.map(async (route) => (await server.get(route)).text));
  const commands = [["list"], ["show", "demo"]].map(async (words) => {
    const { stdout } = await ws.tare(["project", ...words, "--data", server.data]);
    assert.ok(stdout.includes(`${host.url}/owner/repo`), stdout);
    return stdout;
  });
  assert.match(processes, /remote-http/);
  for (const text of [processes, logs, ...pages, ...(await Promise.all(commands))]) {
    assert.ok(!text.includes(MARK), text);
  }
  const holders = filesWith(MARK, ws.dir).filter((file) => !/tare\.db(-wal)?$/.test(file));
  assert.deepEqual(holders, []);
});

test("a refusal says what to set, and a redirect does not take the token along", async (t) => {
  const ws = new Workspace(t);
  const host = await startGitHost(t, ws, `x-access-token:${PASSWORD}`);
  const other = await startGitHost(t, ws, "someone:else");
  const repo = ws.repo({ a: "1\n" }, "owner/repo");
  const head = repo.commit({ a: "2\n" });
  const server = await startServer(ws, { runner: false });
  const project = await server.addProject("demo", { dir: `${host.url}/owner/repo` });
  const ask = () => project.post("runs", { head });
  assert.match((await ask()).json.error, /tare project set demo --repo-token-file FILE/);
  await project.set("--repo-token-file", ws.file("token", `${PASSWORD}\r\n`));
  assert.equal((await ask()).status, 202);

  for (const loginFirst of [false, true]) {
    host.intercept = (url, response, { login }) =>
      (login || !loginFirst) &&
      response.writeHead(302, { Location: other.url + url.pathname + url.search }).end();
    other.calls = [];
    assert.equal((await ask()).status, 424);
    assert.deepEqual([...new Set(other.calls.map((call) => call.login))], [undefined]);
  }
  host.intercept = (url, response, { login }) =>
    login && response.writeHead(403, { "Content-Type": "text/plain" }).end(`no ${login}!`);
  assert.match((await ask()).json.error, /no x-access-token:\*+!/);
});

test("a mirror with a login in its URL is kept, and loses the login", async (t) => {
  const ws = new Workspace(t);
  const host = await startGitHost(t, ws, `bot:${MARK}`);
  const repo = ws.repo({ a: "1\n" });
  const dropped = repo.commit({ a: "2\n" });
  const url = `${host.url.replace("//", `//bot:${MARK}@`)}/repo`;
  const server = await startServer(ws, { runner: false });
  const mirrors = path.join(server.data, "mirrors");
  const old = `${mirrors}/${createHash("sha256").update(url).digest("hex").slice(0, 16)}.git`;
  repo.git("clone", "-q", "--bare", "--template=", ".", old);
  repo.git("-C", old, "config", "remote.origin.url", url);
  repo.git("reset", "-q", "--hard", repo.first);
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("prune");
  const project = await server.addProject("demo", { dir: url });
  await project.push("master", repo.first, dropped);
  const [run] = await project.runs();
  assert.deepEqual([run.head.commit, run.state], [dropped, "queued"]);
  assert.deepEqual(filesWith(MARK, mirrors), []);
});

test("SSL_CERT_FILE lets git and the API's client trust a private authority", async (t) => {
  const ws = new Workspace(t);
  const [key, cert] = [ws.path("key.pem"), ws.path("cert.pem")];
  const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test";
  const more = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert];
  execFileSync("openssl", [...request.split(" "), ...more], { stdio: "pipe" });
  const tls = { key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
  const host = await startGitHost(t, ws, undefined, tls);
  host.intercept = (url, response) => url.pathname.startsWith("/api/") && response.end("{}");
  const head = ws.repo({ a: "1\n" }, "owner/repo").commit({});
  for (const name of ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "GIT_SSL_CAINFO"]) delete ws.env[name];
  ws.env.no_proxy = "127.0.0.1";
  const refused = await ws.tare(["cancel", "1", "--server", host.url], { env: { TARE_TOKEN: "a" } });
  assert.match(refused.stderr, /certificate.*SSL_CERT_FILE/s);

  ws.env.SSL_CERT_FILE = cert;
  const server = await startServer(ws, { runner: false });
  const project = await server.addProject(
    ...["demo", { dir: `${host.url}/owner/repo` }, "--forge", "gitea"],
    ...["--forge-token-file", ws.file("token", PASSWORD)],
  );
  await project.push("master", NO_COMMIT, head);
  await until("the status", () => host.calls.some(({ path }) => path.endsWith(`/statuses/${head}`)));
  assert.equal((await project.runs())[0].state, "queued");
});
