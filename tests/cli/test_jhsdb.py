"""jhsdb's command lines: the layout against the real jhsdb, the numbers against the live VM."""

import gzip
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from analyzer import COMPLETE, PARTIAL, PROGRAM, USAGE, answer, refusal, text
from corekit.javac import QUICK_START
from corekit.jdks import SYSTEM, require_jdk
from corekit.jvm import Jvm
from faults import die
from snapshots import take


def ours(core, *words, status=COMPLETE):
    return text(*words, "--core", core, "--exe", "java", status=status).splitlines()[4:]


def theirs(jdk, core, *words):
    command = [jdk.tool("jhsdb"), *QUICK_START, *words, "--core", core, "--exe", jdk.tool("java")]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def without_numbers(lines):
    return [re.sub(r"\d+(\.\d+(E-?\d+)?)?", "#", line) for line in lines]


def total_of(rows, column):
    return str(sum(int(row[column]) for row in rows))


@pytest.fixture(scope="module")
def lingering():
    jdk = require_jdk(SYSTEM)
    flags = ["-XX:+UseSerialGC", "-Xint"]
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as folder:
        yield take(Jvm(jdk, "Lingering", flags), Path(folder, "core"))


@pytest.mark.parametrize("words", ["jmap --heap", "jmap --finalizerinfo", "jinfo --flags"])
def test_output_equals_jhsdb(lingering, words):
    jdk, core = lingering.jdk, lingering.core
    mine = text(*words.split(), "--core", core, "--exe", jdk.tool("java")).splitlines()
    expected = theirs(jdk, core, *words.split())
    assert [sorted(line.split()) for line in mine if line] == [
        sorted(line.split()) for line in expected if line]


def test_counters_equal_jhsdb(lingering):
    expected = theirs(lingering.jdk, lingering.core, "jsnap", "--all")[4:]
    assert sorted(ours(lingering.core, "jsnap", "--all")) == sorted(expected)
    assert ours(lingering.core, "jsnap") == sorted(
        (line for line in expected if line.startswith(("java.", "com.sun."))),
        key=lambda line: line.partition("=")[0])


def test_stacks_and_deadlocks_equal_jhsdb(need_jdk, scratch):
    jdk = need_jdk("system")
    core = die(jdk, "deadlocked", scratch / "core", ["-Xint"]).core

    def parts(lines):
        # A title ends with what the thread last did, which jhsdb takes from an older record. It
        # also says "locked" of the monitor that a frame waits for, and starts a cycle anywhere.
        shown = re.sub(r"(nid=\w+) .*", r"\1", "\n".join(lines))
        return [sorted(part.split("\n"))
                for part in shown.replace("- waiting to lock", "- locked").split("\n\n")]

    mine = ours(core, "jstack")
    assert "Found a total of 1 deadlock." in mine
    # jhsdb leaves out the compilers' threads and some of the VM's services.
    expected = parts(theirs(jdk, core, "jstack")[4:])
    assert [each for each in expected if each not in parts(mine)] == []


def test_g1_heap_has_the_layout_of_jhsdb(sample):
    if sample.jdk.major != 17:
        pytest.skip("the layout is that of JDK 17's jhsdb")
    mine = ours(sample.core, "jmap", "--heap")
    expected = theirs(sample.jdk, sample.core, "jmap", "--heap")[4:]
    assert without_numbers(mine) == without_numbers(expected)
    assert mine[:20] == expected[:20]


def test_histogram_equals_jcmd(sample):
    lines = ours(sample.core, "jmap", "--histo")
    assert lines[:3] == ["Object Histogram:", "", "num \t  #instances\t#bytes\tClass description"]
    rows = [re.fullmatch(r"\d+:\t\t(\d+)\t(\d+)\t(\S+)", line).groups() for line in lines[4:-1]]
    for name, shown in [("fixture.Order",) * 2, ("[Lfixture.Order;", "fixture.Order[]")]:
        assert (str(sample.row(name).instances), str(sample.row(name).bytes), shown) in rows
    assert lines[-1].split("\t") == ["Total : ", total_of(rows, 0), total_of(rows, 1)]


