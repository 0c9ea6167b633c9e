"""`exceptions` against the stacks that Java itself gives."""

from analyzer import answer, text
from corekit.jvm import Jvm
from corekit.native import compiled_library


def chain_of(exception):
    return [exception, *chain_of(exception["cause"])] if exception else []


def spelled(frames):
    return [f"{each['class']}.{each['method']}:{each['line'] or 0}" for each in frames]


def test_backtraces_causes_and_counts(jdk, scratch):
    with Jvm(jdk, "Thrown", args=[str(compiled_library(jdk, "stuck"))]) as jvm:
        core = jvm.dump(scratch / "core")
    found = answer("exceptions", core)["exceptions"]
    by_message = {each["message"]: each for each in found}

    # Three are still in the VM's format, and equal the fourth, which Java has decoded.
    assert by_message["wrapped"]["count"] == 4
    chain = chain_of(by_message["wrapped"])
    assert [each["class"].rpartition(".")[2] for each in chain] == [
        "IllegalStateException", "InvocationTargetException", "IOException"]
    assert [spelled(each["frames"]) for each in chain] == [
        jvm.facts[f"frames{depth}"].split() for depth in range(3)]

    assert spelled(by_message["forged"]["frames"]) == ["a.B.c:7"]
    assert [each["message"] for each in chain_of(by_message["circle"])] == ["circle", "forged"]
    assert (found[0]["message"], found[0]["pending_on"]) == ("on its way", ["thrower"])

    shown = text("exceptions", core)
    assert "Caused by: java.io.IOException: disk" in shown
    assert "\x1b" not in shown
    assert "approximate" not in shown
