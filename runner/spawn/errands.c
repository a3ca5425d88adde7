#include "runner/spawn/errands.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/process.h"
#include "runner/layouts/stock.h"
#include "runner/measure/instructions.h"
#include "runner/measure/service.h"
#include "runner/measure/survey.h"

errand *const errands[] = {
    /* files */
    errand_file_exists, errand_remove_file, errand_remove_tree, errand_read_file,
    errand_empty_folder, errand_find_program,
    /* layouts */
    stock_settle, stock_open, stock_install, stock_take_opened, stock_stop_watching, stock_probe,
    stock_has_set, stock_link_set,
    /* measuring */
    survey_glob, instructions_probe, instructions_collect, service_make_folder, service_try_port,
    service_find_processes, service_terminate, NULL};

int errand_file_exists(struct desk *desk, char *const *words, struct buf *reply, struct error *err)
{
    (void)desk, (void)reply;
    return file_exists(words[0]) ? 0 : error_errno(err, "cannot find %s", words[0]);
}

int errand_remove_file(struct desk *desk, char *const *words, struct buf *reply, struct error *err)
{
    (void)desk, (void)reply;
    return unlink(words[0]) ? error_errno(err, "cannot remove %s", words[0]) : 0;
}

int errand_remove_tree(struct desk *desk, char *const *words, struct buf *reply, struct error *err)
{
    (void)desk, (void)reply, (void)err;
    dir_remove(words[0]);
    return 0;
}

int errand_read_file(struct desk *desk, char *const *words, struct buf *reply, struct error *err)
{
    (void)desk;
    return file_read_regular(words[0], reply, err);
}

int errand_empty_folder(struct desk *desk, char *const *words, struct buf *reply, struct error *err)
{
    (void)desk, (void)reply;
    dir_remove(words[0]);
    return dir_make(words[0], err);
}

int errand_find_program(struct desk *desk, char *const *words, struct buf *reply, struct error *err)
{
    (void)desk, (void)reply;
    char *path = process_find(words[0]);
    int status = path ? 0 : error_set(err, ERROR_SYSTEM, "%s is not installed", words[0]);
    free(path);
    return status;
}
