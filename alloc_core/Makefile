# alloc_core builds, tests and installs on its own.
#   make          the library, and its checking twin
#   make bench    build/bench, which reaches the library by calls, as it would any other allocator
#   make bench-inline    build/bench-inline, with the header's fast paths
#   make test     needs cmocka, valgrind and a C++ compiler
#   make install  honours PREFIX and DESTDIR

VERSION := 1.1.0
PREFIX ?= /usr/local
CFLAGS ?= -O2
BUILD ?= build

COMPILE = $(CC) -std=c11 -D_GNU_SOURCE -Wall -Wextra -Iinclude -MMD -MP $(CPPFLAGS)

SOURCES := $(sort $(wildcard src/*.c))
BENCH_SOURCES := $(sort $(wildcard bench/*.c))

.PHONY: all bench bench-inline test install clean
all: $(BUILD)/liballoc_core.a $(BUILD)/liballoc_core_checking.a
bench: $(BUILD)/bench
bench-inline: $(BUILD)/bench-inline

# $(call variant,FOLDER,ARCHIVE,FLAGS): one way to compile the library.
define variant
$(BUILD)/$(1)/%.o: %.c
	@mkdir -p $$(@D)
	$$(COMPILE) $(3) -c $$< -o $$@
$(BUILD)/$(2): $(SOURCES:%.c=$(BUILD)/$(1)/%.o)
	$$(RM) $$@
	$$(AR) rcs $$@ $$^
endef

$(eval $(call variant,release,liballoc_core.a,$$(CFLAGS)))
$(eval $(call variant,checking,liballoc_core_checking.a,$$(CFLAGS) -g -DAC_CHECKING))

$(BUILD)/calls/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(CFLAGS) -DAC_NO_FAST_PATHS -c $< -o $@

$(BUILD)/bench: $(BENCH_SOURCES:%.c=$(BUILD)/calls/%.o) $(BUILD)/liballoc_core.a
$(BUILD)/bench-inline: $(BENCH_SOURCES:%.c=$(BUILD)/release/%.o) $(BUILD)/liballoc_core.a
$(BUILD)/bench $(BUILD)/bench-inline:
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread $^ -o $@

# Every test runs twice under ASan and UBSan: on the plain code, and on the checking build.
TESTS := contexts chunks spares model cache sort
TESTS += limit
TESTS += eviction
SANITIZE ?= -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
TEST_LIBS = -Wl,--wrap=malloc,--wrap=realloc $(shell pkg-config --libs cmocka)
TEST_HELPERS := support model_run

# $(call suite,FOLDER,TESTS)
define suite
$(1)_PROGRAMS := $(patsubst %,$(BUILD)/$(1)/test_%,$(2))
$$($(1)_PROGRAMS): $(BUILD)/$(1)/%: $(BUILD)/$(1)/tests/%.o \
		$(TEST_HELPERS:%=$(BUILD)/$(1)/tests/%.o) $(BUILD)/$(1)/library.a
	$$(CC) $$(SANITIZE) $$^ $$(TEST_LIBS) -o $$@
.PHONY: test-$(1)
test-$(1): $$($(1)_PROGRAMS)
	@for program in $$^; do echo $$$$program; $$$$program || exit; done
endef

$(eval $(call variant,plain,plain/library.a,$$(SANITIZE)))
$(eval $(call variant,checked,checked/library.a,$$(SANITIZE) -DAC_CHECKING))
$(eval $(call suite,plain,$(TESTS)))
$(eval $(call suite,checked,$(TESTS) misuse))

test: test-plain test-checked all bench bench-inline
	+tests/programs.sh $(BUILD)

install: all
	install -d $(DESTDIR)$(PREFIX)/include $(DESTDIR)$(PREFIX)/lib/pkgconfig
	install -m 644 include/*.h $(DESTDIR)$(PREFIX)/include
	for name in alloc_core alloc_core_checking; do \
		install -m 644 $(BUILD)/lib$$name.a $(DESTDIR)$(PREFIX)/lib && \
		sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' -e "s|@NAME@|$$name|" \
			alloc_core.pc.in >$(DESTDIR)$(PREFIX)/lib/pkgconfig/$$name.pc || exit; \
	done

clean:
	$(RM) -r $(BUILD)

-include $(wildcard $(BUILD)/*/*/*.d)
