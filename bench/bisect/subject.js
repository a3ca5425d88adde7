// A small allocator's history: every commit moves its hot code, and one makes it do 3% more work.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { newRepository } from "../verdicts/cases.js";

export const COMMITS = 64;
const OPERATIONS = 200000;
const WORK_PERCENT = 3;

const config = `build: cc -O2 pool.c main.c -o churn
benchmarks: [{name: churn, run: ./churn, format: lines}]
`;

const pool = `#include <stddef.h>
static char arena[1 << 20], *top = arena;
static void *lists[8];
void *pool_take(unsigned class) {
    void *chunk = lists[class];
    if (!chunk)
        return (top += 16 * (class + 1)) - 16 * (class + 1);
    lists[class] = *(void **)chunk;
    return chunk;
}
void pool_give(void *chunk, unsigned class) {
    *(void **)chunk = lists[class];
    lists[class] = chunk;
}
`;

/** @param {number} operations */
const main = (operations) => `#include <stdio.h>
#include <time.h>
void *pool_take(unsigned class);
void pool_give(void *chunk, unsigned class);
static struct { void *chunk; unsigned class; } live[256];
__attribute__((noinline)) static void churn(long operations) {
    static unsigned state = 1;
    for (long i = 0; i < operations; i++) {
        state = state * 1664525 + 1013904223;
        unsigned slot = state >> 24, class = state >> 16 & 7;
        if (live[slot].chunk)
            pool_give(live[slot].chunk, live[slot].class);
        live[slot].chunk = pool_take(live[slot].class = class);
    }
}
int main(void) {
    struct timespec start, end;
    churn(10000);
    clock_gettime(CLOCK_MONOTONIC, &start);
    churn(${operations});
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%ld ns\\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
}
`;

/** Makes the repository of one try. `commits[0]` is the good one. @param {number} seed */
export function makeHistory(seed) {
  let draws = 0;
  const below = (/** @type {number} */ bound) =>
    createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32LE() % bound;
  const filler = (/** @type {string} */ name) =>
    `void ${name}(void) { __asm__ volatile(".skip ${1 + below(256)}"); }\n`;
  const { dir, commit } = newRepository("bisected");
  const guilty = 1 + below(COMMITS);
  fs.writeFileSync(path.join(dir, "tare.yml"), config);
  const commits = Array.from({ length: COMMITS + 1 }, (_, index) => {
    const operations = OPERATIONS + (index < guilty ? 0 : (OPERATIONS / 100) * WORK_PERCENT);
    fs.writeFileSync(path.join(dir, "pool.c"), filler(`pool_${index}`) + pool);
    fs.writeFileSync(path.join(dir, "main.c"), filler(`main_${index}`) + main(operations));
    return commit();
  });
  return { dir, commits, guilty };
}
