# The figures of docs/sandbox.md and docs/profiling.md. Each takes a few minutes on a quiet machine.

.PHONY: bench-sandbox bench-profile
bench-sandbox bench-profile: bench-%:
	@scripts/deps build test node
	@$(MAKE) -j$(JOBS) build/tare
	node bench/$*/main.js
