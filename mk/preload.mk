# The libraries that give a sliced benchmark its clock, and that count allocations, are compiled into
# the executable. They are loaded into users' programs, so they never get CFLAGS' sanitizers.

GENERATED += build/generated/preload.c

build/generated/virtual_clock.so: runner/exec/preload/clock.c runner/exec/virtual_clock.h
build/generated/heap.so: $(wildcard runner/exec/preload/heap*) runner/exec/heap_counts.h
# Without -fno-builtin the compiler takes malloc to be libc's, and to touch no variable of ours.
build/generated/heap.so: PRELOAD_FLAGS := -fvisibility=hidden -fno-builtin -pthread
build/generated/virtual_clock.so build/generated/heap.so:
	@mkdir -p $(@D)
	@$(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) -O2 -fPIC -shared -s -Wl,-z,now $(PRELOAD_FLAGS) \
		$(filter %.c,$^) -ldl -o $@

build/generated/preload.c: build/generated/virtual_clock.so build/generated/heap.so
	@for library in $^; do name=$$(basename $$library .so)_library; \
	    printf '%s\n' "__asm__(\".section .rodata; .globl $$name, $${name}_end; $$name:\\n\""; \
	    od -An -v -tu1 $$library | sed 's/^ *//; s/  */,/g; s/.*/".byte &\\n"/'; \
	    echo "\"$${name}_end: .text\");"; done >$@.new && mv $@.new $@
