/* The blocks that a process holds, by address: a hash table with linear probing, in memory of its
 * own. A header before each block would be simpler, but would break a program that asks the real
 * allocator about one. */
#include <sys/mman.h>

#include "runner/exec/preload/heap.h"

enum { FIRST_CAPACITY = 4096 };

static struct heap_block *slots;
static size_t capacity, count; /* the capacity is a power of two, and at most half is used */

static size_t home_of(uintptr_t address)
{
    return (size_t)(heap_mix(address) >> 16) & (capacity - 1);
}

/* Its slot, or the free one where it belongs. */
static size_t find(uintptr_t address)
{
    size_t at = home_of(address);
    while (slots[at].address && slots[at].address != address)
        at = (at + 1) & (capacity - 1);
    return at;
}

static bool grow(void)
{
    struct heap_block *old = slots;
    size_t old_capacity = capacity, wanted = capacity ? 2 * capacity : FIRST_CAPACITY;
    void *memory = mmap(NULL, wanted * sizeof *slots, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    slots = memory;
    capacity = wanted;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].address)
            slots[find(old[i].address)] = old[i];
    if (old)
        munmap(old, old_capacity * sizeof *slots);
    return true;
}

bool heap_blocks_put(struct heap_block block)
{
    if (2 * (count + 1) > capacity && !grow())
        return false;
    slots[find(block.address)] = block;
    count++;
    return true;
}

struct heap_block heap_blocks_take(uintptr_t address)
{
    size_t gap = capacity ? find(address) : 0, mask = capacity - 1;
    if (!capacity || !slots[gap].address)
        return (struct heap_block){0};
    struct heap_block block = slots[gap];
    /* A later block moves into the gap unless that lies before its home. */
    for (size_t at = (gap + 1) & mask; slots[at].address; at = (at + 1) & mask) {
        if (((at - home_of(slots[at].address)) & mask) >= ((at - gap) & mask)) {
            slots[gap] = slots[at];
            gap = at;
        }
    }
    slots[gap].address = 0;
    count--;
    return block;
}
