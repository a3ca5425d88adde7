/*
 * The sort's budget and phases. work_mem pays for the tapes' buffer, a slot for each tuple, and
 * each tuple's real chunk. When it is spent, the tuples go to disk as one sorted run. Runs are
 * merged merge_order at a time, so one run too many costs a whole extra pass over the input.
 */
#include "alloc_sort.h"

#include <errno.h>

#include "context.h"
#include "merge.h"

enum {
    TAPE_BYTES = 8 << 10,
    MERGE_INPUT_BYTES = 272 << 10,
    MIN_MERGE_ORDER = 6,
    MAX_MERGE_ORDER = 500,
    /* Larger buffers save few system calls, and fall out of the processor's cache. */
    MAX_BUFFER_BYTES = 64 << 10,
    FIRST_SLOT_COUNT = 64,
    MIN_BLOCK_BYTES = 8 << 10,
    MAX_BLOCK_BYTES = 8 << 20,
    /* Caps the size of a block, and the waste in blocks, at this fraction of work_mem each. */
    SLACK_DIVISOR = 64,
};

struct ac_sort {
    ac_sort_options options;
    ac_sort_stats stats;
    enum { TAKING, GIVING_FROM_MEMORY, GIVING_FROM_TAPE } phase;
    int error;
    ac_context *context;
    ac_callback on_delete;

    /* The run in memory. */
    ac_context *tuples;
    slot_t *slots;
    size_t slot_capacity;
    size_t count;
    size_t given_count;
    size_t budget_bytes; /* work_mem less the tapes' share */
    size_t chunk_bytes;  /* the tuples' chunks together */
    uint64_t run_bytes;
    size_t largest_tuple_bytes;

    tape_writer_t output;
    int input_file;
    merge_t merge;
};

static bool fail(ac_sort *sort, int error)
{
    if (!sort->error)
        sort->error = error;
    errno = sort->error;
    return false;
}

static size_t tapes_bytes(const ac_sort *sort)
{
    return (size_t)sort->stats.merge_order * TAPE_BYTES;
}

static size_t charged_bytes(const ac_sort *sort)
{
    return sort->chunk_bytes + sort->slot_capacity * sizeof(slot_t);
}

static void note_peaks(ac_sort *sort, size_t accounted_bytes)
{
    ac_sort_stats *stats = &sort->stats;
    size_t reserved_bytes =
        sort->context->reserved_bytes + (sort->tuples ? sort->tuples->reserved_bytes : 0);

    stats->accounted_bytes = larger(stats->accounted_bytes, accounted_bytes + tapes_bytes(sort));
    stats->peak_reserved_bytes = larger(stats->peak_reserved_bytes, reserved_bytes);
}

static bool resize_slots(ac_sort *sort, size_t capacity)
{
    slot_t *slots = ac_realloc_huge(sort->slots, capacity * sizeof *slots);

    if (!slots)
        return false;
    sort->slots = slots;
    sort->slot_capacity = capacity;
    return true;
}

/* The slots grow to the number that tuples like those so far will fill, long before they do. */
static size_t next_slot_capacity(const ac_sort *sort)
{
    size_t free_bytes = sort->budget_bytes - smaller(charged_bytes(sort), sort->budget_bytes);
    size_t each_bytes = sort->chunk_bytes / sort->count + sizeof(slot_t);
    size_t final_count = sort->count + free_bytes / each_bytes;

    return final_count / 8 > sort->count ? 2 * sort->count : final_count;
}

static bool open_output(ac_sort *sort)
{
    tape_writer_t *output = &sort->output;

    if (!output->buffer) {
        output->capacity_bytes = smaller(tapes_bytes(sort), MAX_BUFFER_BYTES);
        output->buffer = ac_alloc(sort->context, output->capacity_bytes);
    }
    if (output->buffer && output->file == NO_FILE)
        output->file = ac_tape_create(sort->options.temp_dir);
    return output->file != NO_FILE;
}

static bool spill_run(ac_sort *sort)
{
    if (!open_output(sort) || !ac_tape_start_run(&sort->output, sort->run_bytes))
        return false;
    note_peaks(sort, charged_bytes(sort));
    ac_slots_sort(sort->slots, sort->count, &sort->options);
    for (const slot_t *slot = sort->slots; slot < sort->slots + sort->count; slot++)
        if (!ac_tape_write(&sort->output, slot->tuple, slot->size_bytes))
            return false;
    sort->stats.runs++;

    /* If the tuples have become larger, the idle slots' memory serves them better. */
    size_t filled_count = larger(sort->count, FIRST_SLOT_COUNT);
    ac_context_reset(sort->tuples);
    sort->count = sort->chunk_bytes = sort->run_bytes = 0;
    return filled_count >= sort->slot_capacity / 2 || resize_slots(sort, filled_count);
}

