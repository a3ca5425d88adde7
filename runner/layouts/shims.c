#include "runner/layouts/shims.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "runner/layouts/capture.h"
#include "runner/layouts/lto.h"

/* gcc names itself in COLLECT_GCC; clang does not, and its linker is the one on PATH. */
#define FIND_REAL                                                                                  \
    "#!/bin/sh\n"                                                                                  \
    "real=${0##*/}\n"                                                                              \
    "[ -z \"$COLLECT_GCC\" ] || real=$(\n"                                                         \
    "    unset COMPILER_PATH\n"                                                                    \
    "    [ -z \"$TARE_COMPILER_PATH\" ] || export COMPILER_PATH=\"$TARE_COMPILER_PATH\"\n"         \
    "    exec \"$COLLECT_GCC\" \"-print-prog-name=$real\"\n"                                       \
    ")\n"

/* Keeping the checkout's path out of the debug information lets equal sources give equal bytes. */
static const char compiler[] =
    FIND_REAL "exec \"$real\" \"$@\" -ffunction-sections \"-fdebug-prefix-map=$TARE_CHECKOUT=.\"\n";

/* gcc's collect2 looks for the linker in the folders of -B first, which is how rustc gets its own
 * lld. The shims go ahead of those, and the linker's shim searches them in turn. */
static const char collect2[] = FIND_REAL
    "export TARE_LINKER_PATH=\"$COMPILER_PATH\" COMPILER_PATH=\"${0%/*}:$COMPILER_PATH\"\n"
    "exec \"$real\" \"$@\"\n";

/* The added option has LLVM keep the objects of link-time optimisation. */
static const char linker[] = FIND_REAL
    "IFS=:\n"
    "for dir in $TARE_LINKER_PATH; do\n"
    "    found=$dir/${0##*/}\n"
    "    if [ -x \"$found\" ] && ! [ \"$found\" -ef \"$0\" ]; then real=$found; break; fi\n"
    "done\n"
    "unset IFS TARE_LINKER_PATH\n"
    "[ -n \"$TARE_LINKS\" ] || exec \"$real\" \"$@\"\n"
    "objects=$TARE_LINKS/.lto-$$ keep= no_cache=\n"
    "export " LTO_OBJECTS_VARIABLE "=\"$objects\"\n"
    "case \"$0 $*\" in\n"
    "*obj-path* | *index-only*) ;;\n"
    "*/LLVMgold.so*) keep=-plugin-opt=obj-path=$objects/llvm ;;\n"
    "*/ld.lld\\ *) keep=--lto-obj-path=$objects/llvm no_cache=--thinlto-cache-dir= ;;\n"
    "esac\n"
    "[ -z \"$keep\" ] || mkdir -p \"$objects\" || keep=\n"
    "\"$real\" \"$@\" ${keep:+\"$keep\"} $no_cache\n"
    "status=$?\n"
    "[ $status != 0 ] || \"$TARE_SELF\" " CAPTURE_COMMAND " \"$TARE_LINKS\" \"$real\" \"$@\"\n"
    "[ ! -d \"$objects\" ] || rm -rf \"$objects\"\n"
    "exit $status\n";

/* It prints the objects of gcc's link-time optimisation, which the linker then removes. */
static const char lto_wrapper[] = FIND_REAL
    "dir=$" LTO_OBJECTS_VARIABLE " count=100000\n"
    "[ -n \"$dir\" ] && mkdir -p \"$dir\" || exec \"$real\" \"$@\"\n"
    "objects=$(\"$real\" \"$@\") || exit\n"
    "printf %s \"${objects:+$objects\n"
    "}\" | while read -r object; do\n"
    "    count=$((count + 1))\n"
    "    ln \"$object\" \"$dir/gcc-$count.o\" 2>/dev/null || cp \"$object\" \"$dir/gcc-$count.o\"\n"
    "    printf '%s\\n' \"$object\"\n"
    "done\n";

/* GOFLAGS is set here and not for the whole build, since Makefiles use that name for their own
 * ends. Go before 1.18 reads no quotes in it. */
