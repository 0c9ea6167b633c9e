"""The scripts of examples/, on a program whose faults are known by construction."""

import re

from analyzer import ROOT, answer, text
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from scripting import import_vmcore, needs_module

pytestmark = needs_module


def example(name, core, *args):
    return text("script", core, ROOT / "examples" / f"{name}.py", *args)


def check_statics(core):
    shown = example("statics", core)
    assert "fixture.Neglect.RETRIES = 3\n" in shown
    assert re.search(r"\nfixture.Neglect.listeners = <java.util.ArrayList at \w+ of 3>\n", shown)
    assert "java.lang.Integer.MAX_VALUE = 2147483647\n" in shown
    assert shown.splitlines()[-1].startswith(f"{len(answer('classes', core)['classes'])} classes")
    assert "1 classes hold 5 references in statics" in example("statics", core, "fixture.Neglect")


def check_thread_pools(core):
    shown = example("thread_pools", core)
    assert "running: 2 of 2 workers busy, at most 2, 4 tasks completed" in shown
    assert shown.count("is TIMED_WAITING in fixture.Neglect$Upload.hold(Neglect.java:") == 2
    assert ("  8 queued in a java.util.concurrent.LinkedBlockingQueue\n"
            "    7 fixture.Neglect$Invoice\n    1 fixture.Neglect$Upload\n") in shown
    assert "DelayedWorkQueue\n    1 fixture.Neglect$Invoice\n" in shown
    assert shown.endswith("2 thread pools\n")


def check_loader_leak(core):
    shown = example("loader_leak", core)
    assert shown.count("repeats 1 classes such as fixture.Twin") == 3
    assert shown.count("fixture.Neglect.listeners -> java.util.ArrayList") == 3
    assert shown.endswith("4 loaders define a class that another does too; 3 are kept alive\n")


def check_thread_locals(core):
    rows = [line.split() for line in example("thread_locals", core).splitlines()]
    assert [(row[0], row[3]) for row in rows[:4]] == (
        [("80016", "LEFTOVER")] * 2 + [("50016", "fixture.Neglect.BUFFER")] * 2)
    assert {row[2] for row in rows[:2]} == {"'pool-1-thread-1'", "'pool-1-thread-2'"}


def test_examples_find_what_the_program_neglects(jdk, scratch):
    with Jvm(jdk, "Neglect", [COLLECTORS["Serial"]]) as jvm:
        core = jvm.dump(scratch / "core")
    checks = {name.removeprefix("check_"): check for name, check in globals().items()
              if name.startswith("check_")}
    assert checks.keys() == {each.stem for each in (ROOT / "examples").glob("*.py")}
    for check in checks.values():
        check(core)
    dump = import_vmcore().open(core)
    thread = next(each for each in dump.threads if each.name == "pool-1-thread-1")
    frame = next(each for each in thread.frames if each.method == "hold")
    assert (frame["ticket"], frame["label"]) == (42, "parcel")
    assert [(each.state, each.object) for each in frame.monitors] == [("locked", frame["this"])]
