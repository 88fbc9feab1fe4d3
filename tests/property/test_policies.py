"""diff, check and why agree with the kernel on random whole policies. PAIRS says on how many pairs.

- If diff says "not wider", no probe works under the new blob that fails under the old.
- If an assertion passes, no probe violates it.
- why gives the outcome of the probe that it is asked about.
"""

import os
import traceback

from policy_pairs import Walker, has_namespaces, landlock_abi
from policy_sections import QUESTIONS, SECTIONS
from policy_world import SSH_INCLUDE

TITLE = "the audit agrees with the kernel on whole policies"
PAIRS = int(os.environ.get("PAIRS", "2000"))


def check_coverage(counts):
    """Each answer must have been given often enough for its agreement to mean something."""
    answers = [f"diff {verdict}" for verdict in ("same", "narrower", "wider")]
    answers += [f"why {verb} {answer}" for verb in QUESTIONS for answer in ("allowed", "denied")]
    answers += [f"{key} {result}" for result in ("holds", "violated")
                for key in ("never_read", "never_write", "never_exec", "never_env", "network")]
    answers += [f"section {tag}" for section in SECTIONS if section.from_abi <= landlock_abi()
                for tags in section.tags for tag in tags.split("+")]
    answers += ["launched without user namespaces", "only labels differ"]
    answers += ["section COPY"] if os.stat(SSH_INCLUDE).st_uid == 0 else []
    rare = [answer for answer in answers if counts[answer] < PAIRS // 200]
    assert not rare, rare


print("1..1")
if not has_namespaces():
    print(f"ok 1 {TITLE} # skip needs user namespaces")
    raise SystemExit
walker = Walker()
try:
    walker.compare(PAIRS)
    check_coverage(walker.counts)
    print(f"ok 1 {TITLE}\n# {dict(sorted(walker.counts.items()))}")
except AssertionError:
    print(f"not ok 1 {TITLE}\n# after {walker.counts['pairs']} pairs\n{traceback.format_exc()}")
    raise SystemExit(1)
