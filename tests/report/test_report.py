"""report and triage --html: what their pages say, and how they behave in Chromium."""

import html
import re
import shutil

from analyzer import PARTIAL, USAGE, answer, refusal, run, static_value
from browser import Browser
from corekit import elf
from corekit.dumping import Ending
from corekit.flags import COLLECTORS
from corekit.jvm import Jvm
from exported import HOSTILE_THREAD
from core_patcher import address


def sections(file):
    """The text of each, by id and in order."""
    found = re.findall(r"<section id='(\w+)'>(.*?)</section>", file.read_text(), re.DOTALL)
    return {name: " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())
            for name, markup in found}


def report(core, folder, *options, status=0):
    said = answer("report", core, "-o", folder / "report.html", *options, status=status)
    assert said["bytes"] == (folder / "report.html").stat().st_size
    return sections(folder / "report.html")


def check_quiet_and_offline(browser, file):
    browser.open(file)
    assert browser.seen("Log.entryAdded") == browser.seen("Runtime.exceptionThrown") == []
    requests = browser.seen("Network.requestWillBeSent")
    assert [each["request"]["url"] for each in requests] == [file.as_uri()]
    assert browser.evaluate("document.scripts.length") == 1
    assert browser.evaluate("getComputedStyle(document.querySelector('nav')).position") == "sticky"
    assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert browser.evaluate("[...document.links].every(a => document.querySelector(a.hash))")


def check_histogram_sorts_and_filters(browser):
    def column(number):
        return browser.texts(f"#histogram td:nth-child({number})")

    def click(number):
        browser.evaluate(f"document.querySelector('#histogram th:nth-child({number}) *').click()")
        return column(number)

    counts = [int(each.replace(",", "")) for each in column(2)]
    assert click(2) == [f"{each:,}" for each in sorted(counts, reverse=True)]
    assert click(2) == [f"{each:,}" for each in sorted(counts)]
    assert click(1) == sorted(column(1))
    browser.evaluate("{const box = document.querySelector('#histogram input');"
                     "box.value = 'exported$BASE'; box.dispatchEvent(new Event('input'))}")
    assert (column(1), column(2)) == (["fixture.Exported$Base"], ["300"])


def test_pages_in_chromium(exported, scratch):
    """One test, as the browser is slow to start."""
    hostile_file = scratch / "batch" / "<img src=x onerror='document.title=1'>.core"
    hostile_file.parent.mkdir()
    hostile_file.touch()
    # The hostile thread's name holds a key=value, which must reach the page to test its escaping.
    run("report", exported, "-o", scratch / "report.html", "--show-secrets")
    run("triage", exported, hostile_file.parent, "--html", scratch / "triage.html", status=PARTIAL)
    browser = Browser(scratch / "profile")
    try:
        check_quiet_and_offline(browser, scratch / "report.html")
        assert browser.texts("h1") == [answer("summary", exported)["headline"]]
        assert HOSTILE_THREAD in browser.texts("#threads summary b")
        assert browser.evaluate("document.title").startswith(str(exported))
        check_histogram_sorts_and_filters(browser)
        # The policy stops even a script that did get in.
        assert browser.evaluate("{const script = document.createElement('script');"
                                "script.text = 'window.ran = 1'; document.body.append(script);"
                                "window.ran}") is None

        check_quiet_and_offline(browser, scratch / "triage.html")
        assert browser.texts("#failed code") == [str(hostile_file)]
        assert browser.texts("#cores td code") == [str(exported)]
    finally:
        browser.close()
        shutil.rmtree(scratch / "profile", ignore_errors=True)


def test_out_of_memory(need_jdk, scratch):
    with Jvm(need_jdk("system"), "BigHeap", [COLLECTORS["G1"]], ["200000"], Ending.EXHAUST) as jvm:
        core = jvm.dump(scratch / "core")
    page = report(core, scratch)
    assert list(page) == ["verdict", "diagnoses", "crash", "leaks", "retained", "histogram",
                          "segments", "native", "threads", "findings"]
    suspect = answer("leaks", core)["suspects"][0]
    assert suspect["description"] in page["verdict"]
    assert "fixture.Stage.serve(Stage.java:" in page["crash"]
    assert all(step["via"] in page["leaks"] for step in suspect["path"])
    # 50,000 boxes of 40 bytes, under 200 rows.
    assert "fixture.BigHeap$Box 50,000 objects retaining 1.9 MiB" in page["retained"]
    assert "Object[] \u00d7 200" in page["retained"]
    assert "No damage was found" in page["findings"]


def test_deadlocks_and_groups(exported, scratch):
    page = report(exported, scratch)
    assert "Deadlocks 1 " in page["verdict"]
    assert re.search(r"A cycle of 2 threads left waits for <0x\w+> \(a java.util.ArrayList\) "
                     r"held by right at fixture.Exported.lockBoth.* right waits for .* by left ",
                     page["deadlocks"])
    assert "1 left BLOCKED Exported.lockBoth(" in page["threads"]
    first = answer("threads", exported, "--group")["threads"][0]
    assert f"{first['count']} {first['name']} and {first['count'] - 1} more " in page["threads"]


def test_damage_comes_early_and_is_marked_on_the_map(exported, scratch):
    victim = address(static_value(exported, "fixture.Exported", "every"))
    with elf.overwritten(exported, elf.file_offset(exported, victim), b"<b>overwritten</"):
        page = report(exported, scratch, "--show-secrets", status=PARTIAL)
    assert list(page)[:4] == ["verdict", "diagnoses", "deadlocks", "findings"]
    assert "Corrupt: 1 finding" in page["verdict"]
    assert f"{victim:x}" in page["findings"] and "<b>overwritten</" in page["findings"]
    assert re.search(r"Finding 1: \w+ at 0x.* unreadable", page["segments"])


def test_a_cut_core(exported, scratch):
    page = report(elf.cut_copy(exported, scratch / "cut", 1 << 20), scratch, status=PARTIAL)
    assert "nothing about Java can be read" in page["verdict"]
    assert "ulimit -c" in page["warnings"]
    assert "libjvm.so" in page["process"]


def test_where_to_write(exported, scratch):
    assert "-o" in refusal("report", exported, status=USAGE)
    assert "it is a core" in refusal("report", exported, "-o", exported)
    assert "cannot write" in refusal("triage", exported, "--html", scratch / "absent/triage.html")
