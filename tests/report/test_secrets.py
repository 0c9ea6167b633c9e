"""summary, report and triage hold no secret, unless --show-secrets is given.

Every secret of these cores ends in S3cret, and the word before that tells where it was put.
"""

import html
import json
import re
import struct
import tempfile
import zipfile
from pathlib import Path

import pytest

from analyzer import COMPLETE, PARTIAL, answer, run, static_value
from corekit import elf, native, synthetic
from corekit.dumping import Ending
from corekit.flags import COLLECTORS
from corekit.jdks import SYSTEM, require_jdk
from corekit.jvm import Jvm
from corekit.process import Process
from scripting import import_vmcore, needs_module
from core_patcher import address

MARK = b"S3cret"
SHOW = "--show-secrets"
CORRUPT = 1
HARMLESS_OPTIONS = [COLLECTORS["Serial"], "-XX:MaxMetaspaceSize=64m", "-XX:HeapDumpPath=/var/dumps",
                    "-Dfile.encoding=UTF-8", "--add-opens=java.base/java.lang=ALL-UNNAMED",
                    "-XX:+IgnoreUnrecognizedVMOptions"]
SECRET_OPTIONS = {"-Ddb.url=": "jdbc:h2:mem;PropertyS3cret", "-XX:OnError=": "true FlagS3cret",
                  "-Djavax.net.ssl.keyStorePassword=": "StoreS3cret", "-XX:NoSuchPin=": "90210471"}
THREADS = {"Url", "Thread", "Main"}
MESSAGE = "no route to db://<masked>@db:5432/x with t=<masked> today"


def pieces_of_secrets(output):
    """Any four bytes of the mark: as text, as hexadecimal in either order, or in a decimal word."""
    output = output.replace("ecret", "")  # as in --show-secrets
    numbers = [int(each) % 2 ** 64 for each in re.findall(r"-?\b\d{9,20}\b", output)]
    in_numbers = b"".join(struct.pack("<Q", each) for each in numbers)
    pieces = [MARK[start:start + 4] for start in range(3)]
    return [piece for piece in pieces
            if piece in in_numbers or any(form in output for form in (
                piece.decode(), piece.hex(), piece.hex(" "), piece[::-1].hex()))]


def secrets_in(output):
    return set(re.findall(r"([A-Z][a-z]+)S3cret", output))


def output_of(*args, status=COMPLETE, input=b""):
    result = run(*args, status=status, input=input)
    return result.stdout + result.stderr


def summary_output(core, *options, status=COMPLETE):
    return "".join(output_of("summary", core, *form, *options, status=status)
                   for form in ([], ["--json"]))


def report_output(core, *options, status=COMPLETE):
    page = core.with_suffix(".html")
    said = output_of("report", core, "-o", page, "--json", *options, status=status)
    return said + html.unescape(page.read_text())


def triage_output(folder, *args, status=COMPLETE):
    page = folder / "triage.html"
    said = "".join(output_of("triage", *args, *form, status=status)
                   for form in (["--html", page], ["--json"]))
    return said + html.unescape(page.read_text())


def check(output, core, secrets, harmless, status=COMPLETE):
    """Returns the masked output and the whole one."""
    masked, whole = output(core, status=status), output(core, SHOW, status=status)
    assert pieces_of_secrets(masked) == []
    assert [each for each in harmless if each not in masked] == []
    assert secrets_in(whole) >= secrets and "<masked" not in whole
    return masked, whole


@pytest.fixture(scope="module")
def folder():
    with tempfile.TemporaryDirectory(prefix="vmcore-test-") as name:
        yield Path(name).resolve()


