// The cache saves builds, and never changes a result.
import assert from "node:assert/strict";
import fs from "node:fs";
import net from "node:net";
import test from "node:test";
import { config } from "./support/bench.js";
import { binary, until, Workspace } from "./support/workspace.js";

const exact = (run) => [{ name: "b", run, format: "lines", exact: true }];

/** `compare` gives the two sides' figures, and how many builds it took. */
function project(t, makeFiles) {
  const ws = new Workspace(t);
  const repo = ws.repo(makeFiles(ws));
  const compare = async (args = [], env = {}) => {
    const { json, stderr } = await repo.tare(["compare", "--json", "--log", ws.path("log"), ...args], { env });
    const [result] = json.results;
    assert.ok(result && !result.error, result?.error ?? json.error ?? stderr);
    const log = fs.readFileSync(ws.path("log"), "utf8");
    return { figures: [result.base, result.head], builds: 3 - log.split("is already built").length, log };
  };
  return { ws, repo, compare };
}

for (const flags of [[], ["--sandbox"]]) {
  test(`what a benchmark did to its checkout is undone, without a build ${flags}`, async (t) => {
    const run = "echo $(cat rows/* table link 2>/dev/null | wc -l) B; echo >rows/$$; echo >>table; rm -rf link old";
    const files = { table: "1\n", "old/file": "1\n2\n", "rows/first": "1\n" };
    const tare = config(exact(run), { build: "ln -s old/file link" });
    const { ws, repo } = project(t, () => ({ ...files, "tare.yml": tare }));
    for (const reused of [false, true]) {
      const { json } = await repo.tare(["check", "--json", "--log", ws.path("log"), ...flags]);
      assert.equal(json.results[0].head, 4);
      assert.equal(/already built/.test(fs.readFileSync(ws.path("log"), "utf8")), reused);
    }
  });
}

test("a large file that a benchmark changed is built again", async (t) => {
  const tare = config(exact("wc -c <big | sed 's/$/ B/'; touch big"), {
    build: "truncate -s 5000000 big",
  });
  const { repo, compare } = project(t, () => ({ "tare.yml": tare }));
  repo.write({ notes: "1" });
  await compare();
  const again = await compare();
  assert.equal(again.builds, 2);
  assert.match(again.log, /is not used: a benchmark changed .*\/big/);
});

test("a push reuses its parent's build, whatever the CI system sets anew", async (t) => {
  const { repo, compare } = project(t, () => ({
    "main.c": '#include <stdio.h>\nint main(void) { puts("1 B"); }\n',
    Makefile: "main: main.c\n",
    "tare.yml": config(exact("./main"), { build: "make" }),
  }));
  const job = (id) => ({ GITHUB_SHA: id, CI_JOB_ID: id, BUILD_NUMBER: id, SHLVL: id, SSH_AUTH_SOCK: id, NPM_TOKEN: id });
  const [one, two] = [repo.commit({ notes: "1" }), repo.commit({ notes: "2" })];
  assert.equal((await compare([repo.first, one], job("1"))).builds, 2);
  assert.equal((await compare([one, two], job("2"))).builds, 1);
});

test("ccache's folder alone is enough to compile nothing again", async (t) => {
  const { ws, repo, compare } = project(t, (ws) => ({
    "main.c": '#include <stdio.h>\nint main(void) { puts("1 B"); }\n',
    "tare.yml": config(exact("./main"), { build: `CCACHE_STATSLOG=${ws.path("stats")} cc -c main.c && cc main.o -o main` }),
  }));
  repo.write({ notes: "1" });
  await compare();
  fs.rmSync(ws.path("cache/builds"), { recursive: true });
  await compare();
  const outcomes = fs.readFileSync(ws.path("stats"), "utf8").match(/^(cache_miss|direct_cache_hit)$/gm);
  assert.deepEqual(outcomes, ["cache_miss", ...Array(3).fill("direct_cache_hit")]);
});

