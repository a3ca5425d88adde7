#include "server/store/history_write.h"

#include <math.h>

#include "common/base/text.h"
#include "server/store/anchors.h"
#include "server/store/commits.h"
#include "server/store/results.h"
#include "server/store/sql.h"
#include "verdict/judge/history.h"

/* Where a run's or an import's figures go. */
struct place {
    int64_t project_id, machine_id, run_id;
    int64_t commit_ids[SIDE_COUNT];
    bool shown[SIDE_COUNT]; /* that commit is on the mainline, or the figure was imported */
    int64_t head_position;  /* on the mainline, or 0 */
    enum purpose purpose;
    bool own_threshold; /* the run did not judge by tare.yml's */
};

struct series {
    int64_t id;
    double threshold;
};

int64_t machine_insert(struct store *store, const char *name, const char *cpu)
{
    return sql_integer(store,
                       "INSERT INTO machines (name, cpu) VALUES (?1, ?2)"
                       " ON CONFLICT DO UPDATE SET cpu = coalesce(?2, cpu) RETURNING id",
                       VALUES(TEXT(name), TEXT(cpu)));
}

static struct series find_series(struct store *store, int64_t project_id, const char *name)
{
    struct series series = {0};
    struct rows rows =
        sql_query(store, "SELECT id, threshold FROM series WHERE project_id = ? AND name = ?",
                  VALUES(ID(project_id), TEXT(name)));
    while (rows_next(&rows)) {
        series.id = rows_integer(&rows);
        series.threshold = rows_real(&rows);
    }
    return series;
}

/* A series has the unit and the direction of its newest figure on the mainline. An imported commit
 * that the repository lacks has a say only while the series has no such figure. */
static void update_unit(struct store *store, const struct place *place, int64_t series_id,
                        const struct figure *figure)
{
    if (place->shown[SIDE_HEAD])
        sql_run(store,
                "UPDATE series SET (unit, better) = (?2, ?3) WHERE id = ?1"
                " AND (unit != ?2 OR better IS NOT ?3) AND NOT EXISTS (SELECT 1 FROM points p"
                " CROSS JOIN commits c ON c.id = p.commit_id WHERE series_id = ?1"
                " AND c.position > ?4 AND (p.unit, p.better) IS (series.unit, series.better))",
                VALUES(ID(series_id), TEXT(figure->unit), TEXT(better_name(figure->better)),
                       INTEGER(place->head_position)));
}

static struct series insert_series(struct store *store, const struct place *place,
                                   const struct figure *figure)
{
    sql_run(store,
            "INSERT OR IGNORE INTO series (project_id, name, unit, better) VALUES (?, ?, ?, ?)",
            VALUES(ID(place->project_id), TEXT(figure->name), TEXT(figure->unit),
                   TEXT(better_name(figure->better))));
    struct series series = find_series(store, place->project_id, figure->name);
    update_unit(store, place, series.id, figure);
    return series;
}

/* A run of a side branch measures its base too, but as the branch's tare.yml reads it. */
static bool fits_series(struct store *store, int64_t series_id, struct figure figure)
{
    bool fits = false;
    struct rows rows =
        sql_query(store, "SELECT unit, better FROM series WHERE id = ?", VALUES(ID(series_id)));
    while (rows_next(&rows)) {
        const char *unit = rows_text(&rows);
        fits = (text_equal(unit, figure.unit) || unit_convert(&figure.value, figure.unit, unit)) &&
               better_from_name(rows_text(&rows)) == figure.better;
    }
    return fits;
}

/* A history is gated as in the tare.yml of its newest measured commit on the mainline. A side
 * branch or an older commit has another tare.yml, which counts only while none is known. */
static void update_gate_settings(struct store *store, const struct place *place,
                                 struct series *series, const struct result *result)
{
    double threshold =
        place->own_threshold || isnan(result->threshold) ? series->threshold : result->threshold;
    bool current = place->head_position &&
                   (place->purpose == PURPOSE_CHANGE || place->purpose == PURPOSE_PAST);
    if (sql_run(store,
                "UPDATE series SET (benchmark, gate, threshold) = (?2, ?3, ?4) WHERE id = ?1"
                " AND (benchmark IS NULL OR (?5 AND (benchmark, gate, threshold) != (?2, ?3, ?4)"
                " AND NOT EXISTS (SELECT 1 FROM points p CROSS JOIN commits c ON c.id = p.commit_id"
                " WHERE series_id = ?1 AND kind = 2 AND c.position > ?6)))",
                VALUES(ID(series->id), TEXT(result->benchmark ? result->benchmark : result->name),
                       INTEGER(result->gate), REAL(threshold), INTEGER(current),
                       INTEGER(place->head_position))))
        series->threshold = threshold;
}

