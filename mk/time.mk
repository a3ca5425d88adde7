# `tare time` against hyperfine: see docs/time.md. It needs a quiet machine.

.PHONY: bench-time
bench-time:
	@scripts/deps build node bench-time
	@$(MAKE) -j$(JOBS) build/tare
	node bench/time/main.js
