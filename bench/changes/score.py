"""Scores the lines of cases.c, and asv's step detection on the first ASV_COUNT of each kind.

Usage: cases COUNT SEED | python score.py ASV_COUNT
"""

import itertools
import json
import sys
import time

NEAR = 2

try:
    import asv
    from asv.step_detect import detect_steps
except ImportError:
    asv = None


def distance(values, left, right):
    """How many values, not counting gaps, part two places."""
    return sum(value is not None for value in values[min(left, right) : max(left, right)])


class Score:
    def __init__(self):
        self.series = self.found = self.false = 0

    def add(self, case, places):
        self.series += 1
        self.false += len(places) > len(case["truth"])
        self.found += all(
            any(distance(case["values"], place, true) <= NEAR for place in places)
            for true in case["truth"]
        )

    def cell(self, flat):
        if not self.series:
            return "not run"
        false = f"{100 * self.false / self.series:.1f}%"
        return false if flat else f"{100 * self.found / self.series:.1f}% ({false})"


def main():
    asv_count = int(sys.argv[1]) if asv else 0
    if not asv:
        print("asv is not installed here: `pip install asv`, or name its Python as PYTHON.\n")
    print(f"| series | noise | Tare | Tare, the first {asv_count} | asv, the same |")
    print("|---|---|---|---|---|")
    asv_seconds = []
    cases = map(json.loads, sys.stdin)
    for (shape, noise), group in itertools.groupby(cases, lambda c: (c["shape"], c["noise"])):
        whole, first, peer = Score(), Score(), Score()
        for case in group:
            whole.add(case, case["found"])
            if peer.series < asv_count:
                start = time.process_time()
                steps = detect_steps(case["values"])
                asv_seconds.append(time.process_time() - start)
                peer.add(case, [step[0] for step in steps[1:]])
                first.add(case, case["found"])
        cells = [score.cell(shape.startswith("flat")) for score in (whole, first, peer)]
        print("|", " | ".join([shape, noise, *cells]), "|", flush=True)
    if asv_seconds:
        mean_ms = 1000 * sum(asv_seconds) / len(asv_seconds)
        print(f"\nasv {asv.__version__} took {mean_ms:.1f} ms of CPU for a series of 200.")


main()