static void mark_stale(struct store *store, const struct place *place, int64_t series_id,
                       bool changed)
{
    sql_run(store,
            "INSERT INTO tracks (project_id, series_id, machine_id) VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET stale = stale + 1 WHERE ?4",
            VALUES(ID(place->project_id), ID(series_id), ID(place->machine_id), INTEGER(changed)));
}

/* `paired` is the result of a comparison with the first parent, or NULL. Returns whether a
 * history has changed. Anchor and bisection runs come long after a commit's neighbours were
 * measured, so they replace its point only with one of a better kind. */
static bool insert_point(struct store *store, const struct place *place, enum side side,
                         int64_t series_id, const struct figure *figure,
                         const struct result *paired)
{
    enum point_kind kind = paired ? POINT_PAIRED : place->run_id ? POINT_MEASURED : POINT_IMPORTED;
    struct interval interval = paired ? paired->interval : (struct interval){NAN, NAN, NAN};
    bool late = place->purpose == PURPOSE_ANCHOR || place->purpose == PURPOSE_BISECT;
    return sql_run(
               store,
               "INSERT INTO points (series_id, machine_id, commit_id, kind, value, unit, better,"
               " run_id, compare, low, high, verdict) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
               " ON CONFLICT DO UPDATE SET (kind, value, unit, better, run_id, compare, low, high,"
               " verdict) = (?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) WHERE kind + ?13 <= ?4",
               VALUES(ID(series_id), ID(place->machine_id), ID(place->commit_ids[side]),
                      INTEGER(kind), REAL(figure->value), TEXT(figure->unit),
                      TEXT(better_name(figure->better)), ID(place->run_id), REAL(interval.compare),
                      REAL(interval.low), REAL(interval.high),
                      TEXT(paired ? verdict_names[paired->verdict] : NULL), INTEGER(late))) &&
           place->shown[side];
}

/* Always by tare.yml's threshold: one given to a single run must neither raise nor hide an
 * alert. */
static enum outcome outcome_of(const struct place *place, const struct series *series,
                               const struct result *result)
{
    return place->own_threshold ? history_outcome_at(result, series->threshold)
                                : history_outcome(result);
}

static enum outcome stored_outcome(struct store *store, const struct place *place,
                                   int64_t series_id)
{
    return (enum outcome)sql_integer(
        store,
        "SELECT outcome FROM links WHERE (series_id, machine_id, head_id, base_id) = (?, ?, ?, ?)",
        VALUES(ID(series_id), ID(place->machine_id), ID(place->commit_ids[SIDE_HEAD]),
               ID(place->commit_ids[SIDE_BASE])));
}

/* Returns whether a history has changed. A link stays an anchor's, and never becomes a bisection's.
 */
static bool insert_comparison(struct store *store, const struct place *place,
                              const struct series *series, const struct result *result)
{
    bool identical = result->verdict == VERDICT_IDENTICAL;
    double ratio = identical                              ? 0
                   : result->base > 0 && result->head > 0 ? log(result->head / result->base)
                                                          : NAN;
    double margin =
        identical || result->exact ? 0 : log(result->interval.high / result->interval.low) / 2;
    double error = isnan(result->standard_error) ? margin / HISTORY_MARGIN_ERRORS
                                                 : result->standard_error / 100;
    enum outcome outcome = outcome_of(place, series, result);
    return place->commit_ids[SIDE_BASE] != place->commit_ids[SIDE_HEAD] &&
           history_replaces(stored_outcome(store, place, series->id), outcome) &&
           sql_run(store,
                   "INSERT INTO links (series_id, machine_id, head_id, base_id, run_id, purpose,"
                   " outcome, gate, ratio, error, margin) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
                   " ON CONFLICT DO UPDATE SET (run_id, purpose, outcome, gate, ratio, error,"
                   " margin) = (?5, iif(purpose = 1 OR ?6 = 2, purpose, ?6), ?7, ?8, ?9, ?10, ?11)"
                   " WHERE ?6 != 4 OR purpose = 4",
                   VALUES(ID(series->id), ID(place->machine_id), ID(place->commit_ids[SIDE_HEAD]),
                          ID(place->commit_ids[SIDE_BASE]), ID(place->run_id),
                          INTEGER(place->purpose), INTEGER(outcome), INTEGER(result->gate),
                          REAL(ratio), REAL(error), REAL(margin))) &&
           place->shown[SIDE_BASE] && place->shown[SIDE_HEAD];
}

