# The figures of docs/changes.md and docs/bisect.md. The methods were tuned on other seeds than
# these. The live bisections need a quiet machine, and go on from where they stopped.

CHANGES_SEED ?= 910001
BISECT_SEED ?= 900001
SERIES ?= 5000
ASV_SERIES ?= 300
RECORD_SECONDS ?= 55
TRIES ?= 20
SIMULATED_TRIES ?= 1000
# One that can import asv: by default the one beside the program, which ASV may name.
PYTHON ?= $(firstword $(wildcard $(dir $(realpath $(shell command -v $(or $(ASV),asv))))python3) python3)
HISTORY_TOOLS := build/history/changes/cases build/history/changes/speed \
	build/history/changes/record build/history/changes/recorded build/history/bisect/simulate

.PHONY: bench-changes bench-bisect history-tools
bench-changes:
	@scripts/deps build bench-changes
	@$(MAKE) -j$(JOBS) history-tools
	build/history/changes/speed
	build/history/changes/cases $(SERIES) $(CHANGES_SEED) | $(PYTHON) bench/changes/score.py $(ASV_SERIES)
	build/history/changes/record $(RECORD_SECONDS) | build/history/changes/recorded

bench-bisect:
	@scripts/deps build node
	@$(MAKE) -j$(JOBS) build/tare history-tools
	node bench/bisect/live.js $(TRIES) $(BISECT_SEED)
	build/history/bisect/simulate $(SIMULATED_TRIES) $(BISECT_SEED)

history-tools: $(HISTORY_TOOLS)

$(HISTORY_TOOLS): build/history/%: build/obj/bench/%.o \
		$(patsubst %,build/obj/tests/unit/support/%.o,series simulate suspects) \
		$(patsubst %.c,build/obj/%.o,$(filter common/% verdict/%, \
		$(filter-out common/report/% common/base/embedded.c,$(SOURCES))))
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TARE_LIBS) -o $@
