// The shapes that the API sends; its OpenAPI file describes them.

/**
 * @typedef {"failed" | "regression" | "inconclusive" | "removed" | "new" | "improvement"
 *   | "unchanged" | "identical"} Verdict
 * @typedef {"queued" | "running" | "done" | "failed" | "cancelled"} State
 * @typedef {number | null} Figure
 * @typedef {"higher" | "lower" | null} Better
 * @typedef {{compare: Figure, low: Figure, high: Figure}} Interval
 * @typedef {{base: Figure, head: Figure}} Sides
 * @typedef {{commit: string | null, subject: string | null, name?: string | null,
 *   label: string | null, settings?: string | null, build?: string | null,
 *   compiler?: string | null}} Side
 */

/**
 * What a list of runs knows of a result.
 * @typedef {Interval & Partial<Sides> & {name: string, verdict: Verdict, unit: string | null,
 *   better: Better, change: Figure, exact?: boolean, threshold?: Figure}} Outcome
 */

/**
 * @typedef {[base: Figure, head: Figure, cell: number, set: number, headFirst: boolean,
 *   asBuilt: boolean]} Pair
 * @typedef {Outcome & Sides & {gate: boolean, exact: boolean, threshold: Figure, pairs: number,
 *   layouts: number, ruled_out: Figure, could_see: Figure, budget_needed_s: Figure, noise: Figure,
 *   tail: boolean, layout_effect: boolean, seconds: Figure, as_built: Interval | null,
 *   cpu_ms: Sides, peak_bytes: Sides, benchmark: string | null, family: string | null,
 *   params: Record<string, string>, error: string | null, note: string | null,
 *   sliced?: boolean, samples?: Pair[]}} Result
 * @typedef {Interval & Partial<Omit<Outcome, "verdict" | "name">>} Estimate
 * @typedef {Interval & {name: string, results: number}} Group
 */

/**
 * @typedef {{passes: boolean, verdict: Verdict | null, outcome: "pending" | "passed" | "accepted"
 *   | "regression" | "undecided" | "unmeasured" | "cancelled"}} Gate
 * @typedef {{id: number, project: string, state: State, verdict: Verdict | null, base: Side,
 *   head: Side, title: string | null, branch: string | null, origin: string, parent: Figure,
 *   labels: string[], filters: string[], threshold: Figure,
 *   untrusted: boolean, held: boolean, runner: string | null,
 *   request: {number: number, title: string | null, url: string | null} | null,
 *   approved: Decision | null, accepted: Acceptance | null, cancelled: Decision | null,
 *   acceptance_exceeded: Acceptance | null, withdrawn: Decision | null,
 *   expected_end_ms: Figure, gate: Gate, columns: Column[], variant?: string, headline?: string,
 *   created_ms: number, started_ms: Figure, finished_ms: Figure, error: string | null,
 *   progress: {activity: string | null, fraction: Figure, silent: boolean,
 *   lease_ms: number} | null, queue_position: Figure, also_regressed: Outcome | null,
 *   counts: Record<Verdict, number> | null, worst: Outcome | null}} Summary
 * @typedef {Summary & {results: Result[], groups: Group[], notes: string[],
 *   seed: number, command: string | null, confidence: Figure, build_s: Figure, layout_s: Figure,
 *   measure_s: Figure, machine: Machine | null, sandboxed?: boolean, profiles?: Profile[],
 *   restarts: Restart[], bad_input: boolean}} Run
 * @typedef {Run & {variant: string}} VariantRun
 * @typedef {"unmeasured" | "behind" | "tied" | "best"} Rank
 * @typedef {{baseline: string, variants: VariantRun[], gated?: boolean, headline?: string,
 *   ranking: {name: string, ranks: Record<string, Rank>}[]}} VariantTable
 * @typedef {{name: string, commit: string, subject: string | null, verdict: Verdict | null,
 *   worst: Outcome | null}} Column of a run that compares variants; the first is the baseline
 * @typedef {{runner: string | null, cause: "lost" | "stopped" | "base", at_ms: number, log: string | null}} Restart
 * @typedef {{name: string, subject: string | null, author: string | null, diff: string}} Patch
 * @typedef {{sender: string | null, patches: Patch[], both: Patch[], error: string | null,
 *   variants: {name: string, rev: string | null, patches: Patch[], build: string | null,
 *   env: string[], run_env: string[]}[], config: {name: string, text: string} | null}} Uploads
 * @typedef {{queued: number, running: number, failed: number}} Backfill
 * @typedef {{runs: Summary[], next: string | null}} RunPage
 * @typedef {{name: string, branch: string | null, queued: number, running: number,
 *   held: number, private: boolean, commit_url: string | null, error: string | null,
 *   latest: Summary | null}} Project
 * @typedef {{by: string | null, reason: string | null, at_ms: number}} Decision
 * @typedef {Decision & {run: number}} Acceptance
 * @typedef {{id: string, cpu: string | null, cores: Figure, kernel: string | null,
 *   toolchain: string | null}} Machine
 */

/**
 * @typedef {"read" | "submit" | "admin" | "runner"} Role
 * @typedef {{role: Role, project: string}} Need
 * @typedef {{signed_in: false} | {signed_in: true, name: string, role: Role,
 *   project: string | null, csrf: string}} Session
 */