/* A benchmark that was skipped has no figures, but all of its results are known not to have moved.
 */
static void add_identical(struct store *store, const struct place *place,
                          const struct result *result)
{
    struct rows rows =
        sql_query(store, "SELECT id, threshold FROM series WHERE project_id = ? AND benchmark = ?",
                  VALUES(ID(place->project_id), TEXT(result->name)));
    while (rows_next(&rows)) {
        struct series series = {.id = rows_integer(&rows)};
        series.threshold = rows_real(&rows);
        mark_stale(store, place, series.id, insert_comparison(store, place, &series, result));
    }
}

/* A group with skipped members has a ratio but no level, and may not know its direction. */
static void add_group_ratio(struct store *store, const struct place *place,
                            const struct result *result)
{
    struct rows rows = sql_query(
        store, "SELECT id, threshold, better FROM series WHERE project_id = ? AND name = ?",
        VALUES(ID(place->project_id), TEXT(result->name)));
    while (rows_next(&rows)) {
        struct series series = {.id = rows_integer(&rows)};
        struct result ratio = *result;
        series.threshold = rows_real(&rows);
        ratio.better = better_from_name(rows_text(&rows));
        ratio.base = 1;
        ratio.head = pow(result->interval.compare / 100, ratio.better == BETTER_HIGHER ? 1 : -1);
        ratio.change = 100 * (ratio.head - 1);
        mark_stale(store, place, series.id, insert_comparison(store, place, &series, &ratio));
    }
}

static void add_result(struct store *store, const struct place *place, bool against_parent,
                       const struct result *result)
{
    if (result->verdict == VERDICT_IDENTICAL)
        add_identical(store, place, result);
    if (result->is_group && result_is_compared(result) && isnan(result->base))
        add_group_ratio(store, place, result);
    const double values[SIDE_COUNT] = {result->base, result->head};
    bool paired = isfinite(result->base) && isfinite(result->head);
    if (result->verdict == VERDICT_FAILED || !result->unit ||
        (!isfinite(result->base) && !isfinite(result->head)))
        return;
    bool past = place->purpose == PURPOSE_PAST; /* it has its points */
    struct figure figure = {result->name, result->unit, result->better, NAN};
    struct series series = past ? find_series(store, place->project_id, result->name)
                                : insert_series(store, place, &figure);
    if (!series.id)
        return;
    update_gate_settings(store, place, &series, result);
    bool changed = paired && insert_comparison(store, place, &series, result);
    for (int side = 0; side < SIDE_COUNT && !past; side++) {
        figure.value = values[side];
        if (isfinite(figure.value) && (place->shown[SIDE_HEAD] || !place->shown[side] ||
                                       fits_series(store, series.id, figure)))
            changed |= insert_point(store, place, side, series.id, &figure,
                                    side == SIDE_HEAD && against_parent && paired ? result : NULL);
    }
    mark_stale(store, place, series.id, changed);
}

static void add_run(struct store *store, const struct run_record *record, const struct run *run,
                    enum purpose purpose)
{
    if (!run->machine.id)
        return;
    struct place place = {.project_id = record->project_id,
                          .machine_id = machine_insert(store, run->machine.id, run->machine.cpu),
                          .run_id = record->run.id,
                          .purpose = purpose,
                          .own_threshold = !isnan(record->threshold)};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct run_side *of = &record->run.sides[side];
        place.commit_ids[side] = commit_insert(
            store, place.project_id, &(struct commit){.hash = of->commit, .subject = of->subject});
        place.shown[side] = mainline_position(store, place.project_id, of->commit) != 0;
    }
    place.head_position =
        mainline_position(store, place.project_id, record->run.sides[SIDE_HEAD].commit);
    for (size_t i = 0; i < run->result_count; i++)
        add_result(store, &place, record->against_parent, &run->results[i]);
    if (place.shown[SIDE_HEAD] && purpose != PURPOSE_BISECT && purpose != PURPOSE_PAST)
        anchor_remind(store, place.project_id);
}

static enum purpose purpose_of(const char *origin)
{
    return text_equal(origin, origin_names[ORIGIN_ANCHOR])     ? PURPOSE_ANCHOR
           : text_equal(origin, origin_names[ORIGIN_BISECT])   ? PURPOSE_BISECT
           : text_equal(origin, origin_names[ORIGIN_BACKFILL]) ? PURPOSE_BACKFILL
                                                               : PURPOSE_CHANGE;
}

