"""What the summary and `events` say of a crash, against the hs_err log that they are not shown."""

import re
import struct

import pytest

from analyzer import answer, by_name, text
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from cpus import cpu_of
from faults import blunder, die, line_after, names, with_log

C2 = [COLLECTORS["G1"], "-Xbatch", "-XX:-TieredCompilation"]
# What the log says of a word, and what we must then say. JDK 8 has fewer of them.
MEANINGS = [
    (r"is an oop: (\S+)|is an oop\n(\S+)", "the start of a {} of"),
    (r"is a compressed pointer to object: (\S+)", "a compressed reference to the {} at"),
    (r"is a pointer to class: \s*(\S+)", "the Klass of class {}"),
    (r"^\{method\} \{\w+\} '(\w+)'", ".{}("),
    (r"is a thread", 'the JavaThread of Java thread'),
    (r"is pointing into the stack for thread", "in the stack of Java thread"),
    (r"in an Interpreter codelet\n(.*?)  [\[\d]", 'codelet "{}"'),
    (r"in \(nmethod\*\)\w+\nCompiled method .*::(\w+)", ".{}"),
    (r"StubRoutines::(\w+)", "StubRoutines::{}"),
    (r": <offset 0x0*(\w+)> in \S+", "at offset 0x{}"),
    (r" in \S*(/[^/ ]+) at 0x", "{}"),
    (r"is NULL|is null", "null")]


def check_meaning(logged, ours):
    """Returns whether the log says anything that can be compared."""
    for pattern, wanted in MEANINGS:
        if match := re.search(pattern, logged):
            name = next(filter(None, match.groups()), "")
            is_class = "{} of" in wanted or "class" in wanted or "reference" in wanted
            assert wanted.format(name.replace("/", ".") if is_class else name) in ours, logged
            return True
    return False


def check_meanings(death, crash):
    block = death.logged(r"Register to memory mapping:\n([\s\S]+?)\n"
                         r"(?:Top of Stack|Stack:|Registers:)")
    parts = re.split(r"^(R\w+) ?=", block, flags=re.MULTILINE)[1:]
    meanings = crash["register_meanings"]
    compared = sum(check_meaning(logged, meanings.get(death.register_name(name), ""))
                   for name, logged in zip(parts[::2], parts[1::2]))
    words = {each["offset"]: each["meaning"] for each in crash["stack_words"]}
    for slot, logged in re.findall(r"^stack at sp \+ (\d+) slots: (.*\n(?:(?!stack at).+\n)?)",
                                   death.log, re.MULTILINE):
        check_meaning(logged, words.get(int(slot) * 8, "null"))
    return compared


def check_events(death):
    logged = re.findall(r"^(\w[\w ]+) \((\d+) events\):\n([\s\S]*?)\n(?=\w[\w ]+ \(\d+ events\):|\n"
                        r"Dynamic libraries)", death.log, re.MULTILINE)
    ours = answer("events", death.core)["logs"]
    assert [each["name"] for each in ours] == [name for name, _, _ in logged] != []
    for log, (_, count, block) in zip(ours, logged):
        events = re.findall(r"^Event: ([\d.]+) (?:Thread (0x\w+) )?(.*)", block, re.MULTILINE)
        assert len(log["events"]) == len(events) == int(count)
        for mine, (seconds, thread, first_line) in zip(log["events"], events):
            assert f"{mine['seconds']:.3f}" == seconds
            assert int(mine["thread_address"] or "0", 16) == int(thread or "0", 16)
            assert mine["text"] in block
            assert first_line.startswith("GC heap") or mine["text"].startswith(first_line.rstrip())
    return by_name(ours)


def test_a_crash_in_compiled_code(jdk, scratch):
    death = die(jdk, "poke", scratch / "core", C2, hot=True)
    crash = answer("summary", death.core)["crash"]
    task = crash["compile_task"]
    assert (task["id"], task["compiler"], task["tier"], crash["compiling"]) == (
        int(death.logged(r"^# J (\d+)")), "C2", 4, None)
    assert task["method"] + task["descriptor"] == death.logged(r"^# J \d+%? +[cC]2 (\S+)")
    assert task["exclude"] in text(death.core)
    assert re.fullmatch(cpu_of(crash).store_of_an_int, crash["instruction"])
    assert crash["register_meanings"][cpu_of(crash).java_thread].endswith('"worker-17"')
    if "Register to memory mapping" in death.log:
        assert check_meanings(death, crash) >= 1

    logs = check_events(death)
    assert "C2 CompilerThread0" in {each["thread"] for each in logs["Compilation events"]["events"]}
    assert f"compile id {task['id']}" in answer("whatis", death.core, crash["pc"])["description"]
    code = answer("disassemble", death.core, crash["pc"])["instructions"]
    assert {each["address"]: each["text"] for each in code}[crash["pc"]] == crash["instruction"]


