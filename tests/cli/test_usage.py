"""Help, usage errors, common options and readable text."""

import re

import pytest

from analyzer import COMPLETE, PARTIAL, USAGE, answer, refusal, run, static_value, text

COMMANDS = ["shell", "jstack", "jmap", "jinfo", "jsnap",
            "summary", "info", "structs", "field", "classes", "loaders", "class", "histogram",
            "heap", "objects", "inspect", "whatis", "memory", "find", "threads", "verify", "triage",
            "script", "jfr", "roots", "referrers", "paths", "dominators", "leaks", "diff", "hprof",
            "segments", "report", "pools", "exceptions", "events", "disassemble",
            "native", "mappings"]
TERMINAL_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def status_of(sample, command):
    """JDK 8 leaves its counters out of the core."""
    return PARTIAL if command == "info" and sample.jdk.major == 8 else COMPLETE


def test_help_lists_every_command():
    assert set(COMMANDS) <= set(text("--help").split())


@pytest.mark.parametrize("command", COMMANDS)
def test_help_of_a_command_has_an_example(command):
    _, heading, example = text(command, "--help").partition("Example")
    assert heading
    assert "vmcore-analyze" in example


@pytest.mark.parametrize("args", [[], ["histogram"]], ids=["nothing", "no_core"])
def test_missing_arguments(args):
    assert run(*args, status=USAGE).stderr


def test_unknown_command_suggests_the_nearest(sample):
    assert "histogram" in run("histgram", sample.core, status=USAGE).stderr


@pytest.mark.parametrize("args, nearest", [
    (["histogram", "--jbos", "2"], "--jobs"),
    (["class", "fixture.Setings"], "fixture.Settings"),
    (["objects", "fixture.Ordre"], "fixture.Order"),
    (["structs", "InstanceKlas"], "InstanceKlass"),
    (["field", "Klass::_supr", "--as", "offset"], "_super"),
], ids=["option", "class", "objects", "type", "field"])
def test_unknown_name_suggests_the_nearest(sample, args, nearest):
    assert nearest in refusal(args[0], sample.core, *args[1:], status=USAGE)


@pytest.mark.parametrize("args", [
    ["inspect", "nowhere"], ["inspect"], ["memory", "0x1000", "many"], ["heap", "surplus"],
    ["histogram", "--top", "few"], ["histogram", "--jobs=-1"],
    ["field", "Klass::_super", "--as", "colour"],
], ids=" ".join)
def test_malformed_arguments(sample, args):
    assert refusal(args[0], sample.core, *args[1:], status=USAGE)


def test_top_limits_the_list_but_not_the_total(sample):
    everything, top = answer("histogram", sample.core), answer("histogram", sample.core, "--top", 3)
    assert top["classes"] == everything["classes"][:3]
    assert top["total"] == everything["total"]


def test_logs_stay_off_standard_output(sample):
    quiet, verbose = (run("histogram", sample.core, option) for option in ("-q", "-v"))
    assert quiet.stdout == verbose.stdout
    assert quiet.stderr == ""
    assert verbose.stderr != ""


@pytest.mark.parametrize("args, expected", [
    (["info"], "fixture.Shop two words"),
    (["structs", "Klass"], "_layout_helper"),
    (["field", "Universe::_collectedHeap", "--as", "address"], "0x"),
    (["classes", "fixture.*"], "fixture.Entity"),
    (["loaders"], "fixture.IsolatedLoader"),
    (["class", "fixture.Settings"], "Привет 世界 😀"),
    (["heap"], "0x"),
    (["objects", "fixture.Twin"], "0x"),
    (["whatis", "0x28"], "0x28"),
    (["find", "needle-2"], "needle-20000-Ω"),
], ids=lambda value: value[0] if isinstance(value, list) else "")
def test_text_shows_the_answer(sample, args, expected):
    assert expected in text(args[0], sample.core, *args[1:], status=status_of(sample, args[0]))


def test_text_from_the_core_cannot_drive_the_terminal(sample):
    string = static_value(sample.core, "fixture.Settings", "controls")
    for command, *args in [("class", "fixture.Settings"), ("inspect", string), ("find", "hostile")]:
        output = text(command, sample.core, *args)
        assert "hostile" in output
        assert not TERMINAL_CONTROLS.search(output)
    info = text("info", sample.core, status=status_of(sample, "info"))
    assert not TERMINAL_CONTROLS.search(info)


def test_where_a_list_advises_top_all_that_shows_the_rest(sample):
    (string,) = answer("objects", sample.core, "java.lang.String", "--top", 1)["objects"]
    ledger = static_value(sample.core, "fixture.Shop", "ledger")
    for words in (["classes"], ["loaders"], ["heap"], ["threads"], ["roots"], ["structs"],
                  ["objects", "fixture.Order"], ["find", "java"], ["inspect", ledger],
                  ["dominators"], ["leaks"], ["referrers", string["address"]]):
        cut, whole = (text(words[0], sample.core, *words[1:], "--top", top) for top in (1, "all"))
        assert "--top all" not in whole
        assert ("--top all" in cut) == (cut != whole), words


def test_the_help_puts_each_command_under_a_question():
    sections = {lines[0]: [line.split()[0] for line in lines[1:]]
                for lines in map(str.splitlines, text("--help").split("\n\n"))}
    assert sections["Why did it crash or hang?"][0] == "summary"
    assert {"leaks", "hprof"} <= set(sections["What fills the heap?"])