/**
 * Costs are in percent of the base's whole.
 * @typedef {{name: string, base: number, head: number, gain: number, clear: boolean}} Cost
 * @typedef {[frames: string, base: number, head: number]} Stack
 * @typedef {{benchmark: string, result: string, profiler: string | null, event: string | null,
 *   error: string | null, note: string | null, total: Sides, functions: Cost[],
 *   has_stacks: boolean, stacks?: Stack[]}} Profile
 */

/**
 * @typedef {{name: string, state: "busy" | "idle" | "offline", labels: string[], sandbox: boolean,
 *   variants: boolean,   embedded: boolean, project: string | null, machine: Machine | null, noise: Figure,
 *   noise_history: {noise: number}[], runs: number, last_seen_ms: number,
 *   run: Summary | null}} Runner
 * @typedef {{waits_for: string, reason: string}} Waiting
 * @typedef {{queued: number, running: Summary[], queue: (Waiting & {run: Summary})[]}} Queue
 */

/**
 * @typedef {{name: "forge" | "webhook" | "slack", error: string | null, waiting: number,
 *   state: "ok" | "unauthorized" | "unreachable" | "limited" | "failing", dropped: number,
 *   delivered_ms: Figure, retry_ms: Figure}} Channel
 * @typedef {{channels: Channel[], stuck: {channel: string, kind: string, commit: string | null,
 *   request: Figure, attempts: number, error: string | null, retry_ms: Figure}[]}} Outbox
 */

/**
 * @typedef {{name: string, unit: string, better: Better}} Benchmark
 * @typedef {Interval & {commit: string, subject: string | null, date_ms: Figure, value: number,
 *   paired: boolean, imported: boolean, run: Figure, verdict: Verdict | null, index: number,
 *   level: Figure, level_low: Figure, level_high: Figure, chain: Figure}} Point
 * @typedef {{index: number, compare: Figure, kind: "paired" | "detected" | "machine",
 *   alert: Figure}} Change
 * @typedef {Interval & {index: number, run: number, base: string, name: string | null,
 *   verdict: Verdict}} AnchorRun
 * @typedef {Benchmark & {machine: string | null, total: number, points: Point[],
 *   machines: {id: string, cpu: string | null, points: number}[], thinned: boolean,
 *   focus: Figure, changes: Change[], anchors: AnchorRun[],
 *   tags: {index: number, name: string, exact: boolean}[]}} History
 * @typedef {Benchmark & {machine: string | null, chained: boolean, values: number[],
 *   marks: {index: number, compare: Figure}[], latest: Figure, compare: Figure,
 *   open_alerts: number}} Trend
 * @typedef {{benchmarks: Trend[], analysing: boolean,
 *   machines: {id: string, cpu: string | null}[]}} Trends
 */

/**
 * @typedef {{commit: string, subject: string | null}} Commit
 * @typedef {Commit & {run: number, verdict: Verdict, behind: number}} Measured
 * @typedef {{project: string, branch: string | null, open_alerts: number, accepted_alerts: number,
 *   state: "regressed" | "failing" | "healthy" | "unknown", anchor_error: string | null,
 *   measured: Measured | null,
 *   unmeasured: number, oldest_unmeasured: Commit | null, measuring: boolean, analysing: boolean,
 *   watch_error: string | null, anchor: {name: string, behind: number,
 *   measured: Measured | null} | null}} Health
 * @typedef {{from: Commit, to: Commit, commits: Figure}} Range
 * @typedef {Benchmark & Interval & {change: Figure, run: Figure,
 *   fixed: {how: "recovered" | "remeasured" | "rewritten", commit: string | null,
 *   subject: string | null} | null}} Loss
 * @typedef {{state: "running" | "found" | "range" | "none" | "stopped", name: string, runs: number,
 *   most_runs: number, note: string | null, culprits: Range[], steps: (Interval & {run: number,
 *   state: State, base: Commit, head: Commit, commits: Figure, verdict: Verdict | null})[]}} Bisection
 * @typedef {Range & {id: number, project: string, state: "open" | "accepted" | "fixed",
 *   source: "run" | "anchor" | "change", title: string, machine: {id: string, cpu: string | null},
 *   culprit: Commit | null, run: Figure, created_ms: number, fixed_ms: Figure,
 *   accepted: Decision | null, results: Loss[], can_bisect: boolean, commit_list?: Commit[],
 *   bisection: Bisection | null}} Alert
 * @typedef {Cost & {href: string}} Blame the function that gained most, and the way to its profile
 */

/**
 * @typedef {Commit & {behind: Figure, name: string, release: boolean}} Tag
 * @typedef {Range & {compare: Figure, change: Figure, run: Figure, alert: Figure}} Step
 * @typedef {Benchmark & Interval & {machine: string | null, threshold: Figure, change: Figure,
 *   method: "run" | "chain" | "raw" | null, measured: (Commit & {behind: Figure}) | null,
 *   run: Figure, verdict: Verdict | null, steps: Step[], rest: Figure}} Standing
 * @typedef {{tags: Tag[], tag: Tag | null, tip: Commit | null, pending: Figure, last_run: Figure,
 *   benchmarks: Standing[]}} Against
 */

export {};
