window.BENCHMARK_DATA = {"lastUpdate": 1, "entries": {"Suite": [
 {"commit": {"id": "4be1aa0", "message": "Start\n\nBody", "timestamp": "2025-03-01T12:00:00+01:00"}, "date": 1740826800000, "tool": "go",
  "benches": [{"name": "BenchmarkSort - ns/op", "value": 12, "unit": "ns/op"}]},
 {"commit": {"id": "9c07bb1"}, "tool": "customBiggerIsBetter", "benches": [{"name": "fifo", "value": 7, "unit": "points"}]}]}}
