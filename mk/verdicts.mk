# `make bench-verdicts` is the proof that docs/proof.md reports. It takes an hour on a quiet machine;
# PARTS picks some of it, and what is done is kept under build/verdicts/, so it can be resumed.

PARTS ?= live record simulate cost peers report long toolchains
VERDICT_TOOLS := build/verdicts/simulate build/verdicts/neighbour build/verdicts/long/chase

.PHONY: bench-verdicts verdict-tools
bench-verdicts:
	@scripts/deps build bench-verdicts node
	@$(MAKE) -j$(JOBS) verdict-tools
	$(if $(filter toolchains,$(PARTS)),scripts/with-toolchains) \
		node bench/verdicts/main.js $(foreach part,$(PARTS),$(part) \
			$(patsubst %,%-report,$(filter long toolchains,$(part))))

verdict-tools: build/tare $(VERDICT_TOOLS)

build/verdicts/simulate: build/obj/tests/unit/support/simulate.o \
		build/obj/tests/unit/support/simulate_group.o
$(VERDICT_TOOLS): build/verdicts/%: build/obj/bench/verdicts/%.o \
		$(patsubst %.c,build/obj/%.o,$(filter common/% verdict/%, \
		$(filter-out common/report/% common/base/embedded.c,$(SOURCES))))
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TARE_LIBS) -o $@
