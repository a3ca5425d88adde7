# The schema, its migrations and the dashboard are compiled into the executable.

EMBEDDED := schema.sql $(wildcard migrations/*.sql) \
	$(sort $(shell find web -type f ! -name '.*' ! -name '*.ts' 2>/dev/null))
GENERATED += build/generated/embedded.c

# A folder's time changes when a file is removed from it.
build/generated/embedded.c: scripts/embed $(EMBEDDED) $(shell find web migrations -type d 2>/dev/null)
	@mkdir -p $(@D)
	@scripts/embed $(EMBEDDED) >$@.new && mv $@.new $@