static const char go[] =
    "#!/bin/sh\n"
    "bin=${0%/*} rest=:$PATH:\n"
    "case $rest in *\":$bin:\"*) rest=${rest%%\":$bin:\"*}:${rest#*\":$bin:\"} ;; esac\n"
    "rest=${rest#:}\n"
    "export PATH=\"${rest%:}\"\n"
    "flags=$(go env GOFLAGS 2>/dev/null) tool=${bin%/*}/go-tool\n"
    "case \"$1 $flags\" in\n"
    "env\\ * | *-toolexec*) exec go \"$@\" ;;\n"
    "esac\n"
    "case $tool in *\\ *) tool=\"\\\"-toolexec='$tool'\\\"\" ;; *) tool=-toolexec=$tool ;; esac\n"
    "GOFLAGS=\"$flags $tool\" exec go \"$@\"\n";

/* With cgo, Go's linker runs the system's, and only the outer command can be repeated. */
static const char go_tool[] =
    "#!/bin/sh\n"
    "[ \"${1##*/}\" = link ] && [ \"$2\" != -V=full ] && [ -n \"$TARE_LINKS\" ] || exec \"$@\"\n"
    "TARE_LINKS= \"$@\" || exit\n"
    "\"$TARE_SELF\" " CAPTURE_COMMAND " \"$TARE_LINKS\" \"$@\"\n"
    "exit 0\n";

/* clang compiles in its own process, and takes more flags this way; "#" keeps it quiet. */
static const char clang_options[] =
    "CCC_OVERRIDE_OPTIONS=# ^-ffunction-sections ^-fdebug-compilation-dir=. ^-Qunused-arguments";

static const struct {
    const char *name, *script;
} shims[] = {{"cc1", compiler},  {"cc1plus", compiler},        {"f951", compiler},
             {"lto1", compiler}, {"lto-wrapper", lto_wrapper}, {"collect2", collect2},
             {"ld", linker},     {"ld.bfd", linker},           {"ld.gold", linker},
             {"ld.lld", linker}, {"ld.mold", linker}};

static int write_script(const char *dir, const char *name, const char *script, struct error *err)
{
    char *path = str_format("%s/%s", dir, name);
    int status = file_write(path, script, strlen(script), 0755, err);
    free(path);
    return status;
}

int shims_write_go(const char *dir, const char *tool_shim, struct error *err)
{
    char *bin = str_format("%s/bin", dir);
    bool failed = dir_make(bin, err) || write_script(bin, "go", go, err) ||
                  write_script(dir, "go-tool", tool_shim, err);
    free(bin);
    return failed ? -1 : 0;
}

int shims_write(const char *dir, const char *self, struct error *err)
{
    int status = shims_write_go(dir, go_tool, err);
    for (size_t i = 0; i < COUNT_OF(shims) && !status; i++)
        status = write_script(dir, shims[i].name, shims[i].script, err);
    char *link = str_format("%s/tare", dir);
    unlink(link);
    if (!status && symlink(self, link))
        status = error_errno(err, "cannot make %s", link);
    free(link);
    return status;
}

void shims_describe(struct buf *text)
{
    buf_printf(text, "%s\n%s%s", clang_options, go, go_tool);
    for (size_t i = 0; i < COUNT_OF(shims); i++)
        buf_printf(text, "%s\n%s", shims[i].name, shims[i].script);
}

/* Where Go is not installed, a build must not find a `go`. */
void shims_use_go(struct strlist *env, const char *dir)
{
    const char *path = getenv("PATH");
    for (size_t i = 0; i < env->count; i++)
        if (text_starts_with(env->items[i], "PATH="))
            path = env->items[i] + strlen("PATH=");
    char *real = path ? process_find_in(path, "go") : NULL;
    if (real)
        strlist_adopt(env, str_format("PATH=%s/bin:%s", dir, path));
    free(real);
}

void shims_use(struct strlist *env, const char *dir, const char *checkout, const char *records_dir)
{
    shims_use_go(env, dir);
    const char *own_path = getenv("COMPILER_PATH");
    strlist_adopt(env, str_format("COMPILER_PATH=%s%s%s", dir, own_path ? ":" : "",
                                  own_path ? own_path : ""));
    strlist_adopt(env, str_format("TARE_COMPILER_PATH=%s", own_path ? own_path : ""));
    strlist_adopt(env, str_format("TARE_CHECKOUT=%s", checkout));
    strlist_adopt(env, str_format("TARE_LINKS=%s", records_dir));
    strlist_adopt(env, str_format(SHIMS_SELF_VARIABLE "=%s/tare", dir));
    strlist_add(env, clang_options);
}
