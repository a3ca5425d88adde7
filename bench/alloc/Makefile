# Builds alloc_core's workloads once for each contender: build/time/NAME prints a speed, and
# build/memory/NAME a peak. With -fno-plt a rival is reached by one indirect call, as alloc_core is
# without its fast paths; -fno-builtin stops the compiler from removing a malloc and free.
# CONDA names a folder with PostgreSQL 18 and mimalloc 3; without it, those two are left out.

CORE := ../../alloc_core
CFLAGS ?= -O2

PROGRAMS := alloc_core inline glibc mimalloc2 jemalloc tcmalloc apr
PROGRAMS += $(if $(CONDA),mimalloc3)
EXTENSIONS := pg15.so $(if $(CONDA),pg18.so)

WORKLOADS := $(addprefix $(CORE)/bench/,fifo.c pairs.c reset.c mixed.c measure.c settings.c)
HEADERS := $(wildcard $(CORE)/bench/*.h $(CORE)/include/*.h heaps/*.h)
COMPILE = $(CC) -std=gnu11 -D_GNU_SOURCE -Wall -Wextra $(CFLAGS) -pthread -fno-plt \
	-fno-builtin-malloc -fno-builtin-free -I$(CORE)/bench -I. -DHEAP_HEADER='"$(HEAP)"' \
	$(if $(filter build/memory,$(@D)),-DWATCH_MEMORY) $(filter %.c %.a,$^) -o $@ $(FLAGS)

both = $(addprefix build/time/,$(1)) $(addprefix build/memory/,$(1))
MIMALLOC3 := -isystem $(CONDA)/include $(CONDA)/lib/libmimalloc.so -Wl,-rpath,$(CONDA)/lib

HEAP := heaps/malloc.h
$(call both,alloc_core inline): HEAP := contexts.h
$(call both,alloc_core): FLAGS := -I$(CORE)/include -DAC_NO_FAST_PATHS
$(call both,inline): FLAGS := -I$(CORE)/include
$(call both,mimalloc2): FLAGS := -lmimalloc
$(call both,mimalloc3): FLAGS := -DUSE_MI_MALLOC $(MIMALLOC3)
$(call both,jemalloc): FLAGS := -ljemalloc
$(call both,tcmalloc): FLAGS := -l:libtcmalloc_minimal.so.4
$(call both,apr): HEAP := heaps/apr.h
$(call both,apr): FLAGS = $(shell pkg-config --cflags --libs apr-1)
$(call both,$(EXTENSIONS)): HEAP := heaps/pg.h
$(call both,pg15.so): PG_BIN := /usr/lib/postgresql/15/bin
$(call both,pg18.so): PG_BIN := $(CONDA)/bin

.PHONY: time memory
time: $(addprefix build/time/,$(PROGRAMS) $(EXTENSIONS))
memory: $(addprefix build/memory/,$(PROGRAMS) $(EXTENSIONS))

$(call both,$(PROGRAMS)): $(CORE)/bench/main.c $(WORKLOADS) $(HEADERS)
	@mkdir -p $(@D)
	$(COMPILE)

$(call both,alloc_core inline): $(addprefix $(CORE)/bench/,contexts.c sort.c) build/liballoc_core.a

build/liballoc_core.a: $(wildcard $(CORE)/src/* $(CORE)/include/*)
	$(MAKE) -C $(CORE) BUILD=../bench/alloc/build ../bench/alloc/$@

# conda-forge builds against an old glibc, and its PostgreSQL asks for a header that is gone since.
build/xlocale.h:
	@mkdir -p $(@D)
	touch $@

$(call both,$(EXTENSIONS)): extension.c tuplesort.c $(WORKLOADS) $(HEADERS) build/xlocale.h
	@mkdir -p $(@D)
	$(COMPILE) -shared -fPIC -Wl,-Bsymbolic -idirafter build \
		-isystem $$($(PG_BIN)/pg_config --includedir-server)
