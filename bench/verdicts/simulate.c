/* Thousands of runs that no machine has the time for: on seeded models of a machine, and on
 * recorded samples. Prints a JSON line for each source and truth. Usage: simulate RUNS
 * [RECORDING.json]   (a recording is `tare calibrate --json --samples`)
 * `simulate RUNS --groups [SUITE]` does so for suites whose geometric mean is gated. */
#include "tests/unit/support/simulate.h"
#include "common/base/file.h"
#include "common/model/run_json.h"
#include "tests/unit/support/simulate_group.h"

enum { RESULTS = 10, BUDGET_PAIRS = 600, SLOW_PAIRS = 6, SET_SIZE = 4, POWER_RUNS_DIVISOR = 20 };

#define SUITE_LOSS 0.015
#define SUITE_RUNS_DIVISOR 5

static const struct truth truths[] = {{.loss = 0.01}, {.loss = 0.015},
                                      {.loss = 0.02}, {.loss = 0.03},
                                      {.loss = 0.1},  {.tail_share = 0.1, .tail_loss = 0.5}};

/* The rounds in the order in which they were taken, from a random one on, each with its sides
 * swapped or not by a coin. The two sides were one program, so that changes nothing but the noise's
 * sign. */
static void replay(const void *recording, size_t index, struct truth truth, struct random *random,
                   struct pair *pairs, size_t count)
{
    const struct run *run = recording;
    const struct result *result = &run->results[index % run->result_count];
    size_t rounds = result->sample_count / SET_SIZE, first = random_below(random, rounds);
    /* Whole sets are swapped, since a set that was gone through twice had the same layouts twice.
     */
    uint64_t coins = random_next(random);
    for (size_t i = 0; i < count; i++) {
        const struct pair *pair = &result->samples[(first * SET_SIZE + i) % (rounds * SET_SIZE)];
        bool swapped = random_derive(coins, pair->set) & 1;
        double base = swapped ? pair->head : pair->base, head = swapped ? pair->base : pair->head;
        bool slowed = random_unit(random) < truth.tail_share;
        pairs[i] = (struct pair){.base = base,
                                 .head = head * (1 + truth.loss) * (1 + slowed * truth.tail_loss),
                                 .cell = pair->cell,
                                 .set = pair->set,
                                 .head_first = pair->head_first != swapped};
    }
}

/* Keeps the pairs that count, as times. */
static void prepare(struct result *result)
{
    size_t kept = 0;
    for (size_t i = 0; i < result->sample_count; i++) {
        struct pair pair = result->samples[i];
        if (result->better == BETTER_HIGHER) {
            pair.base = 1 / pair.base;
            pair.head = 1 / pair.head;
        }
        if (!pair.as_built)
            result->samples[kept++] = pair;
    }
    result->sample_count = kept;
}

static void report(const char *name, pair_source *source, const void *context, struct truth truth,
                   int runs, size_t budget_pairs)
{
    struct tally tally = simulate_runs(source, context, truth, runs, RESULTS, budget_pairs, 1);
    printf("{\"source\": \"%s\", \"budget_pairs\": %zu, \"loss\": %g, \"tail\": %s, \"runs\": %d, "
           "\"failed_runs\": %d, \"uncovered_runs\": %d, \"results\": %d, \"flagged\": %d, "
           "\"inconclusive\": %d, \"pairs\": %zu}\n",
           name, budget_pairs, 100 * truth.loss, truth.tail_share > 0 ? "true" : "false",
           tally.runs, tally.failed_runs, tally.uncovered_runs, tally.results, tally.flagged,
           tally.inconclusive, tally.pairs);
}

static void report_all(const char *name, pair_source *source, const void *context, int runs)
{
    report(name, source, context, (struct truth){0}, runs, BUDGET_PAIRS);
    report(name, source, context, (struct truth){0}, runs, SLOW_PAIRS);
    for (size_t i = 0; i < COUNT_OF(truths); i++)
        report(name, source, context, truths[i], runs / POWER_RUNS_DIVISOR + 1, BUDGET_PAIRS);
}

static void report_suite(const struct suite *suite, double loss, bool grouped, int runs)
{
    struct suite_tally tally = simulate_suite(suite, loss, grouped, runs, BUDGET_PAIRS, 1);
    printf("{\"suite\": \"%s\", \"loss\": %g, \"grouped\": %s, \"runs\": %d, \"failed_runs\": %d, "
           "\"group_flagged\": %d, \"group_inconclusive\": %d, \"group_uncovered\": %d, "
           "\"pairs\": %zu}\n",
           suite->name, 100 * loss, grouped ? "true" : "false", runs, tally.failed,
           tally.group_flagged, tally.group_inconclusive, tally.group_uncovered,
           tally.pairs / (size_t)runs);
    fflush(stdout);
}

/* `only` is a suite's name, or NULL. */
static void report_suites(int runs, const char *only)
{
    for (const struct suite *suite = suites; suite < suites + suite_count; suite++) {
        if (only && strcmp(only, suite->name) != 0)
            continue;
        report_suite(suite, 0, false, runs);
        report_suite(suite, 0, true, runs);
        report_suite(suite, SUITE_LOSS, true, (runs + SUITE_RUNS_DIVISOR - 1) / SUITE_RUNS_DIVISOR);
    }
}

static int load(const char *path, struct run *run, struct error *err)
{
    struct buf text = {0};
    json_t *json = file_read(path, &text, err) ? NULL : json_parse(path, text.data, text.size, err);
    int status = json ? run_from_json(run, json, err) : -1;
    json_decref(json);
    buf_release(&text);
    for (size_t i = 0; i < run->result_count && !status; i++) {
        prepare(&run->results[i]);
        if (run->results[i].sample_count < SET_SIZE)
            status = error_set(err, ERROR_INPUT, "%s has no samples; record with --samples", path);
    }
    return !status && !run->result_count ? error_set(err, ERROR_INPUT, "%s has no results", path)
                                         : status;
}

int main(int argc, char **argv)
{
    struct error err;
    struct run run = {0};
    int runs = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    int status = runs > 0 ? 0
                          : error_set(&err, ERROR_INPUT,
                                      "Usage: simulate RUNS [RECORDING.json | --groups [SUITE]]");
    if (!status && argc > 2 && strcmp(argv[2], "--groups") == 0)
        report_suites(runs, argv[3]);
    else if (!status && argc > 2 && (status = load(argv[2], &run, &err)) == 0)
        report_all("recorded", replay, &run, runs);
    for (size_t i = 0; !status && argc == 2 && i < model_count; i++)
        report_all(models[i].name, simulate_model, &models[i], runs);
    if (status)
        fprintf(stderr, "%s\n", err.message);
    run_release(&run);
    return status ? 2 : 0;
}