test("replacing Tare keeps builds and compiler output, unless the build itself ran it", async (t) => {
  const build = (ws) => `CCACHE_STATSLOG=${ws.path("stats")} cc -c main.c && cc main.o -o main`;
  const { ws, repo } = project(t, (ws) => ({
    "main.c": '#include <stdio.h>\nint main(void) { puts("1 B"); }\n',
    "tare.yml": config(exact("./main"), { build: build(ws) }),
  }));
  const installed = ws.path("installed-tare");
  const reusedAfterUpgrade = async (release) => {
    fs.writeFileSync(installed, Buffer.concat([fs.readFileSync(binary), Buffer.alloc(release)]), { mode: 0o755 });
    const through = ["sh", "-c", `shift; exec ${installed} "$@"`, "sh"];
    const { code, stderr } = await repo.tare(["check", "--log", ws.path("log")], { through });
    assert.equal(code, 0, stderr);
    return /already built/.test(fs.readFileSync(ws.path("log"), "utf8"));
  };
  assert.deepEqual([await reusedAfterUpgrade(1), await reusedAfterUpgrade(2)], [false, true]);
  repo.write({ "tare.yml": config(exact("./main"), { build: `${build(ws)} && ${installed} --version` }) });
  assert.equal(await reusedAfterUpgrade(3), false);
  assert.deepEqual(fs.readFileSync(ws.path("stats"), "utf8").match(/^(cache_miss|direct_cache_hit)$/gm), ["cache_miss", "direct_cache_hit"]);
  assert.equal(await reusedAfterUpgrade(4), false);
});

test("a volatile variable counts once a file of the build mentions it", async (t) => {
  const { repo, compare } = project(t, () => ({
    Makefile: "out:\n\techo $(BUILD_NUMBER)$(if $(filter head,$(TARE_SIDE)),1,0) B >out\n",
    "tare.yml": config(exact("cat out"), { build: "make" }),
  }));
  const [one, two] = [repo.commit({ notes: "1" }), repo.commit({ notes: "2" })];
  assert.deepEqual((await compare([repo.first, one], { BUILD_NUMBER: "1" })).figures, [10, 11]);
  assert.deepEqual((await compare([one, two], { BUILD_NUMBER: "1" })).figures, [10, 11]);
  assert.deepEqual((await compare([one, two], { BUILD_NUMBER: "2" })).figures, [20, 21]);
});

test("a build that asked a server is not reused", async (t) => {
  let answer = 1;
  const server = net.createServer((socket) => socket.end(`${answer} B\n`));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close());
  const build = `bash -c 'cat </dev/tcp/127.0.0.1/${server.address().port} >out'`;
  const { repo, compare } = project(t, () => ({ "tare.yml": config(exact("cat out"), { build }) }));
  repo.write({ notes: "1" });
  await compare();
  answer = 2;
  repo.write({ notes: "2" });
  assert.deepEqual((await compare()).figures, [2, 2]);
});

test("a new header that hides another is seen, though ccache has the object", async (t) => {
  const { repo, compare } = project(t, () => ({
    "main.c": '#include <stdio.h>\n#include <cost.h>\nint main(void) { printf("%d B\\n", COST); }\n',
    "first/other.h": "",
    "second/cost.h": "#define COST 1\n",
    "tare.yml": config(exact("./main"), { build: "sh ./generate; cc -Ifirst -Isecond -c main.c && cc main.o -o main" }),
    generate: "",
  }));
  repo.write({ "first/cost.h": "#define COST 2\n" });
  assert.deepEqual((await compare()).figures, [1, 2]);
  repo.write({ "first/cost.h": null, notes: "1" });
  assert.deepEqual((await compare()).figures, [1, 1]);
  repo.write({ generate: "echo '#define COST 3' >first/cost.h" });
  assert.deepEqual((await compare()).figures, [1, 3]);
});

