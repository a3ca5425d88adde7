# `make deb` makes build/tare_VERSION_ARCH.deb for this machine's release of Debian or Ubuntu.
# `make test-deb` checks it, installs it in a throw-away copy of the system, and uses it there.

.PHONY: deb deb-package test-deb
deb:
	@scripts/deps build deb
	@$(MAKE) -j$(JOBS) build/tare
	@$(MAKE) -s deb-package

deb-package:
	@rm -rf build/deb
	@$(MAKE) install PREFIX=/usr DESTDIR=build/deb UNITDIR=/lib/systemd/system \
	    ZSHDIR=/usr/share/zsh/vendor-completions
	@packaging/debian/build build/deb build
