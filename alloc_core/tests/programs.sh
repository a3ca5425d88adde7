#!/bin/sh
# programs.sh BUILD: tests the benchmark program, and the installed library, as a user meets them.
set -eu

build=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect STATUS PATTERN COMMAND...
expect() {
    wanted=$1 pattern=$2 status=0
    shift 2
    "$@" >"$scratch/output" 2>&1 || status=$?
    if [ "$status" != "$wanted" ] || ! grep -Eq -- "$pattern" "$scratch/output"; then
        echo "FAILED: $* gave status $status, not $wanted with /$pattern/:"
        cat "$scratch/output"
        exit 1
    fi
}

bench=$build/bench
for kind in allocset generation slab; do
    for keep in 0 63 64 65 1MB; do
        expect 0 '^[0-9.e+]+ tps$' "$bench" fifo --context $kind --keep $keep --total 1MB --full
    done
    expect 0 '^[0-9.]+ ms$' "$bench" pairs --context $kind --size 32768
done
expect 0 ' ns$' "$bench" reset --context bump
expect 0 ' ns$' "$bench" mixed --context allocset
expect 0 ' ns$' "$bench" mixed --context allocset --threads 2
expect 0 ' tps$' "$bench-inline" fifo
for access in hit miss churn; do
    expect 0 ' ns$' "$bench" cache --access $access --limit 512kB
done
expect 0 '^passes 2 passes$' "$bench" sort --work-mem 256kB --tuples 30000 --input random
expect 2 'at least 8' "$bench" fifo --chunk 7
expect 2 'larger than --total' "$bench" fifo --keep 2GB
expect 2 'whole number' "$bench" fifo --chunk -8
expect 2 'whole number' "$bench" fifo --keep 99999999999999999999GB
expect 2 'needs a value' "$bench" fifo --chunk
expect 2 'no option' "$bench" fifo --size 8
expect 2 'bump context cannot' "$bench" pairs --context bump
expect 2 'must be 1 or 2' "$bench" mixed --threads 3
expect 2 'unknown workload' "$bench" lifo
expect 3 'sort failed' env TMPDIR="$scratch/absent" "$bench" sort

# The README's example, built against the installed files alone.
make -s install BUILD="$build" PREFIX="$scratch/prefix" DESTDIR=
export PKG_CONFIG_PATH="$scratch/prefix/lib/pkgconfig"
awk '/^```$/ { copying = 0 } copying; /^```c$/ { copying = 1 }' README.md >"$scratch/example.c"
# compile PACKAGE NAME
compile() {
    # shellcheck disable=SC2046 # the flags are words
    ${CC:-cc} -Wall -Wextra -Werror "$scratch/$2.c" $(pkg-config --cflags --libs "$1") -o "$scratch/$2"
}
compile alloc_core example
expect 0 '^total: ' "$scratch/example"

compile alloc_core_checking example
expect 0 '^total: ' valgrind --quiet --error-exitcode=9 --leak-check=full "$scratch/example"
cat >"$scratch/stale.c" <<'END'
#include <alloc_core.h>
int main(void)
{
    char *text = ac_strdup(ac_context_new(NULL, NULL), "stale");
    ac_free(text);
    return *text;
}
END
compile alloc_core_checking stale
expect 9 'Invalid read' valgrind --quiet --error-exitcode=9 "$scratch/stale"

# Objects from version 1.0's header work beside new ones, in C and C++, with either library.
strict="-Wall -Wextra -Wconversion -Wshadow -pedantic -Werror"
for compiler in "${CC:-cc} -std=c99 -O0" "${CC:-cc} -std=c11 -O2" "${CXX:-c++} -x c++ -std=c++11 -O2"; do
    # shellcheck disable=SC2086 # the flags are words
    $compiler $strict -Itests/version-1.0 -c tests/mixed_headers.c -o "$scratch/old.o"
    # shellcheck disable=SC2086
    $compiler $strict -I"$scratch/prefix/include" -DCURRENT -c tests/mixed_headers.c -o "$scratch/new.o"
    for library in alloc_core alloc_core_checking; do
        ${CXX:-c++} "$scratch/old.o" "$scratch/new.o" -L"$scratch/prefix/lib" -l$library -o "$scratch/mixed"
        expect 0 '^both agree$' "$scratch/mixed"
    done
done
# Deleting a context leaves none of its spares behind, not even reachable ones.
expect 0 '^both agree$' valgrind --quiet --error-exitcode=9 --leak-check=full \
    --errors-for-leak-kinds=all "$scratch/mixed"

# With no variable of its own, the library has nothing to mend at a fork or at a thread's exit.
size -A "$scratch/prefix/lib/liballoc_core.a" >"$scratch/sections"
expect 1 '^0$' grep -Ec '^\.(t?data|t?bss|data\.rel|data\.rel\.local) +[1-9]' "$scratch/sections"
echo "programs: ok"
