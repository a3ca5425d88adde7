/* The commands by which Tare calls itself. */
#include "cli/commands.h"
#include "cli/output.h"
#include "common/base/file.h"
#include "common/model/run.h"
#include "runner/agent/job.h"
#include "runner/exec/executor.h"
#include "runner/layouts/capture.h"

int spawner_main(int argc, char **argv)
{
    (void)argv;
    return argc == 1 ? supervisor_serve() : EXIT_BAD_INPUT;
}

/* Its arguments: the folder of records, then the linker's command line. */
int link_main(int argc, char **argv)
{
    struct error err;
    if (argc < 3)
        return EXIT_BAD_INPUT;
    return capture_link(argv[1], argv + 2, &err) ? output_error(&err) : 0;
}

/* A control character is shown as its picture (U+2400 on), so that it hides nothing from whoever
 * approves the diff. */
static json_t *visible_text(const char *bytes, size_t size)
{
    struct buf shown = {0};
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte < ' ' && byte != '\n' && byte != '\t')
            buf_printf(&shown, "\xe2\x90%c", 0x80 + byte);
        else
            buf_putc(&shown, (char)byte);
    }
    json_t *text = json_text(buf_text(&shown));
    buf_release(&shown);
    return text;
}

static json_t *series_to_json(const struct patch_series *series)
{
    json_t *list = json_array();
    for (const struct patch *patch = series->items; patch < series->items + series->count; patch++)
        json_array_append_new(list, json_pack("{so so so so}", "name", json_text(patch->name),
                                              "subject", json_text(patch->subject), "author",
                                              json_text(patch->author), "diff",
                                              visible_text(patch->diff.data, patch->diff.size)));
    return list;
}

static json_t *variables_to_json(const struct strlist *variables)
{
    json_t *list = json_array();
    for (size_t i = 0; i < variables->count; i++)
        json_array_append_new(list, visible_text(variables->items[i], strlen(variables->items[i])));
    return list;
}

static json_t *variants_to_json(const struct variants *variants)
{
    json_t *list = json_array();
    for (size_t i = 0; i < variants->count; i++) {
        const struct variant *variant = &variants->items[i];
        json_t *build =
            variant->build ? visible_text(variant->build, strlen(variant->build)) : json_null();
        json_array_append_new(
            list, json_pack("{so so so so so so}", "name", json_text(variant->name), "rev",
                            json_text(variant->rev), "patches", series_to_json(&variant->patches),
                            "build", build, "env", variables_to_json(&variant->env), "run_env",
                            variables_to_json(&variant->run_env)));
    }
    return list;
}

int decode_main(int argc, char **argv)
{
    (void)argc, (void)argv;
    struct buf text = {0};
    struct patch_series patches = {0}, both = {0};
    struct variants variants = {0};
    struct error err;
    json_t *inputs =
        file_read("/dev/stdin", &text, &err) ? NULL : json_parse("", text.data, text.size, &err);
    buf_release(&text);
    if (!inputs)
        return output_error(&err);
    int status = job_read_patches(&patches, &both, inputs, &err) ||
                 job_read_variants(&variants, inputs, &err);
    json_append(&text,
                json_pack("{so so so sO? so}", "patches", series_to_json(&patches), "both",
                          series_to_json(&both), "variants", variants_to_json(&variants), "config",
                          json_object_get(inputs, "config"), "error",
                          json_text(status ? err.message : NULL)),
                false);
    patch_series_release(&patches);
    patch_series_release(&both);
    variants_release(&variants);
    json_decref(inputs);
    return output_text(&text, 0);
}
