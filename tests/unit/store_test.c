#include "common/base/base64.h"
#include "common/base/date.h"
#include "common/base/file.h"
#include "server/queue/place.h"
#include "server/store/samples.h"
#include "server/store/sql.h"
#include "tests/unit/support/unit.h"

struct fixture {
    char dir[32];
    struct store *store;
    struct project project;
    struct error err;
};

static void set_up(struct fixture *fixture)
{
    *fixture = (struct fixture){.dir = "/tmp/tare-store-XXXXXX",
                                .project = {.name = "p", .repo = "r", .secret = "s"}};
    assert_non_null(mkdtemp(fixture->dir));
    fixture->store = store_new(fixture->dir, true, &fixture->err);
    assert_non_null(fixture->store);
    project_insert(fixture->store, &fixture->project);
}

static void tear_down(struct fixture *fixture)
{
    store_free(fixture->store);
    dir_remove(fixture->dir);
}

static const struct order usual = {.commits = {"a", "b"}, .threshold = NAN};

static int64_t place(struct store *store, const struct project *project, const struct order *order)
{
    struct order fresh = *order;
    struct placed placed;
    struct error err;
    fresh.again = true;
    queue_place(store, project, &fresh, &placed, &err);
    return placed.ids[0];
}

TEST(a_failed_query_undoes_its_whole_transaction)
{
    struct fixture fixture;
    set_up(&fixture);
    struct store *store = fixture.store;
    store_begin(store);
    assert_int_equal(place(store, &fixture.project, &usual), 1);
    assert_int_equal(place(store, &(struct project){.id = 99}, &usual), 0);
    assert_int_equal(place(store, &fixture.project, &usual), 0);
    assert_int_equal(store_commit(store, &fixture.err), -1);
    assert_contains(fixture.err.message, "FOREIGN KEY");
    assert_int_equal(queue_count(store, fixture.project.id, RUN_QUEUED), 0);
    assert_int_equal(store_check(store, &fixture.err), 0);
    tear_down(&fixture);
}

TEST(the_queue_has_room_up_to_its_limit)
{
    struct fixture fixture;
    set_up(&fixture);
    store_begin(fixture.store);
    for (int i = 1; i < QUEUE_LIMIT; i++)
        place(fixture.store, &fixture.project, &usual);
    assert_int_equal(queue_room(fixture.store, &fixture.project, &fixture.err), 1);
    place(fixture.store, &fixture.project, &usual);
    assert_int_equal(queue_room(fixture.store, &fixture.project, &fixture.err), 0);
    assert_contains(fixture.err.message, "limit of 10000 queued runs");
    tear_down(&fixture);
}

TEST(a_newer_or_foreign_database_is_refused)
{
    static const char *const cases[][2] = {{"PRAGMA user_version = 1000", "a later release"},
                                           {"PRAGMA application_id = 7", "not a database of"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fixture fixture;
        set_up(&fixture);
        sql_run(fixture.store, cases[i][0], NULL);
        assert_null(store_new(fixture.dir, true, &fixture.err));
        assert_contains(fixture.err.message, cases[i][1]);
        tear_down(&fixture);
    }
}

TEST(samples_keep_their_stored_form)
{
    static const char stored[] = "\1"
                                 "\0\0\0\0\0\0\xf0\x3f\0\0\0\0\0\0\0\xc0\3\0\0\0\0\1\0\0\2";
    struct result result = {0};
    struct buf blob = {0};
    assert_false(samples_unpack(&result, (const unsigned char *)stored, sizeof stored - 2));
    assert_true(samples_unpack(&result, (const unsigned char *)stored, sizeof stored - 1));
    const struct pair *pair = result.samples;
    assert_true(pair->base == 1 && pair->head == -2 && pair->cell == 3 && pair->set == 256);
    assert_true(pair->as_built && !pair->head_first);
    samples_pack(&result, &blob);
    assert_int_equal(blob.size, sizeof stored - 1);
    assert_memory_equal(blob.data, stored, blob.size);
    free(result.samples);
    buf_release(&blob);
}

TEST(any_bytes_survive_base64)
{
    char bytes[300];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(i * 167);
    for (size_t size = 0; size <= sizeof bytes; size++) {
        struct buf text = {0}, back = {0};
        base64_encode(&text, bytes, size);
        assert_int_equal(text.size, (size + 2) / 3 * 4);
        assert_true(base64_decode(&back, buf_text(&text), text.size));
        assert_int_equal(back.size, size);
        assert_memory_equal(buf_text(&back), bytes, size);
        assert_true(base64_decode(&back, buf_text(&text), strcspn(buf_text(&text), "=")));
        assert_int_equal(back.size, 2 * size);
        buf_putc(&text, "-!A"[size % 3]);
        assert_false(base64_decode(&back, buf_text(&text), text.size));
        buf_release(&text);
        buf_release(&back);
    }
}

TEST(dates_are_read_in_their_zone_or_refused)
{
    static const struct {
        const char *text;
        int64_t expected_ms; /* -1: refused */
    } cases[] = {{"2001-01-01", 978307200000},
                 {"2001-01-01T00:00:01.25Z", 978307201250},
                 {"2001-01-01 02:00:00 +0200", 978307200000},
                 {"2000-12-31T18:30-05:30", 978307200000},
                 {"2001-01-01 00:00:00 UTC", 978307200000},
                 {"01/02/2001", -1},
                 {"2001-02-30", -1},
                 {"2001-01-01T00:00:00 or so", -1},
                 {"yesterday", -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        int64_t date_ms = -1;
        json_t *value = json_string(cases[i].text);
        assert_int_equal(date_from_json(value, &date_ms, &err), cases[i].expected_ms < 0 ? -1 : 0);
        assert_int_equal(date_ms, cases[i].expected_ms);
        json_decref(value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_query_undoes_its_whole_transaction),
        cmocka_unit_test(the_queue_has_room_up_to_its_limit),
        cmocka_unit_test(a_newer_or_foreign_database_is_refused),
        cmocka_unit_test(samples_keep_their_stored_form),
        cmocka_unit_test(any_bytes_survive_base64),
        cmocka_unit_test(dates_are_read_in_their_zone_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
