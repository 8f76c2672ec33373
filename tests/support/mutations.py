"""Puts one deliberate fault at a time into a copy of the package. `make mutate` runs it."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.project import REPOSITORY

PROTOCOL = "tests/protocol"
SAME_PATH = (
    "tests/audits/test_canary.py::test_changed_weights_at_the_same_path_are_never_served_old_images"
)
PLUGIN = "tests/plugin/test_verdicts.py"
# The file, its text, the faulty text, and the tests that must notice.
MUTATIONS = [
    ("protocol/paper/rounds.py", "score if higher_is_closer else -score", "score", PROTOCOL),
    ("protocol/paper/rounds.py", "if margin > delta", "if margin >= delta", PROTOCOL),
    ("protocol/paper/rounds.py", "if -margin > delta", "if -margin >= delta", PROTOCOL),
    ("protocol/paper/rounds.py", "difference(*scores)", "-difference(*scores)", PROTOCOL),
    ("protocol/paper/tournament.py", "(-closeness(", "(closeness(", PROTOCOL),
    ("protocol/paper/ledger.py", "Counter(pair[1] for", "Counter(pair[0] for", PROTOCOL),
    (
        "protocol/paper/tournament.py",
        "(one.scores[pair[0]], one",
        "(one.scores[pair[1]], one",
        PROTOCOL,
    ),
    (
        "protocol/schedule.py",
        "self.motif(challenger, number), self.works[defender]",
        "self.motif(defender, number), self.works[challenger]",
        PROTOCOL,
    ),
    ("protocol/schedule.py", '"duel", *key)', '"duel", *key[:2])', PROTOCOL),
    ("protocol/schedule.py", "self.settings.rounds + 1", "self.settings.rounds", PROTOCOL),
    ("protocol/cases/duel.py", "len(rounds) > plan", "len(rounds) >= plan", PROTOCOL),
    ("protocol/cases/duel.py", "eligible and not judge", "not judge", PROTOCOL),
    ("protocol/judge/panel.py", "past & fold.past_nobody(readings, artist)", "past", PROTOCOL),
    ("protocol/judge/hearing.py", "if self._artist in self.panel.taken_over", "if False", PROTOCOL),
    ("protocol/judge/judge.py", "if not panel.follows_prompts()", "if False", PROTOCOL),
    ("protocol/judge/judge.py", "rate.count >= needed", "rate.count > needed", PROTOCOL),
    (
        "protocol/rate_kind.py",
        "first.setdefault((call.digest,",
        "first.setdefault((call.scene,",
        PROTOCOL,
    ),
    ("protocol/policy.py", "if upper < limit", "if upper <= limit", PROTOCOL),
    ("protocol/policy.py", "if lower > limit", "if lower >= limit", PROTOCOL),
    ("protocol/policy.py", "lower, upper = interval", "upper, lower = interval", PROTOCOL),
    ("protocol/policy.py", 'verdict.status == "fail" and not known', "False", PROTOCOL),
    (
        "protocol/baseline.py",
        "(yes in old, yes in new)",
        "(yes in new, yes in old)",
        PROTOCOL,
    ),
    ("protocol/case.py", 'in ("pass", "error")', '== "pass"', PROTOCOL),
    ("protocol/case.py", "in BLOCKING", '== "fail"', f"{PROTOCOL} {PLUGIN}"),
    ("protocol/early/rule.py", "(1 - first) / (look * (look + 1))", "first", PROTOCOL),
    ("protocol/early/rule.py", "allowed - self._old_leaks", "allowed", PROTOCOL),
    ("protocol/early/rule.py", "bounds[1] < self", "bounds[0] < self", PROTOCOL),
    ("protocol/early/open_rate.py", " and not rule.awaits_rosters", "", PROTOCOL),
    ("engine/store.py", "digest_of(fingerprint, shot.prompt", "digest_of(shot.prompt", SAME_PATH),
    ("engine/store.py", "shot.prompt, shot.seed)", "shot.prompt)", f"{PLUGIN} tests/formats"),
    (
        "audit/resources.py",
        "if generator.identity.vouched",
        "if False",
        "tests/engine/test_spot_check.py",
    ),
    (
        "audit/conclusion.py",
        '"partial" and lapse',
        '"" and lapse',
        "tests/plugin/test_omissions.py",
    ),
    ("generators/diffusion/keys.py", "digest_of(contents, ", "digest_of(", SAME_PATH),
]


def survives(folder, file, text, fault, tests):
    path = folder / "arena_bench" / file
    sound = path.read_text("utf-8")
    path.write_text(sound.replace(text, fault), "utf-8")
    command = [sys.executable, "-B", "-m", "pytest", "-x", "-q", *tests.split()]
    status = subprocess.run(command, cwd=folder, capture_output=True).returncode
    path.write_text(sound, "utf-8")
    return status != 1


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "copy")
        shutil.copytree(REPOSITORY, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        everything = " ".join(sorted({tests for *_, tests in MUTATIONS}))
        if not survives(folder, "__init__.py", "", "", everything):
            sys.exit("The tests fail with no fault in place.")
        survivors = 0
        for mutation in MUTATIONS:
            survived = survives(folder, *mutation)
            survivors += survived
            print("SURVIVED" if survived else "caught  ", *mutation[:3], sep=" | ", flush=True)
    sys.exit(bool(survivors))


if __name__ == "__main__":
    main()
