// Projects of a middling size, each with dependencies and one line that can be edited.

/** @typedef {{files: Record<string, string>, build: string, run: string, edit: (n: number) => Record<string, string>}} Project */

const range = (/** @type {number} */ count) => Array.from({ length: count }, (_, index) => index);
const lines = (/** @type {number} */ count, /** @type {(index: number) => string} */ line) =>
  range(count).map(line).join("\n") + "\n";

/** Twelve files of forty functions each, under make. @returns {Project} */
function c() {
  const FILES = 12;
  const unit = (/** @type {number} */ file, /** @type {number} */ seed) =>
    '#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include "app.h"\n' +
    lines(40, (i) => `unsigned f${file}_${i}(unsigned x) { char t[32]; for (unsigned k = 0; k < x % ${i + 3}; k++) { snprintf(t, sizeof t, "%u", x); switch (x & 3) { case 0: x += strlen(t); break; case 1: x ^= atoi(t) * ${i}; break; default: x = x * ${2 * i + 1} + k; } } return x; }`) +
    `unsigned part${file}(unsigned x) { return f${file}_7(x) + ${seed}; }\n`;
  const files = Object.fromEntries(range(FILES).map((file) => [`part${file}.c`, unit(file, 0)]));
  return {
    files: {
      ...files,
      "app.h": lines(FILES, (file) => `unsigned part${file}(unsigned);`),
      "main.c": `#include <stdio.h>\n#include "app.h"\nint main(void) { unsigned x = 1;\n${lines(FILES, (file) => `x = part${file}(x);`)} printf("%u\\n", x); }\n`,
      Makefile: "CFLAGS = -O2\nOBJECTS = $(patsubst %.c,%.o,$(wildcard *.c))\napp: $(OBJECTS)\n\t$(CC) $^ -o $@\n$(OBJECTS): app.h\n",
      ".gitignore": "*.o\napp\n",
    },
    build: "make -j$(nproc)",
    run: "./app",
    edit: (n) => ({ "part0.c": unit(0, n) }),
  };
}

/** The same under CMake, whose configure step a fresh checkout must repeat. @returns {Project} */
function cmake() {
  const project = c();
  delete project.files.Makefile;
  const lists = "cmake_minimum_required(VERSION 3.10)\nproject(app C)\nfile(GLOB SOURCES *.c)\nadd_executable(app ${SOURCES})\n";
  return {
    ...project,
    files: { ...project.files, "CMakeLists.txt": lists, ".gitignore": "/out\n" },
    build: "cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out -j$(nproc)",
    run: "out/app",
  };
}

/** One crate on Debian's regex and serde_json. @returns {Project} */
function rust() {
  const main = (/** @type {number} */ seed) =>
    lines(40, (i) => `fn f${i}(text: &str) -> usize { let mut found: std::collections::BTreeMap<[u8; ${i + 1}], usize> = Default::default(); for (at, byte) in text.bytes().enumerate() { found.insert([byte; ${i + 1}], at); } found.len() }`) +
    `fn main() { let value: serde_json::Value = serde_json::from_str("[1, 22, ${seed}]").unwrap(); let text = value.to_string();\n` +
    `println!("{}", regex::Regex::new("[0-9]+").unwrap().find_iter(&text).count()${range(40).map((i) => ` + f${i}(&text)`).join("")}); }\n`;
  return {
    files: {
      ".cargo/config.toml": '[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "/usr/share/cargo/registry"\n',
      "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nregex = "1"\nserde_json = "1"\n',
      "src/main.rs": main(0),
      ".gitignore": "target\nCargo.lock\n",
    },
    build: "cargo build --release --offline",
    run: "target/release/app",
    edit: (n) => ({ "src/main.rs": main(n) }),
  };
}

/** Twenty packages of its own and ten vendored ones. @returns {Project} */
function go() {
  const unit = (/** @type {string} */ name, /** @type {number} */ seed) =>
    `package ${name}\nimport "strconv"\n` +
    lines(100, (i) => `func F${i}(x int) int { for k := 0; k < x%${i + 3}; k++ { x += len(strconv.Itoa(x*${i} + k)) }; return x }`) +
    `func Run(x int) int { return F7(x) + ${seed} }\n`;
  const paths = [...range(20).map((i) => `app/p${i}`), ...range(10).map((i) => `example.com/dep/d${i}`)];
  const nameOf = (/** @type {string} */ path) => path.slice(path.lastIndexOf("/") + 1);
  const dirOf = (/** @type {string} */ path) => (path.startsWith("app/") ? nameOf(path) : `vendor/${path}`);
  return {
    files: {
      ...Object.fromEntries(paths.map((path) => [`${dirOf(path)}/code.go`, unit(nameOf(path), 0)])),
      "go.mod": "module app\ngo 1.19\nrequire example.com/dep v1.0.0\n",
      "vendor/modules.txt": `# example.com/dep v1.0.0\n## explicit; go 1.19\n${paths.slice(20).join("\n")}\n`,
      "main.go": `package main\nimport (\n"fmt"\n${lines(30, (i) => `"${paths[i]}"`)})\nfunc main() { x := 1\n${lines(30, (i) => `x = ${nameOf(paths[i])}.Run(x)`)}fmt.Println(x) }\n`,
      ".gitignore": "/app\n",
    },
    build: "go build -o app .",
    run: "./app",
    edit: (n) => ({ "p0/code.go": unit("p0", n) }),
  };
}

/** @type {Record<string, () => Project>} */
export const PROJECTS = { c, cmake, rust, go };
