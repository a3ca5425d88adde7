# Slurm's tests, and how many runners a server carries.

.PHONY: test-slurm bench-runners
test-slurm:
	@scripts/deps build test test-slurm node
	@tests/slurm/cluster unpack
	@$(MAKE) -j$(JOBS) build/tare
	node --test tests/slurm/*.test.js

bench-runners:
	@scripts/deps build test node
	@$(MAKE) -j$(JOBS) build/tare
	node bench/runners/main.js $(RUNNERS)