test("any sequence of edits and outside changes gives the same with a warm cache as with none", async (t) => {
  let state = Number(process.env.SEED ?? 14);
  const below = (count) => (state = (state * 48271) % 2147483647) % count;
  const digit = () => 1 + below(9);
  const source = (own) =>
    `#include <stdio.h>\n#include <outside.h>\nint main(void) { printf("%d", ${own} * 100 + OUTSIDE * 10 + FLAG); }\n`;
  const { ws, repo, compare } = project(t, (ws) => ({
    "main.c": source(1),
    "build.sh": [
      `cc -I${ws.path("early")} -I${ws.path("late")} -DFLAG=\${FLAG:-0} -c main.c && cc main.o -o main`,
      `echo $(./main)$(${ws.path("tool")})$(ls ${ws.path("plugins")} | wc -l)\${CI_JOB_ID:-0} >out`,
    ].join("\n"),
    "tare.yml": config(exact("echo $(cat out)$(cat seen 2>/dev/null | wc -l) B; [ ! -e once ] || echo >>seen; touch once"), {
      build: "sh build.sh",
    }),
  }));
  const env = {};
  const commits = [repo.first, repo.commit({ notes: "" })];
  const setTool = () => {
    ws.file(`tools/${state}`, `#!/bin/sh\necho ${state % 10}\n`);
    fs.rmSync(ws.path("tool"), { force: true });
    fs.symlinkSync(ws.path(`tools/${state}`), ws.path("tool"));
  };
  const changes = [
    () => commits.push(repo.commit({ "main.c": source(digit()), notes: `${state}` })),
    () => commits.push(repo.commit({ notes: `${state}` })),
    () => {
      // Its size and time stay the same.
      fs.utimesSync(ws.file("late/outside.h", `#define OUTSIDE ${digit()}\n`), 1e9, 1e9);
    },
    () => ws.file("early/outside.h", fs.existsSync(ws.path("early/outside.h")) ? null : `#define OUTSIDE ${digit()}\n`),
    setTool,
    () => ws.file(`plugins/${state}`, ""),
    () => (env.FLAG = `${digit()}`),
    () => (env.CI_JOB_ID = `${digit()}`),
  ];
  ws.file("early/other.h", "");
  for (const index of [2, 4, 5]) changes[index]();
  let [reused, pending] = [0, []];
  for (let step = 0; step < 12; step++) {
    if (!pending.length) pending = [...changes];
    pending.splice(below(pending.length), 1)[0]();
    const sides = commits.slice(-2);
    const [warm, cold] = await Promise.all([
      compare(sides, env),
      repo.tare(["compare", "--json", ...sides], {
        env: { ...env, TARE_CACHE: ws.path(`empty-${step}`), TARE_LOCK: ws.path("other.lock") },
      }),
    ]);
    assert.deepEqual(warm.figures, [cold.json.results[0].base, cold.json.results[0].head], `step ${step}`);
    reused += 2 - warm.builds;
  }
  assert.ok(reused >= 3, `only ${reused} builds were reused`);
});

test("Cargo compiles a dependency once, and the project's own crates always", async (t) => {
  const manifest = (name, more = "") => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n${more}`;
  const main = (own) => `fn main() { println!("{} B", ${own} * 10 + dep::COST); }\n`;
  const { ws, repo, compare } = project(t, (ws) => {
    ws.file("registry/dep/Cargo.toml", manifest("dep"));
    ws.file("registry/dep/.cargo-checksum.json", '{"files": {}}');
    ws.file("registry/dep/src/lib.rs", "pub const COST: u32 = 1;\n");
    // It is linked from the registry's folder, and ccache makes the paths into the checkout relative.
    ws.file("registry/dep/build.rs", "fn main() {}\n");
    return {
      ".cargo/config.toml": `[source.crates-io]\nreplace-with = "here"\n[source.here]\ndirectory = "${ws.path("registry")}"\n`,
      "Cargo.toml": manifest("app", '[dependencies]\ndep = "1"\n'),
      "src/main.rs": main(1),
      "tare.yml": config(exact("$CARGO_TARGET_DIR/debug/app"), { build: "cargo build --offline", layouts: "off" }),
    };
  });
  const outcome = async () => {
    const { figures, log } = await compare([], { CARGO_TARGET_DIR: ws.path("shared-target") });
    return [...figures, log.split("Compiling dep").length - 1];
  };
  repo.write({ "src/main.rs": main(2) });
  assert.deepEqual(await outcome(), [11, 21, 1]);
  repo.write({ "src/main.rs": main(3) });
  assert.deepEqual(await outcome(), [11, 31, 0]);
  // Cargo itself would not notice this.
  ws.file("registry/dep/src/lib.rs", "pub const COST: u32 = 2;\n");
  assert.deepEqual(await outcome(), [12, 32, 1]);
});

test("a usage error does not wait for the lock, and a wait names who has it", async (t) => {
  const { ws, repo } = project(t, (ws) => ({
    "tare.yml": config(exact(`touch ${ws.path("started")}; until [ -e ${ws.path("go")} ]; do sleep 0.05; done; echo 1 B`)),
  }));
  const holder = ws.start(["check"], { cwd: repo.dir });
  await until("the first run", () => fs.existsSync(ws.path("started")));
  for (const args of [["compare", "no-such-branch"], ["compare", "--filter", "nothing"]]) {
    assert.equal((await repo.tare(args)).code, 2);
  }
  const waiter = ws.start(["check"], { cwd: repo.dir });
  await until("the wait", () => waiter.output.stderr.includes(`check\` in ${repo.dir}, process ${holder.child.pid}`));
  ws.file("go", "");
  assert.deepEqual([(await holder.done).code, (await waiter.done).code], [0, 0]);
});
