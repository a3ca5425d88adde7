benchmarks: [{name: a, run: b, metric: instructions, timeout: 5s}]