def take(folder, ending, *flags):
    jdk = require_jdk(SYSTEM)
    with zipfile.ZipFile(folder / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: fixture.Secretive\n")
    options = [*HARMLESS_OPTIONS, *map("".join, SECRET_OPTIONS.items()),
               f"-javaagent:{folder}/agent.jar=AgentS3cret", *flags]
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("JAVA_TOOL_OPTIONS", "-Dtool=ToolS3cret")
        with Jvm(jdk, "Secretive", options, ["-t", "ArgumentS3cret"], ending) as jvm:
            return jvm.dump(folder / f"{ending.name.lower()}.core")


@pytest.fixture(scope="module")
def killed(folder):
    (folder / "none.jfc").write_text('<configuration version="2.0"/>')
    return take(folder, Ending.ABORT,
                f"-XX:StartFlightRecording=disk=false,settings={folder}/none.jfc")


@pytest.fixture(scope="module")
def failed(folder):
    library = native.compiled_library(require_jdk(SYSTEM), "secretive")
    return take(folder, Ending.CRASH, f"-Djava.library.path={library.parent}")


def with_note_changed(core, kind, offset, data):
    """Overwrites a part of the core's first note of that kind."""
    at = elf.notes(core).offset
    while True:
        name_bytes, content_bytes, found = struct.unpack("<3I", elf.read_at(core, at, 12))
        at += 12 + name_bytes + -name_bytes % 4
        if found == kind:
            return elf.overwritten(core, at + offset, data)
        at += content_bytes + -content_bytes % 4


def with_command_line(core, line):
    return with_note_changed(core, 3, 56, line.encode().ljust(80, b"\0"))  # prpsinfo.pr_psargs


def test_summary(killed):
    check(summary_output, killed, {"Argument", "Event", *THREADS},
          ["fixture.Secretive <masked>  (--show-secrets shows it)", '"job key=<masked>"',
           "GET https://<masked>@shop/cart", "jfr CORE --events"])
    event = answer("summary", killed)["recording"]["last_events"][-1]
    assert (event["type"], event["thread"]["name"]) == ("fixture.Login", "main session=<masked>")
    assert (event["fields"]["token"], event["fields"]["attempt"]) == (
        "<masked: 11 characters>", 4711)


def test_report(killed):
    masked, whole = check(
        report_output, killed,
        {"Argument", "Property", "Flag", "Store", "Agent", "Tool", "Heap", "Event", *THREADS},
        [*HARMLESS_OPTIONS, *(name + "<masked>" for name in SECRET_OPTIONS), "-Dtool=<masked>",
         "agent.jar=<masked>", "-Xmx64m", "attempt = 4711", "Secretive.hoard in thread"])
    assert "90210471" in whole and "90210471" not in masked
    string = re.search(r"5,000 ×.*<masked: 300 characters; `inspect CORE (\w+)`", masked)[1]
    assert answer("inspect", killed, string)["text"].startswith("HeapS3cret")


def test_the_holder_of_a_leak_suspect(folder):
    check(summary_output, take(folder, Ending.EXHAUST), THREADS,
          ['hoard in thread "GET https://<masked>@shop/cart" holds a long[]'])


@pytest.mark.parametrize("output", [summary_output, report_output])
def test_an_errors_message(failed, output):
    check(output, failed, {"Db", "Message"}, [MESSAGE])


@pytest.mark.parametrize("offset, data", [(0, b"OverrunS3cret_S3cret_S3cret"), (0, b"__S3cret"),
                                          (12, b"3cre")], ids=["overrun", "mark", "length"])
def test_bytes_found_at_damage(killed, offset, data):
    victim = address(static_value(killed, "fixture.Secretive", "buffer")) + 16 + 32
    with elf.overwritten(killed, elf.file_offset(killed, victim + offset), data):
        check(report_output, killed, set(), [f"at {victim:#x}", "<masked: 24 bytes"], PARTIAL)
        assert data[:4].hex(" ") in report_output(killed, SHOW, status=PARTIAL)
        assert pieces_of_secrets(summary_output(killed, status=(COMPLETE, PARTIAL))) == []
        assert data[:4].hex() in output_of("verify", killed, "--json", status=CORRUPT)


def test_a_core_that_has_lost_its_vm(killed, scratch):
    cut = elf.cut_copy(killed, scratch / "cut", 1 << 20)
    with with_command_line(cut, "java -Xmx64m -Dkey=two LineS3cret Main"):
        for output in (summary_output, report_output):
            check(output, cut, {"Line"}, ["java -Xmx64m -Dkey=<masked>"], PARTIAL)
        assert secrets_in(output_of("info", cut, status=PARTIAL)) == {"Line"}


def test_a_process_without_a_vm(scratch):
    program = native.compiled_program(require_jdk(SYSTEM), "standalone")
    with Process([str(program), "-pArgumentS3cret", "fault"], Ending.CRASH) as process:
        core = process.dump(scratch / "core")
    with with_note_changed(core, 1, 112, b"__S3cret"):  # prstatus.pr_reg starts with r15
        _, whole = check(summary_output, core, {"Argument"}, [f"{program} <masked>", "store_total"])
        assert b"__S3cret"[::-1].hex() in whole
        assert answer("summary", core)["crash"]["registers"]["r15"] is None


def test_the_options_of_openj9(scratch):
    core = synthetic.write_core(scratch / "core", [], ["/jdk/lib/default/libj9vm29.so"])
    with with_command_line(core, "/jdk/bin/java -Xgcpolicy:gencon -Xdump:tool:exec=DumpS3cret"):
        check(summary_output, core, {"Dump"}, ["OpenJ9", "-Xgcpolicy:gencon -Xdump:<masked>"],
              PARTIAL)


def test_triage_and_its_records(failed, scratch):
    records = scratch / "records"
    masked = triage_output(scratch, failed, "--records", records)
    assert pieces_of_secrets(masked + records.read_text()) == []
    assert MESSAGE.replace("5432", "#") in masked
    stored = json.loads(records.read_text())
    assert stored["signature"] == answer("summary", failed)["signature"]

    # A masked record cannot answer for --show-secrets, but the one that this adds can.
    assert [answer("triage", failed, "--records", records, SHOW)["resumed"]
            for _ in range(2)] == [0, 1]
    # A signature has # in place of digits.
    whole = triage_output(scratch, failed, "--records", records, SHOW)
    assert "DbS#cret" in whole and "MessageS#cret" in records.read_text()

    for args in ([failed, "--records", records], ["--merge", records, "--records", scratch / "b"]):
        assert pieces_of_secrets(triage_output(scratch, *args)) == []
        assert answer("triage", *args)["buckets"][0]["signature"] == stored["signature"]
    assert answer("triage", failed, "--records", records)["resumed"] == 1
    assert [json.loads(line)["title"] for line in (scratch / "b").open()] == [stored["title"]]
    assert "DbS#cret" in triage_output(scratch, "--merge", records, SHOW)


def test_records_of_an_earlier_release(scratch):
    (scratch / "records").write_text(json.dumps({
        "format": 1, "core": "/date=1/core", "verdict": "clean",
        "signature": "signal|SIGABRT|Pool::operator=(Pool&)|bad key=TitleS3cret|server",
        "title": "SIGABRT in Pool::operator=(Pool&): bad key=TitleS3cret (server)",
        "error": {"kind": "corrupt_data", "message": 'thread "t=ErrorS3cret": the frame at '
                  f"0x7f0012345678 returns to 0x{b'__S3cret'[::-1].hex()}, which is no code"}}))

    def output(records, *options, status):
        return triage_output(scratch, "--merge", records, *options, status=status)

    check(output, scratch / "records", {"Title", "Error"},
          ["/date=1/core", "|Pool::operator=(Pool&)|bad key=<masked>|server",
           "key=<masked> (server)", "the frame at 0x7f0012345678 returns to <masked>"], PARTIAL)


def test_in_the_shell(killed, scratch):
    page = scratch / "page.html"
    lines = f"summary\nsummary --json\nreport -o {page}\n".encode()
    assert pieces_of_secrets(output_of("shell", killed, input=lines) + page.read_text()) == []
    assert "Argument" in secrets_in(output_of("shell", killed, SHOW, input=lines))
    assert "Heap" in secrets_in(page.read_text())
    # The core stays open, and masking one answer must not change the next.
    for later in ("info", "threads", "leaks", f"summary {SHOW}"):
        assert secrets_in(output_of("shell", killed, input=lines + later.encode())), later


@needs_module
def test_a_script_is_given_the_data(killed, scratch):
    dump = import_vmcore().open(killed)
    assert dump.summary().java_command == "fixture.Secretive -t ArgumentS3cret"
    dump.run("report", output=scratch / "page.html")
    assert pieces_of_secrets((scratch / "page.html").read_text()) == []
