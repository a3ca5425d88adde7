# The sort, against PostgreSQL's. That does not tell its runs and passes, so only the time is kept.
build: make -j2 -C bench/alloc time memory
layouts: off
slices: off

benchmarks:
  - name: sort/{input}/{work_mem}
    run: bench/alloc/side generation sort --input {input} --work-mem {work_mem} | grep ms
    params: {input: [presorted, random], work_mem: [4MB, 16MB, 64MB]}
    format: lines
