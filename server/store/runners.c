#include "server/store/runners.h"

#include <math.h>

#include "common/base/clock.h"
#include "server/store/sql.h"
#include "verdict/stats/estimate.h"

#define HOUR_MS ((int64_t)3600 * 1000)
#define REMEMBERED_MS (HOUR_MS * 24 * 30)
/* Two runners of one name that differ would otherwise rewrite their row at every call. */
#define LEAST_AGE_MS 3000

#define OFFER(offer)                                                                               \
    TEXT((offer)->name), INTEGER((offer)->project_id), INTEGER((offer)->embedded),                 \
        TEXT((offer)->labels), INTEGER((offer)->sandbox), TEXT((offer)->version),                  \
        INTEGER((offer)->variants)

int64_t runner_find(struct store *store, const struct runner_offer *offer, bool *outdated)
{
    int64_t id = 0;
    *outdated = true;
    struct rows rows = sql_query(store,
                                 "SELECT id, seen_ms,"
                                 " (labels, sandbox, version, variants) IS (?4, ?5, ?6, ?7)"
                                 " FROM runners WHERE (name, project_id, embedded) = (?1, ?2, ?3)",
                                 VALUES(OFFER(offer)));
    while (rows_next(&rows)) {
        id = rows_integer(&rows);
        int64_t age_ms = llabs(clock_unix_ms() - rows_integer(&rows));
        *outdated = age_ms > (rows_integer(&rows) ? HOUR_MS : LEAST_AGE_MS);
    }
    return id;
}

int64_t runner_write(struct store *store, const struct runner_offer *offer)
{
    int64_t now_ms = clock_unix_ms();
    int64_t id = sql_integer(store,
                             "UPDATE runners SET labels = ?4, sandbox = ?5, version = ?6,"
                             " variants = ?7, seen_ms = ?8"
                             " WHERE (name, project_id, embedded) = (?1, ?2, ?3)"
                             " RETURNING id",
                             VALUES(OFFER(offer), INTEGER(now_ms)));
    if (id)
        return id;
    sql_run(store, "DELETE FROM runners WHERE seen_ms < ?",
            VALUES(INTEGER(now_ms - REMEMBERED_MS)));
    return sql_integer(store,
                       "INSERT INTO runners (name, project_id, embedded, labels, sandbox, version,"
                       " variants, seen_ms) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                       VALUES(OFFER(offer), INTEGER(now_ms)));
}

static double median(double *values, size_t count)
{
    return count ? median_of(values, count) : NAN;
}

static double noise_of_runs(const struct run *runs, size_t run_count)
{
    double *values = NULL;
    size_t count = 0;
    for (const struct run *run = runs; run < runs + run_count; run++)
        for (size_t i = 0; i < run->result_count; i++)
            if (!run->results[i].exact && run->results[i].noise > 0)
                *MEM_PUSH(values, count) = run->results[i].noise;
    double noise = median(values, count);
    free(values);
    return noise;
}

size_t runner_noise_history(struct store *store, int64_t id, struct noise_point points[NOISE_RUNS])
{
    size_t count = 0;
    struct rows rows = sql_query(store,
                                 "SELECT l.noise, r.finished_ms FROM leases l CROSS JOIN runs r"
                                 " ON r.id = l.run_id WHERE l.runner_id = ? AND l.noise IS NOT NULL"
                                 " ORDER BY l.started_ms DESC, l.run_id DESC LIMIT ?",
                                 VALUES(ID(id), INTEGER(NOISE_RUNS)));
    for (; rows_next(&rows); count++) {
        points[count].noise = rows_real(&rows);
        points[count].finished_ms = rows_integer(&rows);
    }
    return count;
}

void runner_count_run(struct store *store, int64_t id, const struct run *runs, size_t run_count)
{
    int64_t runner_id =
        sql_integer(store, "UPDATE leases SET noise = ? WHERE run_id = ? RETURNING runner_id",
                    VALUES(REAL(noise_of_runs(runs, run_count)), ID(id)));
    struct noise_point points[NOISE_RUNS];
    double values[NOISE_RUNS];
    size_t count = runner_noise_history(store, runner_id, points);
    for (size_t i = 0; i < count; i++)
        values[i] = points[i].noise;
    sql_run(store,
            "UPDATE runners SET finished = finished + 1, noise = ?, seen_ms = ? WHERE id = ?",
            VALUES(REAL(median(values, count)), INTEGER(clock_unix_ms()), ID(runner_id)));
    const struct machine *machine = &runs->machine;
    if (machine->id)
        sql_run(store,
                "UPDATE runners SET machine = ?, cpu = ?, cores = ?, kernel = ?, toolchain = ?"
                " WHERE id = ?",
                VALUES(TEXT(machine->id), TEXT(machine->cpu), INTEGER(machine->cores),
                       TEXT(machine->kernel), TEXT(machine->toolchain), ID(runner_id)));
}

void runners_visit(struct store *store, runner_visitor *visit, void *context)
{
    struct rows rows = sql_query(
        store,
        "SELECT id, seen_ms, finished, name, labels, version, project_id, embedded, sandbox,"
        " variants, busy.run_id, noise, machine, cpu, kernel, toolchain, cores FROM runners"
        " LEFT JOIN (SELECT l.runner_id, max(r.id) AS run_id FROM runs r CROSS JOIN leases l"
        "  ON l.run_id = r.id WHERE r.state = 'running' GROUP BY l.runner_id) busy"
        " ON busy.runner_id = id WHERE seen_ms >= ? ORDER BY name, project_id, embedded",
        VALUES(INTEGER(clock_unix_ms() - REMEMBERED_MS)));
    while (rows_next(&rows)) {
        struct runner_entry entry;
        entry.id = rows_integer(&rows);
        entry.seen_ms = rows_integer(&rows);
        entry.finished = rows_integer(&rows);
        entry.offer.name = rows_text(&rows);
        entry.offer.labels = rows_text(&rows);
        entry.offer.version = rows_text(&rows);
        entry.offer.project_id = rows_integer(&rows);
        entry.offer.embedded = rows_integer(&rows);
        entry.offer.sandbox = rows_integer(&rows);
        entry.offer.variants = rows_integer(&rows);
        entry.run_id = rows_integer(&rows);
        entry.noise = rows_real(&rows);
        entry.machine = rows_text(&rows);
        entry.cpu = rows_text(&rows);
        entry.kernel = rows_text(&rows);
        entry.toolchain = rows_text(&rows);
        entry.cores = rows_integer(&rows);
        visit(&entry, context);
    }
}
