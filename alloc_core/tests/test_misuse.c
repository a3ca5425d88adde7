/* The checking build must catch these mistakes in every kind of context. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

static void assert_dies(void (*mistake)(ac_context *, char *), ac_kind kind, const char *message)
{
    char output[1024] = "";
    FILE *log = tmpfile();
    int status;
    pid_t child = fork();

    if (child == 0) {
        ac_context *context = new_context(NULL, kind);

        dup2(fileno(log), STDERR_FILENO);
        signal(SIGABRT, SIG_DFL);
        mistake(context, ac_alloc(context, 20));
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_true(pread(fileno(log), output, sizeof output - 1, 0) > 0);
    assert_non_null(strstr(output, message));
    fclose(log);
}

static void overrun_and_reset(ac_context *context, char *chunk)
{
    mark_writable(chunk + 20, 1); /* as if the writer were built without ASan */
    chunk[20] = 0;
    ac_context_reset(context);
}

static void underrun_and_free(ac_context *context, char *chunk)
{
    (void)context;
    chunk[-10] = 0;
    ac_free(chunk);
}

static void free_twice(ac_context *context, char *chunk)
{
    (void)context;
    ac_free(chunk);
    ac_free(chunk);
}

static void free_a_large_chunk_twice(ac_context *context, char *chunk)
{
    (void)chunk;
    free_twice(context, ac_alloc(context, 20 * KIB));
}

/* The block has room past the chunk, left from a larger one. */
static void overrun_a_reused_large_chunk(ac_context *context, char *chunk)
{
    ac_free(ac_alloc(context, 22 * KIB));
    chunk = ac_alloc(context, 20 * KIB);
    overrun_and_reset(context, chunk + 20 * KIB - 20);
}

/* With a chunk on the free list, which an inline path would hand out unguarded. */
static void overrun_a_reused_chunk(ac_context *context, char *chunk)
{
    ac_free(chunk);
    overrun_and_reset(context,
                      (char *)ac_alloc(context, 20 + CHECK_OVERHEAD_BYTES) + CHECK_OVERHEAD_BYTES);
}

static void mistakes_abort_with_their_cause(void **state)
{
    (void)state;
    for (ac_kind kind = 0; ac_kind_name(kind); kind++) {
        assert_dies(overrun_and_reset, kind, "write past the end");
        assert_dies(underrun_and_free, kind, "write before the start");
        assert_dies(free_twice, kind, kind == AC_BUMP ? "cannot be freed" : "freed already");
    }
    assert_dies(overrun_a_reused_chunk, AC_ALLOCSET, "write past the end");
    assert_dies(free_a_large_chunk_twice, AC_ALLOCSET, "freed already");
    assert_dies(overrun_a_reused_large_chunk, AC_ALLOCSET, "write past the end");
}

static void assert_forbidden(const char *byte, bool forbidden)
{
#ifdef __SANITIZE_ADDRESS__
    assert_int_equal(__asan_address_is_poisoned(byte), forbidden);
#else
    (void)byte, (void)forbidden;
#endif
}

static void dead_memory_is_wiped_and_forbidden(void **state)
{
    (void)state;
    for (ac_kind kind = 0; ac_kind_name(kind); kind++) {
        ac_context *context = new_context(NULL, kind);
        char *chunk = memset(ac_alloc(context, 20), 1, 20);

        assert_forbidden(chunk + 19, false);
        assert_forbidden(chunk + 20, true);
        if (kind == AC_BUMP)
            ac_context_reset(context);
        else
            ac_free(chunk);
        assert_forbidden(chunk, true);
        mark_readable(chunk, 20);
        assert_filled(chunk, 20, 0x7f);
        ac_context_delete(context);
    }
}

static void spares_are_wiped_and_forbidden_too(void **state)
{
    (void)state;
    ac_context *context = new_context(NULL, AC_ALLOCSET);
    char *freed = ac_alloc(context, 20 * KIB), *dropped = ac_alloc(context, 40 * KIB);
    char *in_second_block = ac_alloc(context, 8000);

    ac_free(freed);
    assert_forbidden(freed, true);
    ac_context_reset(context);
    assert_forbidden(dropped + 40 * KIB - 1, true);
    assert_forbidden(in_second_block, true);
    mark_readable(dropped, 40 * KIB);
    assert_filled(dropped, 40 * KIB, 0x7f);
    assert_ptr_equal(ac_alloc(context, 18 * KIB), freed);
    assert_forbidden(freed + 18 * KIB - 1, false);
    assert_forbidden(freed + 19 * KIB, true);
    ac_context_delete(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_abort_with_their_cause),
        cmocka_unit_test(dead_memory_is_wiped_and_forbidden),
        cmocka_unit_test(spares_are_wiped_and_forbidden_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
