# `make bench-server` times every view of the dashboard on a large project; docs/history.md reports
# it. The project takes some 2.5 GB under build/bench-server/ while it runs.

COMMITS ?= 10000
BENCHMARKS ?= 200

.PHONY: bench-server
bench-server:
	@scripts/deps build test node
	@$(MAKE) -j$(JOBS) build/tare build/bench-server/generate
	rm -rf build/bench-server/big
	build/bench-server/generate build/bench-server/big $(COMMITS) $(BENCHMARKS)
	node bench/server/main.js build/bench-server/big; status=$$?; \
	    rm -rf build/bench-server/big; exit $$status

build/bench-server/generate: build/obj/bench/server/generate.o build/obj/build/generated/embedded.o \
		$(patsubst %.c,build/obj/%.o,$(filter-out cli/%,$(SOURCES)))
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TARE_LIBS) -o $@
