"""Walks from policy to policy, one setting at a time, and holds the audit to what the kernel does.

Each policy is launched once, with all of its probes, and makes a pair with the one before it.
One that prefers a view or lists hosts is launched again, on a machine without user namespaces.
"""

import json
import os
import random
import shutil
import subprocess
import tempfile
from collections import Counter, namedtuple
from pathlib import Path

from policy_blobs import read_sections
from policy_sections import QUESTIONS, SECTIONS
from policy_world import BUBBLE, PolicyWorld
from world import BUILD, SEED

STEPS_IN_A_WALK = 20
MOST_SETTINGS = 9
QUESTIONS_FOR_A_POLICY = 6
ALLOWED_WITHOUT_VIEW = ["without user namespaces: allowed", "only without the private view"]
# why does not search a bubble for holes, and says so where that could matter.
CANNOT_TELL = "may still match it inside the bubble"

# `fallback` is the run without user namespaces, if the policy differs there and launches.
Run = namedtuple("Run", "policy blob outcomes has_namespaces fallback", defaults=[True, None])


class Disagreement(AssertionError):
    pass


def has_namespaces():
    doctor = subprocess.run([BUILD / "bulle", "doctor", "--json"], capture_output=True)
    return json.loads(doctor.stdout)["user_namespaces"]["available"]


def landlock_abi():
    return int(os.environ.get("BULLE_TEST_ABI")
               or subprocess.check_output([os.environ["PROBE"], "abi"]))


def add_setting(world, policy):
    weights = [section.weight_in_bubble if BUBBLE in policy else section.weight
               for section in SECTIONS]
    setting = world.rng.choices(SECTIONS, weights)[0].setting(world, policy)
    at = world.rng.choice([len(policy), world.rng.randint(0, len(policy))])
    return policy[:at] + [setting] + policy[at:]


def take_step(world, policy):
    """Adds, drops, changes or moves one setting."""
    rng = world.rng
    if rng.random() > len(policy) / MOST_SETTINGS:
        return add_setting(world, policy)
    at = rng.randrange(len(policy))
    before, after = policy[:at], policy[at + 1:]
    variants = [variant for section in SECTIONS for variant in section.variants(world, *policy[at])]
    choice = rng.random()
    if variants and choice < 0.45:
        return before + [rng.choice(variants)] + after
    return before + after + ([policy[at]] if choice > 0.9 else [])


def without_labels(policy):
    return [setting for setting in policy if setting[0] != "--label"]


def prefers_view(policy):
    return dict(policy).get("--private") == "preferred"


def what_works(run):
    """A server is the same one, whether it is reached by the proxy or directly."""
    return {(probe.verb.replace("direct", "connect"), outcome.reached)
            for probe, outcome in run.outcomes.items() if outcome.reached}


def gains_of(base, candidate):
    """Only a verb that the base was probed with counts. A fallback is held to the base's own.
    A base that prefers a view allows a fallback, even if another setting stopped its launch."""
    pairs = [(base, candidate)]
    if candidate.fallback and (base.fallback or not prefers_view(base.policy)):
        pairs.append((base.fallback or base, candidate.fallback))
    for old, new in pairs:
        tried = {probe.verb for probe in old.outcomes}
        yield from (gain for gain in what_works(new) - what_works(old) if gain[0] in tried)


def is_answer_for_another_machine(run, answer):
    """Where there are two cases, why's exit status is that of the wider."""
    if run.has_namespaces:
        return any(words in answer for words in ALLOWED_WITHOUT_VIEW)
    return "without user namespaces: denied" in answer


