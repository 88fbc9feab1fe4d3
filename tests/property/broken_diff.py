"""test_policies.py can fail: it does when diff skips any one section. `make test-broken-diff`."""

import os

from policy_pairs import Disagreement, Walker
from policy_sections import SECTIONS

PAIRS = int(os.environ.get("PAIRS", "2000"))
TAGS = [tag for section in SECTIONS for tag in section.tags]


def failing_pair(uncompared, pairs):
    walker = Walker("testing/bullec", uncompared)
    try:
        walker.compare(pairs)
        return None
    except Disagreement:
        return walker.counts["pairs"] + 1


print(f"1..{len(TAGS) + 1}")
failures = [failing_pair(tag, PAIRS) for tag in TAGS]
for number, (tag, pair) in enumerate(zip(TAGS, failures), 1):
    print(f"ok {number} pair {pair} fails when diff skips {tag}" if pair else
          f"not ok {number} {PAIRS} pairs pass though diff skips {tag}")
last = max(pair or 1 for pair in failures)
print("not ok" if failing_pair("nothing", last) else "ok", len(TAGS) + 1,
      f"the same {last} pairs pass when it skips nothing")