/* The ends of blocks are charged to no tuple, and with large tuples they add up. */
static bool blocks_overflow(ac_sort *sort, size_t space_bytes)
{
    size_t allowed_bytes =
        sort->budget_bytes + MIN_BLOCK_BYTES + 2 * (sort->options.work_mem_bytes / SLACK_DIVISOR);
    size_t other_bytes = sort->slot_capacity * sizeof(slot_t) + space_bytes;

    if (LIKELY(sort->tuples->reserved_bytes + other_bytes <= allowed_bytes))
        return false;
    note_peaks(sort, charged_bytes(sort));
    ac_context_trim(sort->tuples);
    return sort->tuples->reserved_bytes + other_bytes > allowed_bytes;
}

/* A run takes at least one tuple, however large. */
static bool make_room(ac_sort *sort, size_t space_bytes)
{
    if (UNLIKELY(sort->count == sort->slot_capacity)) {
        size_t capacity = next_slot_capacity(sort);

        if (capacity > sort->count) {
            note_peaks(sort, charged_bytes(sort));
            ac_context_trim(sort->tuples);
            if (!resize_slots(sort, capacity))
                return false;
        }
    }
    if (sort->count > 0 && (sort->count == sort->slot_capacity ||
                            charged_bytes(sort) + space_bytes > sort->budget_bytes))
        return spill_run(sort) && make_room(sort, space_bytes);
    if (blocks_overflow(sort, space_bytes) && sort->count > 0)
        return spill_run(sort) && make_room(sort, space_bytes);
    return true;
}

bool ac_sort_put(ac_sort *sort, const void *tuple, size_t size_bytes)
{
    if (sort->error || sort->phase != TAKING || size_bytes > AC_MAX_BYTES)
        return fail(sort, EINVAL);
    size_t space_bytes = ac_space_for(sort->tuples, size_bytes);
    void *copy = make_room(sort, space_bytes) ? ac_alloc(sort->tuples, size_bytes) : NULL;
    if (!copy)
        return fail(sort, errno);
    if (size_bytes)
        memcpy(copy, tuple, size_bytes);
    slot_fill(&sort->slots[sort->count++], copy, size_bytes, &sort->options);
    sort->chunk_bytes += space_bytes;
    sort->run_bytes += tape_record_bytes(size_bytes);
    sort->largest_tuple_bytes = larger(sort->largest_tuple_bytes, size_bytes);
    sort->stats.tuples++;
    return true;
}

/* What was written becomes the input of the next pass. */
static bool turn_tapes(ac_sort *sort)
{
    if (!ac_tape_flush(&sort->output))
        return false;
    ac_tape_close(&sort->input_file);
    sort->input_file = sort->output.file;
    sort->output.file = NO_FILE;
    sort->stats.passes++;
    return true;
}

static bool merge_to_output(ac_sort *sort, uint64_t *offset, size_t run_count)
{
    const slot_t *slot;

    if (!open_output(sort) || !ac_merge_open(&sort->merge, sort->input_file, offset, run_count) ||
        !ac_tape_start_run(&sort->output, sort->merge.run_bytes))
        return false;
    while (ac_merge_next(&sort->merge, &slot)) {
        if (!slot)
            return true;
        if (!ac_tape_write(&sort->output, slot->tuple, slot->size_bytes))
            break;
    }
    return false;
}

/* Hands the run's memory to the merge, and returns how many runs that can read at once, or 0. */
static size_t prepare_merge(ac_sort *sort)
{
    size_t record_bytes = tape_record_bytes(sort->largest_tuple_bytes);
    size_t width = clamp(sort->budget_bytes / record_bytes, 2, sort->stats.merge_order);

    ac_context_delete(sort->tuples);
    ac_free(sort->slots);
    sort->tuples = NULL;
    sort->slots = NULL;

    width = sort->stats.runs < width ? (size_t)sort->stats.runs : width;
    size_t share_bytes = smaller(sort->budget_bytes / width / 8 * 8, MAX_BUFFER_BYTES);
    size_t buffer_bytes = larger(share_bytes, record_bytes);
    if (!ac_merge_init(&sort->merge, sort->context, width, buffer_bytes, &sort->options))
        return 0;
    note_peaks(sort, width * buffer_bytes);
    return width;
}