def test_properties_equal_jcmd(sample):
    lines = ours(sample.core, "jinfo")
    assert lines[:2] == ["Java System Properties:", ""]
    assert f"java.home = {sample.properties['java.home']}" in lines
    assert lines[2:lines.index("VM Flags:") - 1] == ours(sample.core, "jinfo", "--sysprops")
    assert f"Command line:  {' '.join(sample.jvm_args)}" in lines


def test_what_lingers(jdk, scratch):
    with Jvm(jdk, "Lingering", ["-XX:+UseSerialGC", "-Xint"]) as jvm:
        core = jvm.dump(scratch / "core")
    pending = ours(core, "jmap", "--finalizerinfo")
    assert f"{jvm.facts['pending']}\tfixture.Lingering$Mortal" in pending

    main = "\n".join(ours(core, "jstack", "--locks")).partition('"main"')[2].partition('\n"')[0]
    assert " - fixture.Lingering.main(java.lang.String[]) @bci=" in main
    assert re.search(r"Locked ownable synchronizers:\n(.*\n)*    - <0x[0-9a-f]{16}>, "
                     r"\(a java/util/concurrent/locks/ReentrantLock\$NonfairSync\)", main)

    header, _, *rows, _, total = (line.split("\t") for line in ours(core, "jmap", "--clstats"))
    assert header == ["class_loader", "classes", "bytes", "parent_loader", "alive?", "type"]
    isolated = [row for row in rows if row[5].startswith("fixture/IsolatedLoader@0x")]
    assert sorted((row[1], row[4]) for row in isolated) == [("1", "dead"), ("1", "live")]
    assert isolated[0][2] == isolated[1][2] and 500 < int(isolated[0][2]) < 3000
    assert total[:3] == [f"total = {len(rows)}", total_of(rows, 1), total_of(rows, 2)]

    counters = ours(core, "jsnap", status=PARTIAL if jdk.major == 8 else COMPLETE)
    assert jdk.major == 8 or any(re.fullmatch(r"java.threads.started=\d+ event\(s\)", line)
                                 for line in counters)


def test_mixed_stacks(lingering):
    lines = ours(lingering.core, "jstack", "--mixed")
    start = next(index for index, line in enumerate(lines) if line.startswith('"main"'))
    assert re.fullmatch(r"-{17} \d+ -{17}", lines[start - 1])
    assert re.fullmatch(r"0x[0-9a-f]{16}\t\S*read\S* \+ 0x\w+", lines[start + 3])
    assert any(re.fullmatch(r"0x[0-9a-f]{16}\t\* fixture.Stage.serve\(\) bci:\d+ line:\d+ "
                            r"\(Interpreted frame\)", line) for line in lines)


def test_libraries(lingering):
    assert any(re.fullmatch(r"0x[0-9a-f]{16}\t\d+K\t/.*/libjvm.so", line)
               for line in ours(lingering.core, "jmap"))


def test_binary_heap_is_that_of_hprof(lingering, scratch, monkeypatch):
    monkeypatch.chdir(scratch)
    answer("hprof", lingering.core, "-o", "expected", "--jobs", 1)
    dump = [lingering.core, "jmap", "--binaryheap", "--jobs", 1]
    assert ours(*dump) == ["heap written to heap.bin"]
    assert ours(*dump, "--dumpfile", "a b", "--gz", 1) == ["heap written to a b"]
    expected = Path("expected").read_bytes()
    assert Path("heap.bin").read_bytes() == gzip.decompress(Path("a b").read_bytes()) == expected


def test_a_link_named_jhsdb(lingering, scratch):
    (scratch / "jhsdb").symlink_to(PROGRAM)
    linked = subprocess.run([scratch / "jhsdb", "-J-Xmx1g", "jinfo", "--flags", "--exe=java",
                             f"--core={lingering.core}"], capture_output=True, text=True)
    assert linked.stdout.splitlines()[4:] == ours(lingering.core, "jinfo", "--flags")


@pytest.mark.parametrize("words, advice", [
    (["jstack", "--pid", "1"], "gcore"), (["jmap", "--histo", "--heap", "--core", "x"], "only one"),
    (["jmap", "--dumpfile", "x", "--core", "x"], "--binaryheap"), (["jinfo", "--exe", "x"], "CORE"),
    (["jmap", "--binaryheap", "--gz", "10", "--core", "x"], "1 to 9")])
def test_wrong_usage(words, advice):
    assert advice in refusal(*words, status=USAGE)
