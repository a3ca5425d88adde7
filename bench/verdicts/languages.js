// One benchmark in C, Rust and Go: ten free lists, each with small functions of its own, so that a
// process of about 15 ms gives ten results that each have their own luck with the layout.

const LISTS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
const ROUNDS = 250_000;

/**
 * What differs between two commits.
 * @typedef {object} Variant
 * @property {number[]} fillers for each list, the size of a function that never runs
 * @property {number} work percent more rounds
 */

/** @param {(list: number) => string} text */
const each = (text) => LISTS.map(text).join("\n");
/** @param {Variant} variant */
const rounds = ({ work }) => ROUNDS + (ROUNDS / 100) * work;
/** Statements that no compiler can merge. @param {number} count @param {(n: number) => string} text */
const repeat = (count, text) => Array.from({ length: count }, (_, n) => text(n)).join(" ");

/** @param {Variant} variant */
export function inC(variant) {
  const lists = each(
    (k) => `
    APART void filler${k}(void) { ${repeat(variant.fillers[k], (n) => `sink = ${n + k};`)} }
    APART unsigned take${k}(struct list *l) { unsigned s = l->head; l->head = l->next[s & 255]; l->used += ${k + 1}; return s; }
    APART void give${k}(struct list *l, unsigned s) { l->next[s & 255] = l->head; l->head = s; l->used -= ${k + 1}; }
    APART void run${k}(struct list *l, unsigned rounds) {
      for (unsigned i = 0; i < rounds; i++) {
        unsigned a = take${k}(l);
        if ((i & ${k}) == 0) give${k}(l, take${k}(l));
        give${k}(l, a);
      }
    }`,
  );
  const header = `
    struct list { unsigned head, used, next[256]; };
    ${each((k) => `void filler${k}(void), run${k}(struct list *, unsigned);`)}`;
  const main = `
    #include <stdio.h>
    #include <time.h>
    #include "lists.h"
    static long now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000000 + t.tv_nsec; }
    volatile unsigned rounds = ${rounds(variant)};
    int main(int argc, char **argv) {
      static struct list l;
      long start;
      for (unsigned i = 0; i < 256; i++) l.next[i] = i + 1;
      if (argc > 1) { ${each((k) => `filler${k}();`)} }
      ${each((k) => `start = now(); run${k}(&l, rounds); printf("list${k} %ld ns\\n", now() - start);`)}
      return l.used;
    }`;
  const top = '#include "lists.h"\n#define APART __attribute__((noinline))\nvolatile int sink;';
  return { "lists.h": header, "lists.c": top + lists, "main.c": main };
}

/**
 * rustc orders functions by their mangled names, so these are such that a filler lies between two lists.
 * @param {Variant} variant @param {string} profile more of Cargo.toml
 */
export function inRust(variant, profile) {
  const lists = each(
    (k) => `
    #[inline(never)] fn l${k}_fill() { ${repeat(variant.fillers[k], (n) => `black_box(${n + 100 * k}u32);`)} }
    #[inline(never)] fn l${k}_take(l: &mut List) -> u32 { let s = l.head; l.head = l.next[s as usize & 255]; l.used += ${k + 1}; s }
    #[inline(never)] fn l${k}_give(l: &mut List, s: u32) { l.next[s as usize & 255] = l.head; l.head = s; l.used -= ${k + 1}; }
    #[inline(never)] fn l${k}_work(l: &mut List, rounds: u32) {
      for i in 0..rounds {
        let a = l${k}_take(l);
        if i & ${k} == 0 { let b = l${k}_take(l); l${k}_give(l, b); }
        l${k}_give(l, a);
      }
    }`,
  );
  const main = `
    use std::{hint::black_box, time::Instant};
    struct List { head: u32, used: u32, next: [u32; 256] }
    ${lists}
    fn main() {
      let mut l = List { head: 0, used: 0, next: std::array::from_fn(|i| i as u32 + 1) };
      if std::env::args().len() > 1 { ${each((k) => `l${k}_fill();`)} }
      ${each(
        (k) => `let start = Instant::now(); l${k}_work(black_box(&mut l), black_box(${rounds(variant)}));
          println!("list${k} {} ns", start.elapsed().as_nanos());`,
      )}
    }`;
  const manifest = `[package]\nname = "lists"\nversion = "0.1.0"\nedition = "2021"\n${profile}`;
  return { "Cargo.toml": manifest, "src/main.rs": main };
}

/** @param {Variant} variant */
export function inGo(variant) {
  const apart = "\n//go:noinline\nfunc";
  const lists = each(
    (k) => `
    ${apart} filler${k}() { ${repeat(variant.fillers[k], (n) => `sink[${n}] = ${n + k + 1};`)} }
    ${apart} take${k}(l *list) uint32 { s := l.head; l.head = l.next[s&255]; l.used += ${k + 1}; return s }
    ${apart} give${k}(l *list, s uint32) { l.next[s&255] = l.head; l.head = s; l.used -= ${k + 1} }
    ${apart} run${k}(l *list, rounds uint32) {
      for i := uint32(0); i < rounds; i++ {
        a := take${k}(l)
        if i&${k} == 0 { give${k}(l, take${k}(l)) }
        give${k}(l, a)
      }
    }`,
  );
  const main = `package main
    import ("fmt"; "os"; "time")
    type list struct { head, used uint32; next [256]uint32 }
    var sink [64]int
    ${lists}
    func main() {
      var l list
      var start time.Time
      for i := range l.next { l.next[i] = uint32(i) + 1 }
      if len(os.Args) > 1 { ${each((k) => `filler${k}()`)} }
      ${each(
        (k) => `start = time.Now(); run${k}(&l, ${rounds(variant)})
          fmt.Printf("list${k} %d ns\\n", time.Since(start).Nanoseconds())`,
      )}
    }`;
  return { "go.mod": "module example.invalid/lists\n\ngo 1.19\n", "main.go": main };
}

/** @param {number} seed @param {number} work @returns {Variant} */
export function variantOf(seed, work) {
  let state = (seed * 7919 + 1) % 2147483647;
  return { work, fillers: LISTS.map(() => 1 + ((state = (state * 48271) % 2147483647) % 32)) };
}