/* Merges until one more pass will do. That one runs as the caller takes the tuples. */
static bool merge_runs(ac_sort *sort)
{
    size_t width = prepare_merge(sort);
    uint64_t run_count = sort->stats.runs;

    while (width && turn_tapes(sort)) {
        uint64_t offset = 0;

        if (run_count <= width)
            return ac_merge_open(&sort->merge, sort->input_file, &offset, (size_t)run_count);
        for (uint64_t left = run_count, group; left > 0; left -= group) {
            group = left < width ? left : width;
            if (!merge_to_output(sort, &offset, (size_t)group))
                return false;
        }
        run_count = (run_count + width - 1) / width;
    }
    return false;
}

bool ac_sort_finish(ac_sort *sort)
{
    if (sort->error || sort->phase != TAKING)
        return fail(sort, EINVAL);
    if (sort->stats.runs == 0) {
        sort->phase = GIVING_FROM_MEMORY;
        note_peaks(sort, charged_bytes(sort));
        ac_slots_sort(sort->slots, sort->count, &sort->options);
        return true;
    }
    sort->phase = GIVING_FROM_TAPE;
    return (spill_run(sort) && merge_runs(sort)) || fail(sort, errno);
}

const void *ac_sort_next(ac_sort *sort, size_t *size_bytes)
{
    const slot_t *slot = NULL;

    if (sort->error || sort->phase == TAKING)
        fail(sort, EINVAL);
    else if (sort->phase == GIVING_FROM_MEMORY)
        slot = sort->given_count < sort->count ? &sort->slots[sort->given_count++] : NULL;
    else if (!ac_merge_next(&sort->merge, &slot))
        fail(sort, errno);
    if (size_bytes)
        *size_bytes = slot ? slot->size_bytes : 0;
    return slot ? slot->tuple : NULL;
}

int ac_sort_error(const ac_sort *sort)
{
    return sort->error;
}

ac_sort_stats ac_sort_get_stats(const ac_sort *sort)
{
    return sort->stats;
}

static void close_files(void *argument)
{
    ac_sort *sort = argument;

    ac_tape_close(&sort->input_file);
    ac_tape_close(&sort->output.file);
}

static ac_context *new_tuple_context(const ac_sort *sort)
{
    const ac_sort_options *options = &sort->options;
    size_t block_bytes = options->work_mem_bytes / SLACK_DIVISOR;
    ac_options tuple_options = {
        .kind = options->kind,
        .name = "sort tuples",
        .chunk_bytes = options->max_tuple_bytes,
        .max_block_bytes = clamp(block_bytes, MIN_BLOCK_BYTES, MAX_BLOCK_BYTES),
        .retain_bytes = options->work_mem_bytes,
    };

    return ac_context_new(sort->context, &tuple_options);
}

ac_sort *ac_sort_new(ac_context *parent, const ac_sort_options *options)
{
    if (!options || !options->compare || options->work_mem_bytes < AC_SORT_MIN_WORK_MEM_BYTES ||
        options->work_mem_bytes > AC_MAX_HUGE_BYTES)
        return ac_fail(EINVAL);

    /* With small blocks, the slots soon get one of their own, which can be resized and freed. */
    ac_options own = {
        .name = "sort",
        .max_block_bytes = MIN_BLOCK_BYTES,
        .retain_bytes = AC_RETAIN_NOTHING,
    };
    ac_context *context = ac_context_new(parent, &own);
    ac_sort *sort = context ? ac_alloc(context, sizeof *sort) : NULL;
    if (sort) {
        *sort = (ac_sort){
            .options = *options,
            .stats.merge_order = (unsigned)clamp(options->work_mem_bytes / MERGE_INPUT_BYTES,
                                                 MIN_MERGE_ORDER, MAX_MERGE_ORDER),
            .context = context,
            .on_delete = {.run = close_files, .argument = sort},
            .slots = ac_alloc(context, FIRST_SLOT_COUNT * sizeof(slot_t)),
            .slot_capacity = FIRST_SLOT_COUNT,
            .output.file = NO_FILE,
            .input_file = NO_FILE,
        };
        ac_context_on_reset(context, &sort->on_delete);
        sort->budget_bytes = options->work_mem_bytes - tapes_bytes(sort);
        sort->tuples = new_tuple_context(sort);
        if (sort->slots && sort->tuples)
            return sort;
    }
    ac_context_delete(context);
    return NULL;
}

void ac_sort_free(ac_sort *sort)
{
    if (sort)
        ac_context_delete(sort->context);
}