def test_compiled_code_is_listed_with_its_java_lines(jdk, scratch):
    core = die(jdk, "encode", scratch / "core", C2, hot=True).core
    crash = answer("summary", core)["crash"]
    wrapper = next(int(each["value"], 16) for each in crash["stack_words"]
                   if "in the wrapper of native method fixture.Faults.write" in each["meaning"])
    sp = crash["registers"][cpu_of(crash).sp]
    stack = bytes.fromhex(answer("memory", core, sp, 512)["hex"])
    returns_to = next(hex(word) for (word,) in struct.iter_unpack("<Q", stack)
                      if abs(word - wrapper) < 1 << 28
                      and re.search(r"in the nmethod of .*, at offset",
                                    answer("whatis", core, hex(word))["description"]))
    code = answer("disassemble", core, returns_to)["instructions"]
    call = next(each for each, after in zip(code, code[1:]) if after["address"] == returns_to)
    assert (call["callee"], call["frames"][0]["line"]) == (
        "fixture.Faults.write", line_after("void encode("))
    assert f"; Faults.encode(Faults.java:{line_after('void encode(')})" in text(
        "disassemble", core, returns_to)


def test_a_crash_in_a_stub(jdk, scratch):
    death = blunder(jdk, "bulk_copy", scratch, C2)
    crash = answer("summary", death.core)["crash"]
    if jdk.major == 8:
        # Its signal handler gives up, so the log names only that.
        assert [name for name in names(crash["frames"]) if name.endswith("_arraycopy")] != []
        return
    logged = death.logged(r"^# v +~(StubRoutines::\w+.*?)(?: 0x\w+)?$")
    assert crash["frames"][0]["symbol"] == logged
    assert logged in answer("whatis", death.core, crash["pc"])["description"]


def test_a_crash_under_the_interpreter(jdk, scratch):
    death = blunder(jdk, "null_object", scratch)
    crash = answer("summary", death.core)["crash"]
    assert death.logged(r"^# v +~\w+::(\w+)") == crash["frames"][0]["symbol"]
    if "Register to memory mapping" in death.log:
        assert check_meanings(death, crash) >= 5
    cpu = cpu_of(crash)
    assert crash["register_meanings"][cpu.first_argument].startswith("the JNIEnv of")
    assert f"  {cpu.first_argument} is the JNIEnv of Java" in text("summary", death.core, "--all")
    caller = crash["frames"][1]["pc"]
    assert any("in null_object+0x" in each for each in (crash["stack_words"][0]["meaning"],
                                                        crash["register_meanings"].get("x30", "")))
    listed = text("disassemble", death.core, caller).splitlines()
    assert cpu.call in next(before for before, line in zip(listed, listed[1:]) if line[:2] == "=>")


@pytest.mark.parametrize("name", ["8", "system", "21", "27"])
def test_a_crash_of_the_compiler(need_jdk, name, scratch):
    flags = [*C2, "-XX:+UnlockDiagnosticVMOptions", "-XX:+AbortVMOnCompilationFailure",
             f"-XX:MaxNodeLimit={300 if name == '8' else 1000}",
             "-XX:NodeLimitFudgeFactor=20", "-XX:CompileCommand=quiet",
             "-XX:CompileCommand=compileonly,fixture.Blunders::price",
             "-XX:CompileCommand=compileonly,java.lang.AbstractStringBuilder::*"]
    death = blunder(need_jdk(name), "price", scratch, flags)
    summary = answer("summary", death.core)
    task = summary["crash"]["compile_task"]
    number, method = re.search(r"^C2: *\d+ +(\d+) .*?(\S+::\S+)", death.log, re.MULTILINE).groups()
    assert (task["id"], task["method"]) == (int(number), method.replace("::", "."))
    assert summary["crash"]["compiling"] == task["method"]
    assert [each["kind"] for each in summary["diagnoses"]] == ["compiler_crash"]


def test_the_vm_operation_and_the_mutexes(jdk, scratch):
    with Jvm(jdk, "SelfCorrupting", [COLLECTORS["Serial"]], ["zeroklass", "old", "1"]) as jvm:
        death = with_log(jvm.await_death("corrupt", scratch / "core"), jvm.pid)
    summary = answer("summary", death.core, status=(0, 4))
    assert summary["vm_operation"] == death.logged(r"^VM_Operation \(\w+\): (\w+)")
    held = re.findall(r"^\[\w+\] (\w+) - owner thread", death.log, re.MULTILINE)
    owners = {each["name"]: each["owner"] for each in summary["vm_mutexes"]}
    assert sorted(owners) == sorted(held)
    assert (owners["Heap_lock"], owners["Threads_lock"]) == ("main", "VM Thread")
