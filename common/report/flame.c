/* A run's profiles as differential flame graphs, in one SVG file without scripts. A frame is as
 * wide as its cost on the head, and coloured by how its own cost changed. */
#include <math.h>
#include <stdlib.h>

#include "common/base/strmap.h"
#include "common/model/profile.h"
#include "common/report/report.h"
#include "common/report/wording.h"
#include "common/report/xml.h"

enum { WIDTH = 1200, MARGIN = 10, ROW = 18, HEADING = 52, LETTER = 7 };

#define LEAST_WIDTH 0.3
#define LEAST_SHOWN_GAIN 0.05

struct frame {
    char *name;
    size_t parent; /* the first frame is the parent of the roots, and is not drawn */
    int depth;
    double own[SIDE_COUNT], whole[SIDE_COUNT];
    double left, filled; /* in percent: where it starts, and what its callees so far take */
};

/* Callers come before what they call. */
struct flame {
    struct frame *frames;
    size_t count;
    int depth;
    double largest_gain;
};

static void add_stack(struct flame *flame, struct strmap *by_path, const struct profile_row *row)
{
    size_t index = 0;
    for (const char *name = row->name; *name;) {
        size_t length = strcspn(name, ";"), parent = index;
        char *path = str_slice(row->name, (size_t)(name - row->name) + length);
        if (!strmap_get(by_path, path, &index)) {
            struct frame frame = {.name = str_slice(name, length),
                                  .parent = parent,
                                  .depth = flame->frames[parent].depth + 1};
            strmap_put(by_path, path, index = flame->count);
            *MEM_PUSH(flame->frames, flame->count) = frame;
        }
        free(path);
        name += length + (name[length] != '\0');
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        flame->frames[index].whole[side] = flame->frames[index].own[side] += row->cost[side];
}

static void flame_init(struct flame *flame, const struct profile *profile)
{
    struct strmap by_path = {0};
    (void)MEM_PUSH(flame->frames, flame->count);
    for (size_t i = 0; i < profile->stack_count; i++)
        add_stack(flame, &by_path, &profile->stacks[i]);
    strmap_release(&by_path);
    for (size_t i = flame->count; i-- > 1;)
        for (int side = 0; side < SIDE_COUNT; side++)
            flame->frames[flame->frames[i].parent].whole[side] += flame->frames[i].whole[side];
    for (size_t i = 1; i < flame->count; i++) {
        struct frame *frame = &flame->frames[i], *parent = &flame->frames[frame->parent];
        frame->left = parent->left + parent->filled;
        parent->filled += frame->whole[SIDE_HEAD];
        bool seen =
            frame->whole[SIDE_HEAD] * WIDTH >= LEAST_WIDTH * flame->frames[0].whole[SIDE_HEAD];
        if (seen && frame->depth > flame->depth)
            flame->depth = frame->depth;
        flame->largest_gain =
            fmax(flame->largest_gain, fabs(frame->own[SIDE_HEAD] - frame->own[SIDE_BASE]));
    }
}

static void flame_release(struct flame *flame)
{
    for (size_t i = 0; i < flame->count; i++)
        free(flame->frames[i].name);
    free(flame->frames);
}

static void put_label(struct buf *out, const struct frame *frame, double gain, double width)
{
    struct buf label = {0};
    size_t room = (size_t)(fmax(width - 6, 0) / LETTER);
    /* The figure comes first, so that colour is not all that tells a gain. */
    if (fabs(gain) >= LEAST_SHOWN_GAIN)
        buf_printf(&label, "%+.1f ", gain);
    wording_line(&label, frame->name);
    if (label.size > room) {
        size_t kept = room < 4 ? 0 : room - 1;
        while (kept && (label.data[kept] & 0xc0) == 0x80)
            kept--;
        buf_truncate(&label, kept);
        buf_puts(&label, kept ? "…" : "");
    }
    xml_append_text(out, buf_text(&label));
    buf_release(&label);
}

static void put_frame(struct buf *out, const struct flame *flame, const struct frame *frame,
                      int top)
{
    double unit = (WIDTH - 2 * MARGIN) / flame->frames[0].whole[SIDE_HEAD];
    double x = MARGIN + frame->left * unit, width = frame->whole[SIDE_HEAD] * unit;
    if (!(width >= LEAST_WIDTH))
        return;
    int y = top + (flame->depth - frame->depth) * ROW;
    double gain = frame->own[SIDE_HEAD] - frame->own[SIDE_BASE];
    int pale = 228 - (int)(120 * fabs(gain) / fmax(flame->largest_gain, 1)),
        full = 228 + (228 - pale) / 5;
    buf_puts(out, "<g><title>");
    xml_append_text(out, frame->name);
    buf_printf(
        out,
        ": %+.2f. Its own cost: %.2f%% on the base, %.2f%% on the head. With its callees: %.2f%% "
        "and %.2f%%.</title><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" "
        "fill=\"rgb(%d,%d,%d)\" stroke=\"white\" stroke-width=\"0.5\"/>"
        "<text x=\"%.1f\" y=\"%d\">",
        gain, frame->own[SIDE_BASE], frame->own[SIDE_HEAD], frame->whole[SIDE_BASE],
        frame->whole[SIDE_HEAD], x, y, width, ROW - 1, gain > 0 ? full : pale,
        gain > 0 ? pale : (pale + 228) / 2, gain > 0 ? pale : full, x + 3, y + ROW - 5);
    put_label(out, frame, gain, width);
    buf_puts(out, "</text></g>\n");
}

static void put_line(struct buf *out, int y, const char *weight, const char *text)
{
    buf_printf(out, "<text x=\"%d\" y=\"%d\" font-weight=\"%s\">", MARGIN, y, weight);
    xml_append_text(out, text);
    buf_puts(out, "</text>\n");
}

/* Returns where the next one starts. */
static int put_profile(struct buf *out, const struct profile *profile, int top)
{
    struct flame flame = {0};
    struct buf title = {0};
    flame_init(&flame, profile);
    wording_profile(&title, profile);
    /* Its frames may be too narrow for its name. */
    if (profile->function_count && profile->functions[0].clear &&
        profile_gain(profile->functions) > 0) {
        buf_puts(&title, ". Most was gained by ");
        wording_line(&title, profile->functions[0].name);
    }
    put_line(out, top + ROW + 4, "bold", title.data);
    put_line(out, top + 2 * ROW + 4, "normal",
             profile->error
                 ? profile->error
                 : "Width is the cost on the head. Red and + mark functions that gained, "
                   "blue and - those that lost, in percent of the base's whole cost.");
    for (size_t i = 1; i < flame.count; i++)
        put_frame(out, &flame, &flame.frames[i], top + HEADING);
    top += HEADING + flame.depth * ROW + MARGIN;
    flame_release(&flame);
    buf_release(&title);
    return top;
}

void report_flames(struct buf *out, const struct run *run, const struct report_options *options)
{
    (void)options;
    struct buf body = {0};
    int height = run->profile_count ? 0 : HEADING;
    if (!run->profile_count)
        put_line(&body, ROW + 4, "normal", "Nothing was profiled.");
    for (size_t i = 0; i < run->profile_count; i++)
        height = put_profile(&body, &run->profiles[i], height);
    buf_printf(out,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
               "viewBox=\"0 0 %d %d\" font-family=\"monospace\" font-size=\"11.5\">\n"
               "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n",
               WIDTH, height, WIDTH, height, buf_text(&body));
    buf_release(&body);
}

void report_variants_flames(struct buf *out, const struct variant_runs *table,
                            const struct report_options *options)
{
    struct run all = {0}; /* borrows all but the profiles' titles */
    for (const struct run *run = table->runs; run < table->runs + table->count; run++) {
        for (size_t i = 0; i < run->profile_count; i++) {
            struct profile *profile = MEM_PUSH(all.profiles, all.profile_count);
            *profile = run->profiles[i];
            profile->result = str_format("%s in %s", profile->result, run->variant);
        }
    }
    report_flames(out, &all, options);
    for (size_t i = 0; i < all.profile_count; i++)
        free(all.profiles[i].result);
    free(all.profiles);
}