/* Untrusted code could fake both sides' figures, so it adds nothing. A backfill's uploads, which
 * its bisections inherit, were approved when it was started. */
void history_add_run(struct store *store, const struct run_record *record, const struct run *run)
{
    enum purpose purpose = purpose_of(record->origin);
    if ((!record->inputs_id && !record->untrusted) || purpose == PURPOSE_BACKFILL ||
        purpose == PURPOSE_BISECT)
        add_run(store, record, run, purpose);
}

void history_adopt_gate_settings(struct store *store, int64_t project_id, const char *commit)
{
    struct run run = {.id = sql_integer(store,
                                        "SELECT max(id) FROM runs WHERE project_id = ? AND head = "
                                        "? AND state = 'done' AND official"
                                        " AND NOT untrusted",
                                        VALUES(ID(project_id), TEXT(commit)))};
    struct place place = {.head_position = mainline_position(store, project_id, commit),
                          .shown[SIDE_HEAD] = true,
                          .purpose = PURPOSE_CHANGE};
    results_read(store, &run, false);
    for (size_t i = 0; i < run.result_count; i++) {
        const struct result *result = &run.results[i];
        struct series series = find_series(store, project_id, result->name);
        if (!series.id || result->verdict == VERDICT_FAILED || !result->unit)
            continue;
        update_gate_settings(store, &place, &series, result);
        update_unit(store, &place, series.id,
                    &(struct figure){result->name, result->unit, result->better, NAN});
    }
    run_release(&run);
}

void history_add_imported(struct store *store, int64_t project_id, int64_t machine_id,
                          int64_t commit_id, const struct figure *figure)
{
    struct place place = {.project_id = project_id,
                          .machine_id = machine_id,
                          .commit_ids[SIDE_HEAD] = commit_id,
                          .shown[SIDE_HEAD] = true};
    struct rows rows = sql_query(store, "SELECT position, lacking FROM commits WHERE id = ?",
                                 VALUES(ID(commit_id)));
    while (rows_next(&rows)) {
        place.head_position = rows_integer(&rows);
        place.shown[SIDE_HEAD] = rows_integer(&rows) || place.head_position;
    }
    int64_t series_id = insert_series(store, &place, figure).id;
    mark_stale(store, &place, series_id,
               insert_point(store, &place, SIDE_HEAD, series_id, figure, NULL));
}

int64_t history_unlinked_run(struct store *store)
{
    return sql_integer(store, "SELECT min(run_id) FROM unlinked_runs", NULL);
}

void history_link_run(struct store *store, const struct run_record *record)
{
    add_run(store, record, &record->run, PURPOSE_PAST);
    sql_run(store, "DELETE FROM unlinked_runs WHERE run_id = ?", VALUES(ID(record->run.id)));
}

#define SERIES_SHOWN                                                                               \
    " FROM series s WHERE project_id = ? AND EXISTS (SELECT 1 FROM points p CROSS JOIN commits c"  \
    " ON c.id = p.commit_id AND (c.position > 0 OR c.lacking) WHERE series_id = s.id)"

void history_benchmarks(struct store *store, int64_t project_id, series_visitor *visit,
                        void *context)
{
    struct rows rows =
        sql_query(store, "SELECT id, name, unit, better" SERIES_SHOWN " ORDER BY name",
                  VALUES(ID(project_id)));
    while (rows_next(&rows)) {
        int64_t id = rows_integer(&rows);
        struct figure figure = {.name = rows_text(&rows)};
        figure.unit = rows_text(&rows);
        figure.better = better_from_name(rows_text(&rows));
        visit(id, &figure, context);
    }
}

bool history_exists(struct store *store, int64_t project_id)
{
    return sql_integer(store, "SELECT 1" SERIES_SHOWN " LIMIT 1", VALUES(ID(project_id)));
}

int64_t history_newest_run(struct store *store, int64_t project_id)
{
    return sql_integer(store,
                       "SELECT r.id FROM commits c CROSS JOIN runs r INDEXED BY runs_of_commit"
                       " ON r.project_id = c.project_id AND r.head = c.hash"
                       " WHERE c.project_id = ? AND c.position > 0 AND r.verdict IS NOT NULL"
                       " AND origin NOT IN ('anchor', 'bisect')"
                       " AND ((inputs_id IS NULL AND NOT untrusted) OR origin = 'backfill')"
                       " ORDER BY c.position DESC, filters != '', verdict = 'failed',"
                       " against_parent DESC, r.id DESC LIMIT 1",
                       VALUES(ID(project_id)));
}
