// `tare report`, and through it every form of a run and of a table of variants.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";
import { config, verdicts } from "./support/bench.js";
import { atSize, crowd, result, run, table, timed, unbuilt } from "./support/saved.js";
import { Workspace } from "./support/workspace.js";

const lines = (text) => text.trimEnd().split("\n");
/** The last paragraph, unfolded. */
const verdictOf = ({ stdout }) => stdout.trimEnd().split("\n\n").at(-1).replace(/\n +/g, " ");
const squeezed = ({ stdout }) => stdout.replace(/ +/g, " ");

function reporter(t) {
  const ws = new Workspace(t);
  const report = (saved, ...flags) =>
    ws.tare(["report", ws.file("run.json", JSON.stringify(saved)), ...flags]);
  return { ws, report, read: (name) => fs.readFileSync(ws.path(name), "utf8") };
}

const compilers = () =>
  table("gcc", {
    clang: run([result("parse", 104), result("sort", 91), result("hash", 100.2)]),
    icc: run([result("parse", 104.4), result("sort", 99, 2), result("hash", 112)]),
    tcc: unbuilt("the build failed:\n    tcc: not found"),
  });

test("a table of variants marks the best, the tied and what was not measured", async (t) => {
  const { report } = reporter(t);
  const text = await report(compilers());
  assert.equal(text.code, 3);
  assert.match(squeezed(text), /^parse 100.0 ns .*104.0% \S+ = .*104.4% \S+ = failed$/m);
  assert.match(squeezed(text), /^sort 100.0 ns = .*91.0% \S+ ! .*99.0% \S+ =\? failed$/m);
  assert.match(squeezed(text), /^hash 100.0 ns .*100.2% \S+ [\d.]+ ns 112.0% \S+ \* failed$/m);
  assert.match(text.stdout, /^tcc: the build failed:\n +tcc: not found$/m);
  assert.equal(
    verdictOf(text),
    "Could not measure tcc. Regression in clang. icc is best in 1 of 3 results; in 2 the leaders cannot be told apart.",
  );
  assert.match(squeezed(await report(compilers(), "--memory")), /^hash 100.0 ns 11.4 MiB /m);

  const { json } = await report(compilers(), "--json");
  assert.deepEqual(json.ranking[2], {
    name: "hash",
    ranks: { gcc: "behind", clang: "behind", icc: "best", tcc: "unmeasured" },
  });
  const csv = lines((await report(compilers(), "--csv")).stdout);
  assert.match(csv[0], /,error,note,variant,baseline,rank$/);
  assert.match(csv.join("\n"), /^hash,.*,icc,gcc,best\n,.*,failed,[^]*,tcc,gcc,unmeasured$/m);
  const junit = (await report(compilers(), "--junit")).stdout;
  assert.match(junit, /name="tare.clang" tests="3" failures="1" errors="0"/);
  assert.match(junit, /name="tare.tcc" tests="1" failures="0" errors="1"/);
  const markdown = (await report(compilers(), "--markdown")).stdout;
  assert.match(markdown, /^### Could not measure tcc[^]*\| benchmark \| gcc \| clang \| icc \| tcc \|/);
});

test("timed commands are compared with no word of a gate", async (t) => {
  const { report } = reporter(t);
  const said = async (commands, ...compares) => {
    const results = compares.map((compare) => [result("time", compare)]);
    const outcome = await report(timed(commands, results), "--strict");
    assert.equal(outcome.code, 0);
    assert.doesNotMatch(outcome.stdout, /regression|threshold|Compiler/i);
    return verdictOf(outcome);
  };
  assert.equal(await said(["a", "b"], 97), "b is 3.1% slower than a (2.6 to 3.6%).");
  assert.equal(
    await said(["a", "b"], 99.8),
    "a and b cannot be told apart: b is between 0.3% faster and 0.7% slower.",
  );
  assert.match(
    await said(["a", "b", `grep ${"x".repeat(90)}`], 120, 400),
    /^\[3\] is best: it is 75.0% faster than \[1\] .*, a factor of 4.0.$/,
  );
  assert.match(await said(["a", "b", "c"], 90, 80), /^a is best. b is 11.1% slower than a /);
  assert.match(await said(["a", "b", "c"], 110, 110.4), /^b and c cannot be told apart. c is 9.4% faster/);
  const failed = { name: "time", verdict: "failed", error: "on the old code (base): it exited" };
  const broken = await report(timed(["a", "b"], [[failed]]));
  assert.deepEqual([broken.code, verdictOf(broken)], [3, "Could not measure b."]);
  assert.match(broken.stdout, /^b: on a: it exited$/m);
});

test("twelve variants keep every cell, and a shared note is printed once", async (t) => {
  const { stdout } = await reporter(t).report(crowd());
  assert.equal(stdout.match(/\d% \+-\d/g).length, 11 * 40 - 8);
  assert.equal(stdout.match(/ missing\b/g).length, 8);
  assert.equal(stdout.match(/ failed$/gm).length, 40);
  assert.equal(stdout.match(/Turbo is on/g).length, 1);
});

test("any table fits a terminal, and a mail in ASCII", async (t) => {
  const { report } = reporter(t);
  let state = 17;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  const word = (most) => Array.from({ length: 1 + below(most) }, () => "abcé/ -"[below(7)]).join("");
  const name = (i, most) => `${i}${word(most)}z`;
  for (let round = 0; round < 12; round++) {
    const names = Array.from({ length: 1 + below(5) }, (_, i) => name(i, 5 + 12 * round));
    const more = { base: 10 ** below(10), unit: ["ns", "ns/op", "instructions"][below(3)] };
    const one = () =>
      run(
        names.map((each) => result(each, 20 + below(300), 0.05 + below(19), more)),
        { notes: [word(300)], command: "tare compare" },
      );
    const runs = Array.from({ length: 1 + below(8) }, (_, i) => [name(i, 5 * round + 1), one()]);
    for (const saved of [one(), table("base", Object.fromEntries(runs))]) {
      const extra = round % 2 ? ["--memory", "--verbose"] : [];
      const [wide, plain] = [await report(saved, ...extra), await report(saved, "--plain", ...extra)];
      for (const line of lines(wide.stdout)) assert.match(line, /^(.{0,99}\S)?$/u);
      for (const line of lines(plain.stdout)) assert.match(line, /^([ -~]{0,71}[!-~])?$/);
      for (const text of [wide.stdout, plain.stdout])
        assert.ok(text.split("%").length > names.length, text);
    }
  }
});

test("a mail folds the repeat line so that a shell reads the same words", async (t) => {
  const words = ["time", `sh -c ${"a  b ".repeat(30)}`, "x".repeat(150), "it's", "--seed", "7"];
  const command = words.map((each) => (/[ ']/.test(each) ? `'${each.replace("'", "'\\''")}'` : each));
  const saved = run([result("a", 100)], { command: `tare ${command.join(" ")}` });
  const { stdout } = await reporter(t).report(saved, "--plain");
  const repeat = stdout.match(/^Repeat: +tare ([^]*?)\n\n/m)[1];
  assert.ok(lines(stdout).every((line) => line.length <= 72));
  assert.deepEqual(lines(execFileSync("sh", ["-c", `printf '%s\\n' ${repeat}`]).toString()), words);
});

test("the method and unchanged by-products wait for --verbose", async (t) => {
  const { report } = reporter(t);
  const aside = (name, compare) => result(name, compare, 0.5, { gate: false });
  const saved = run([result("a", 99), aside("a/same", 100), aside("a/grew", 90), aside("b", 100)]);
  const [brief, verbose] = [await report(saved), await report(saved, "--verbose")];
  assert.doesNotMatch(brief.stdout, /a\/same|pairs of/);
  assert.match(brief.stdout, /^a\/grew [^]*^b [^]*^1 unchanged by-product is left out/m);
  assert.match(verbose.stdout, /^a\/same [^]*40 pairs of/m);
  assert.match(verdictOf(brief), /: 1 regression \(1 not gated\), 1 within threshold, 2 unchanged$/);
  assert.match((await report(saved, "--markdown")).stdout, /a\/grew[^]*<details>[^]*a\/same/);
});

test("every form that is sent says where and when it was measured", async (t) => {
  const { report, read } = reporter(t);
  const variants = compilers();
  variants.variants[0].head.compiler = "clang 14";
  for (const saved of [run([result("a", 90)]), variants]) {
    const files = ["--report", "r.md", "--report", "r.html", "--chart", "r.svg"];
    const { stdout } = await report(saved, "--plain", ...files);
    const compiler = saved.variants ? "cc 12.2; for clang: clang 14" : "cc 12.2";
    for (const text of [stdout, read("r.md"), read("r.html"), read("r.svg")])
      for (const fact of ["Some CPU, 2 cores", compiler, "make bench", "2026-01-31 12:00 UTC"])
        assert.ok(text.replace(/<\/text>\n<text.*?>/g, " ").includes(fact), `${fact} in ${text}`);
  }
});

test("a chart has a line a variant over the parameter, and a cross for a gap", async (t) => {
  const { ws, report, read } = reporter(t);
  const curve = (compares) => run(Object.entries(compares).map(([size, compare]) => atSize("f/{size}", size, compare)));
  const saved = table("old", {
    "<new>": curve({ "1MB": 110, "4kB": 90, "64kB": 100 }),
    other: curve({ "1MB": 95, "4kB": 105 }),
  });
  await report(saved, "--chart", "c.svg", "--chart", "c.png");
  const svg = read("c.svg");
  assert.match(svg, />&lt;new&gt;<[^]*>4kB<[^]*>64kB<[^]*>1MB<[^]*>size</);
  const tick = (label) => svg.match(new RegExp(`y="([\\d.]+)"[^>]*>${label}<`))[1] - 4;
  const marks = [...svg.matchAll(/class="mark" d="M[\d.]+ ([\d.]+)/g)].slice(2);
  const expected = ["90%", "100%", "110%", "105%", "95%"].map(tick);
  assert.equal(marks.length, expected.length);
  marks.forEach(([, y], i) => assert.ok(Math.abs(y - expected[i]) < 0.11, `${y} ${expected[i]}`));
  assert.equal(svg.match(/class="gap"/g).length, 1);
  const png = fs.readFileSync(ws.path("c.png"));
  assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16)], ["PNG", 1800]);

  await report(compilers(), "--chart", "c.svg");
  assert.match(read("c.svg"), />sort<[^]*>91.0% +\(90.5-91.5\)<[^]*>failed</);
  const bare = await ws.tare(["report", "run.json", "--chart", "c.png"], { env: { PATH: ws.dir } });
  assert.equal(bare.code, 2);
  assert.match(bare.stderr, /a PNG needs rsvg-convert/);
});

test("a saved run is judged again from its samples", async (t) => {
  const ws = new Workspace(t);
  const noisy = { name: "a", run: "echo $(($(cat level) + $$ % 7)) ms", format: "lines" };
  const repo = ws.repo({ level: "10000", "tare.yml": config([noisy]) });
  repo.write({ level: "10300" });
  const saving = ["compare", "--pairs", "12", "--json", "--report", ws.path("run.json")];
  const measured = await repo.tare(saving);
  assert.equal(measured.code, 1);
  const same = await ws.tare(["report", "run.json", "--json"]);
  assert.deepEqual([same.code, same.json], [1, measured.json]);

  const lenient = await ws.tare(["report", "run.json", "--threshold", "5%", "--json"]);
  assert.deepEqual([lenient.code, verdicts(lenient.json)], [0, { a: "unchanged" }]);
  assert.equal(lenient.json.results[0].threshold, 5);
  assert.match(lenient.json.notes.at(-1), /Judged again at a threshold of 5%/);

  const undecided = JSON.parse(fs.readFileSync(ws.path("run.json"), "utf8"));
  undecided.notes = ["To decide a, run again with --budget 30s.", "The machine was busy."];
  const file = ws.file("undecided.json", JSON.stringify(undecided));
  const decided = await ws.tare(["report", file, "--threshold", "5%", "--json"]);
  assert.deepEqual(decided.json.notes.slice(0, -1), ["The machine was busy."]);

  const bare = await ws.tare(["report", ws.file("bare.json", measured.stdout), "--threshold", "5%"]);
  assert.deepEqual([bare.code, bare.stdout], [2, ""]);
  assert.match(bare.stderr, /bare.json lacks the samples/);
});

test("a file is read as people save it, and a wrong one is refused", async (t) => {
  const { ws, report, read } = reporter(t);
  const saved = run([result("a", 90)]);
  const [text, clean] = [JSON.stringify(saved, null, 2), await report(saved)];
  const of = (contents, ...flags) => ws.tare(["report", ws.file("in.json", contents), ...flags]);
  for (const contents of [
    `\ufeff${text.replaceAll("\n", "\r\n")}`,
    Buffer.from(`\ufeff${text}`, "utf16le"),
    `building\n\n${text}\ntare: done\n`,
  ])
    assert.deepEqual(await of(contents), clean);
  assert.equal((await report({ ...saved, verdict: "unchanged" })).code, 1);

  for (const [contents, flags, message] of [
    ["", [], /in.json is not a saved run/],
    ['{"results": []}', [], /in.json is not a saved run: a run needs/],
    [`\n${text.slice(0, 40)}`, [], /in.json:4: not valid JSON/],
    [`${text}\n${text}`, [], /holds several runs/],
    [JSON.stringify(table("a", { a: saved })), [], /two columns are named "a"/],
    [text.replace('"compare": 90', '"compare": "90"'), [], /"compare" of "a" must be a number/],
    [text.replace('"lower"', '"Lower"'), [], /"better" of "a" must be/],
    [text, ["--chart", "c.pdf"], /must end in .svg or .png/],
    [text, ["--plain", "--csv"], /choose one of/],
    [text, ["--report", "./in.json"], /is the file that is read/],
  ]) {
    const { code, stderr } = await of(contents, ...flags);
    assert.equal(code, 2, stderr);
    assert.match(stderr, message);
    assert.equal(read("in.json"), contents);
  }
});
