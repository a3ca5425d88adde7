# Tare gates its own allocator. The budgets add up to under 4 minutes.
build: make -C alloc_core bench
threshold: 2%
budget: 4s

defaults:
  format: lines
  inputs: [alloc_core/build/bench]

benchmarks:
  - name: fifo/{context}/{size}
    run: alloc_core/build/bench fifo --context {context} --chunk {size}
    params:
      context: [generation, allocset, slab]
      size: [8, 16, 32, 64, 128, 256, 512, 1024, 2048]

  - name: pairs/{context}/{size}
    run: alloc_core/build/bench pairs --context {context} --size {size}
    params:
      context: [allocset, generation, slab]
      size: [800, 32768]

  - name: reset/{context}
    run: alloc_core/build/bench reset --context {context}
    params: {context: [bump, allocset, generation]}

  - name: mixed/{context}
    run: alloc_core/build/bench mixed --context {context}
    params: {context: [allocset, generation]}

  - name: cache/{access}/limit-off
    run: alloc_core/build/bench cache --access {access}
    params: {access: [hit, miss, churn]}

  - name: cache/{access}/limit-on
    run: alloc_core/build/bench cache --access {access} --limit 512kB
    params: {access: [hit, miss, churn]}

  - name: sort/{input}/{work_mem}
    run: alloc_core/build/bench sort --input {input} --work-mem {work_mem}
    params:
      input: [presorted, random]
      work_mem: [4MB, 8MB, 16MB, 64MB]
    budget: 6s
    results:
      passes: {exact: true, better: lower}
      runs: {exact: true, better: lower, gate: false}
      memory: {exact: true, better: lower, gate: false}
