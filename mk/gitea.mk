# `make test-gitea` takes pull requests through a real Gitea on loopback.

.PHONY: test-gitea
test-gitea:
	@scripts/deps build test node
	@scripts/gitea --install
	@$(MAKE) -j$(JOBS) build/tare
	node --test tests/gitea/*.test.js
