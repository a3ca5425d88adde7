# `make stress` shows what docs/reliability.md reports. It takes a quarter of an hour on a quiet
# machine; STRESS picks some of its parts.

STRESS ?= kills faults crowd webhooks memory limits threads

.PHONY: stress
stress:
	@scripts/deps build test stress node
	@$(MAKE) -j$(JOBS) build/tare build/tsan/tare build/bench-server/generate
	node bench/stress/main.js $(STRESS)
	@$(if $(filter file,$(origin STRESS)),$(MAKE) fuzz)

build/tsan/%.o: %.c | libraries
	@mkdir -p $(@D)
	@$(CC) $(TARE_CFLAGS) -O1 -g -fsanitize=thread -MMD -MP -c $< -o $@

build/tsan/tare: $(patsubst %.c,build/tsan/%.o,$(SOURCES) $(GENERATED))
	@$(CC) -fsanitize=thread $^ $(TARE_LIBS) -o $@

-include $(shell find build/tsan -name '*.d' 2>/dev/null)
