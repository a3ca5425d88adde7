/* Usage: chase FILE
 * A few milliseconds of fixed work that needs the processor's cache. Appends to FILE when it began
 * and ended, in milliseconds on the monotonic clock. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { CELLS = 1 << 16, STEPS = 1000000 };

static uint32_t cells[CELLS];

static double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    for (uint32_t i = 0; i < CELLS; i++)
        cells[i] = (i * 1664525 + 1013904223) % CELLS;
    double start_ms = now_ms();
    volatile uint32_t at = 0;
    for (int i = 0; i < STEPS; i++)
        at = cells[at];
    double end_ms = now_ms();
    FILE *file = argc == 2 ? fopen(argv[1], "a") : NULL;
    if (!file)
        return 1;
    fprintf(file, "%.4f %.4f\n", start_ms, end_ms);
    return fclose(file) ? 1 : 0;
}
