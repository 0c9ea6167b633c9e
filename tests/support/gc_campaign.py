"""Takes many cores inside collections, and prints how often the answers were right."""

import argparse
import collections
import contextlib
import io
import itertools
import multiprocessing
import random
import shutil
import sys
import tempfile
from pathlib import Path

import deaths
import spirals
from analyzer import ROOT
from corekit import jdks
from corekit.errors import FixtureError

KEPT = ROOT / "build-campaign"


def healthy(jdk, collector, moment, seed, folder):
    spiral = spirals.take_spiral(jdk, collector, moment, seed, folder)
    gc, is_exact, is_complete = spirals.check_spiral(spiral)
    where = f"in {gc['kind']}, {gc['phase']}" if gc else "outside a collection"
    outcomes = [where, "exact" if is_exact else "within 0.1%", f"exit {0 if is_complete else 4}"]
    if spiral.is_full:
        outcomes.append(f"death spirals, {outcomes[1]}")
    if spiral.moment in spirals.FULL_GC_PHASES:
        is_as_logged = gc and gc["phase"] == spiral.moment
        outcomes.append(f"phase {'as' if is_as_logged else 'beside that'} logged")
    return outcomes


def corrupt(jdk, collector, damage, seed, folder):
    for attempt in range(5):
        with contextlib.suppress(FixtureError):  # it hung, and was killed without a core
            if death := deaths.take_death(jdk, collector, damage, seed * 5 + attempt, folder):
                finding = deaths.check_death(death)
                named = [f"overrun, array {'named' if finding['overrun'] else 'gone'}"]
                return ["victim first", *named * (damage == "overrun")]
    return ["survived"]


def run_one(case):
    take, name, *choices = case
    label = "-".join(map(str, [name, *choices]))
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        try:
            with contextlib.redirect_stdout(io.StringIO()) as command_line:
                outcomes = take(jdks.require_jdk(name), *choices, Path(folder))
        except FixtureError:
            outcomes = ["gave no core"]
        except (AssertionError, LookupError, TypeError) as failure:
            shutil.copytree(folder, KEPT / label, dirs_exist_ok=True)
            print(f"{label}: {command_line.getvalue()}  {str(failure)[-600:]}", flush=True)
            outcomes = ["WRONG"]
    return [f"{take.__name__}: {outcome}" for outcome in ["all", *outcomes]]


def draw(take, names, collectors_of, variants, count, chance):
    """Every combination once, in a random order, before any comes twice."""
    cases = [(take, name, collector, variant) for name in names
             for collector in collectors_of(jdks.require_jdk(name)) for variant in variants]
    chance.shuffle(cases)
    return [(*case, chance.randrange(10 ** 6))
            for case in itertools.islice(itertools.cycle(cases), count)]


def main():
    parser = argparse.ArgumentParser(prog="scripts/gc-campaign", description=__doc__)
    parser.add_argument("--healthy", type=int, default=300, help="JVMs ended inside a collection")
    parser.add_argument("--corrupt", type=int, default=200, help="JVMs that die of damage")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jdks", type=lambda names: names.split(","), default=jdks.known_names())
    options = parser.parse_args()
    chance, names = random.Random(options.seed), options.jdks
    cases = [*draw(corrupt, names, deaths.collectors_of, deaths.DAMAGES, options.corrupt, chance),
             *draw(healthy, names, spirals.compacting_collectors, spirals.MOMENTS, options.healthy,
                   chance)]
    counts = collections.Counter()
    with multiprocessing.Pool() as pool, contextlib.suppress(KeyboardInterrupt):
        for outcomes in pool.imap_unordered(run_one, cases):
            counts.update(outcomes)
    for outcome, count in sorted(counts.items()):
        print(f"{count:5}  {outcome}")
    sys.exit(any("WRONG" in outcome for outcome in counts))


if __name__ == "__main__":
    main()