class Walker:
    """`differ` is the bullec whose diff is tested. `uncompared` breaks that of the test build."""

    def __init__(self, differ="bullec", uncompared=""):
        self.differ, self.uncompared, self.counts = differ, uncompared, Counter()

    def check_diff(self, world, old, new):
        result = world.run(self.differ, "diff", "--json", old.blob, new.blob)
        report = json.loads(result.stdout)
        assert result.returncode == bool(report["gained"]), result
        # What is lost one way is what would be gained the other.
        for base, candidate, gains in ((old, new, report["gained"]), (new, old, report["lost"])):
            gained = [] if gains else sorted(gains_of(base, candidate))
            if gained:
                raise Disagreement(f"diff says not wider, but it gains {gained[:5]}\n"
                                   f"old: {base.policy}\nnew: {candidate.policy}")
        if without_labels(old.policy) == without_labels(new.policy):
            if report["verdict"] != "same":
                raise Disagreement(f"only labels differ, but diff says {report}\n{new.policy}")
            self.counts["only labels differ"] += 1
        self.counts.update(["pairs", f"diff {report['verdict']}"])

    def check_assertions(self, world, run):
        assertions = [assertion for section in SECTIONS
                      for assertion in section.assertions(world, run.policy)]
        table = {}
        for key, value, _ in assertions:
            table[key] = value if key == "network" else table.get(key, []) + [value]
        file = world.base / "never.toml"
        file.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items()))
        result = world.run("bullec", "check", "--format", "json", "--assert", file, run.blob)
        assert result.returncode in (0, 1), result
        violated = tuple(finding["message"].replace(" = ", " ", 1).split(" is violated")[0]
                         for finding in json.loads(result.stdout)["findings"])
        working = [(probe, reached) for launch in (run, run.fallback) if launch
                   for probe, (_, reached) in launch.outcomes.items() if reached]
        for key, value, forbids in assertions:
            holds = f'{key} "{value}"' not in violated
            self.counts[f"{key} {'holds' if holds else 'violated'}"] += 1
            against = [probe for probe, reached in working if holds and forbids(probe, reached)]
            if against:
                raise Disagreement(f"{key} {value} passes, but not {against[:5]}\n{run.policy}")

    def expected_answer(self, world, run, probe):
        """Whether `why` must allow it, or None if the run does not tell."""
        status, reached = run.outcomes[probe]
        if status == "ok":
            return True if reached or BUBBLE in run.policy or probe.verb == "create" else None
        # In a view's own directory, a missing name can be made: "create" asks about that.
        makes_a_name = probe.verb == "create" or (
            probe.verb == "write" and world.is_directory(probe.subject))
        is_left_out = (status == "missing" and BUBBLE not in run.policy and not makes_a_name
                       and world.exists(probe.subject))
        return False if status == "refused" or is_left_out else None

    def check_why(self, world, run):
        by_kind = {}
        for probe in run.outcomes:
            expected = self.expected_answer(world, run, probe) if probe.verb in QUESTIONS else None
            if expected is not None:
                by_kind.setdefault((probe.verb, expected), []).append(probe)
        kinds = world.rng.sample(sorted(by_kind), min(len(by_kind), QUESTIONS_FOR_A_POLICY))
        for verb, expected in kinds:
            probe = world.rng.choice(by_kind[verb, expected])
            question, subject = QUESTIONS[verb]
            answer = world.run("bullec", "why", run.blob, question, subject.format(probe.subject))
            if not expected and (is_answer_for_another_machine(run, answer.stdout)
                                 or CANNOT_TELL in answer.stdout):
                continue
            if answer.returncode != (0 if expected else 1):
                raise Disagreement(f"why disagrees with {probe}, {run.outcomes[probe]}:\n"
                                   f"{answer.stdout}{answer.stderr}{run.policy}\n"
                                   f"user namespaces: {run.has_namespaces}")
            self.counts[f"why {verb} {'allowed' if expected else 'denied'}"] += 1

    def try_probes(self, world, policy, blob, has_namespaces=True):
        probes = list(dict.fromkeys(probe for section in SECTIONS
                                    for probe in section.probes(world, policy)))
        outcomes = world.launch(policy, blob, probes, has_namespaces)
        if outcomes and len(outcomes) == len(probes):
            for section in SECTIONS:
                outcomes |= section.conclusions(world, policy, blob, outcomes)
        return outcomes

    def launch(self, world, policy, name):
        blob = world.base / name
        linked = world.compile(policy, blob)
        outcomes = linked and self.try_probes(world, policy, linked)
        self.counts["launched" if outcomes else "refused"] += 1
        if not outcomes:
            return None
        self.counts.update(f"section {tag}" for tag in read_sections(blob))
        fallback = ((prefers_view(policy) or "HOST" in read_sections(blob))
                    and self.try_probes(world, policy, linked, has_namespaces=False))
        self.counts["launched without user namespaces"] += bool(fallback)
        return Run(policy, blob, outcomes, fallback=fallback and Run(policy, blob, fallback, False))

    def walk(self, world, pairs):
        world.environment["BULLE_TEST_UNCOMPARED"] = self.uncompared
        policy, old = [BUBBLE] if world.rng.random() < 0.25 else [], None
        for _ in range(world.rng.randint(1, 4)):
            policy = add_setting(world, policy)
        for step in range(STEPS_IN_A_WALK):
            policy = take_step(world, old.policy if old else policy)
            if old and policy == old.policy:
                continue
            new = self.launch(world, policy, f"{step}.blob")
            if world.has_changed() or self.counts["pairs"] >= pairs:
                return
            if new and not self.uncompared:
                self.check_assertions(world, new)
                self.check_why(world, world.rng.choice([new, new.fallback or new]))
            if new and old:
                self.check_diff(world, old, new)
            old = new or old

    def play(self, number, pairs):
        directory = Path(tempfile.mkdtemp()).resolve()
        try:
            with PolicyWorld(random.Random(f"{SEED}/{number}"), directory) as world:
                self.walk(world, pairs)
        except Disagreement as error:
            raise Disagreement(f"SEED={SEED}, walk {number}: {error}") from None
        finally:
            shutil.rmtree(directory)

    def compare(self, pairs):
        """Raises Disagreement at the first."""
        for number in range(pairs):
            if self.counts["pairs"] < pairs:
                self.play(number, pairs)
        assert self.counts["pairs"] == pairs, self.counts
