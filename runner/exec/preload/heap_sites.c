/* Where the calls come from. Unwinding a stack takes microseconds, so only the first calls are all
 * recorded. Later ones are drawn ever more thinly, large ones less so, and each counts for as many
 * as it was drawn from. */
#include <execinfo.h>
#include <link.h>
#include <stdio.h>

#include "runner/exec/preload/heap.h"

enum {
    ALL_RECORDED = 400000,
    RECORDED_PER_HALVING = 40000,
    MOST_HALVINGS = 30,
    LARGE_BYTES = 1024,
    OWN_FRAMES = 4,
    MOST_PROBES = 64,
};

/* Returns true if the slot has that hash now, and sets `fresh` if it was free. */
static bool claim(_Atomic uint64_t *slot, uint64_t hash, bool *fresh)
{
    uint64_t found = 0;
    *fresh = atomic_compare_exchange_strong(slot, &found, hash);
    return *fresh || found == hash;
}

uint32_t heap_file_index(const char *path)
{
    uint64_t hash = 1;
    for (const char *at = path; *at; at++)
        hash = heap_mix(hash + (unsigned char)*at);
    uint32_t index = 0;
    bool fresh = false;
    while (index < HEAP_MOST_FILES && !claim(&heap_counts->files[index].hash, hash | 1, &fresh))
        index++;
    if (fresh)
        snprintf(heap_counts->files[index].path, HEAP_PATH_BYTES, "%s", path);
    return index;
}

/* 0 if the call is not drawn. */
static uint32_t draw_weight(uint64_t size)
{
    static PER_THREAD uint64_t draws;
    uint64_t recorded = heap_counts->recorded;
    if (recorded < ALL_RECORDED)
        return 1;
    uint64_t halvings = 1 + (recorded - ALL_RECORDED) / RECORDED_PER_HALVING;
    uint64_t weight = (uint64_t)1 << (halvings < MOST_HALVINGS ? halvings : MOST_HALVINGS);
    weight = 1 + (weight - 1) / (1 + size / LARGE_BYTES);
    return (heap_mix(heap_mix(++draws + (recorded << 32))) >> 16) % weight ? 0 : (uint32_t)weight;
}

static void describe(struct heap_site *site, void *const *returns, int depth, uint32_t program)
{
    site->program = program;
    for (int i = 0; i < depth && site->depth < HEAP_FRAMES; i++) {
        Dl_info info;
        struct link_map *file = NULL;
        const char *call = (const char *)returns[i] - 1;
        if (dladdr1(call, &info, (void **)&file, RTLD_DL_LINKMAP) &&
            info.dli_fname != heap_library_path)
            site->frames[site->depth++] =
                (struct heap_frame){*file->l_name ? heap_file_index(file->l_name) : program,
                                    (uintptr_t)call - file->l_addr};
    }
}

void heap_sites_record(struct heap_block *block, uint32_t program)
{
    if (!(block->weight = draw_weight(block->size)))
        return;
    void *returns[OWN_FRAMES + HEAP_FRAMES];
    int depth = backtrace(returns, OWN_FRAMES + HEAP_FRAMES);
    uint64_t hash = program;
    for (int i = 0; i < depth; i++)
        hash = heap_mix(hash + (uintptr_t)returns[i]);
    for (uint64_t probe = 0; probe < MOST_PROBES && !block->site; probe++) {
        uint32_t index = 1 + (uint32_t)(((hash >> 16) + probe) % (HEAP_MOST_SITES - 1));
        bool fresh = false;
        if (claim(&heap_counts->sites[index].hash, hash | 1, &fresh))
            block->site = index;
        if (fresh)
            describe(&heap_counts->sites[index], returns, depth, program);
    }
    heap_counts->recorded++;
    heap_counts->sites[block->site].calls += block->weight;
    heap_counts->sites[block->site].bytes += block->weight * block->size;
}

/* A new peak would have to copy what every site holds. Instead a site keeps its old figure when it
 * first changes after one. */
void heap_sites_hold(const struct heap_block *block, int sign)
{
    struct heap_site *site = &heap_counts->sites[block->site];
    if (!block->weight)
        return;
    if (site->peaks != heap_counts->peaks) {
        site->peaks = heap_counts->peaks;
        site->held_at_peak = site->held;
    }
    site->held += sign * (int64_t)(block->weight * block->size);
}
