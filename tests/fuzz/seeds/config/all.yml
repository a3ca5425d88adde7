build: make
threshold: 2%
budget: 1m30s
layouts: auto
benchmarks:
  - &first
    name: fifo/{size}/{kind}
    run: ./bench {size} {kind}
    params: {size: [8, 16], kind: [a, b]}
    format: lines
    inputs: ["data/*"]
    also: [cpu, memory]
    results:
      passes: {exact: true, better: lower, gate: false}
  - <<: *first
    name: again/{size}/{kind}
  - name: served
    run: |
      client -p $TARE_PORT
    format: regex
    pattern: 'took (?<ms>\d+)'
    min_pairs: 4
    cpus: all
    service: {setup: init, start: serve, ready: ping, stop: halt, restart_every: 3}
