# `make bench-data` gives the figures of docs/data.md: bytes per run, and what copies cost.

.PHONY: bench-data
bench-data:
	@scripts/deps build bench-data node
	@$(MAKE) -j$(JOBS) build/tare
	node bench/data/main.js
