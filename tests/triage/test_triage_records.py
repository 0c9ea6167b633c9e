"""Triage's stored records. Every release must read the sample of each format whole."""

import json

import pytest

from analyzer import PARTIAL, ROOT, answer, refusal, run

SAMPLE = ROOT / "tests/data/records-format-1.jsonl"
LINES = SAMPLE.read_text().splitlines(keepends=True)
CORRUPT = 1


def merged(*args):
    return json.loads(run("triage", "--merge", *args, "--json", status=CORRUPT).stdout)


def test_format_1():
    document = merged(SAMPLE)
    assert [(bucket["signature"], bucket["title"], bucket["cores"])
            for bucket in document["buckets"]] == [
        ("signal|SIGSEGV|store|shop.Codec.encode:41", "SIGSEGV in store at shop.Codec.encode:41",
         ["/var/crash/core.101"] * 2),
        ("out_of_memory|Java heap space|shop.Größe.grow",
         "out of memory: Java heap space at shop.Größe.grow", ["/var/crash/caf\ufffd"])]
    results = document["results"]
    assert [(each["host"], each["vm_version"], each["verdict"]) for each in results] == [
        ("web-1", "17.0.15+6", "corrupt"), ("web-2", "21.0.10+7", "clean"),
        ("web-2", "21.0.10+7", "inconclusive")]
    assert results[2]["error"]["kind"] == "timeout"
    assert [(each["core"], each["kind"]) for each in document["failed"]] == [
        ("/var/crash/core.7", "empty_file")]
    assert "web-2:/var/crash/core.101" in run("triage", "--merge", SAMPLE, status=CORRUPT).stdout


def test_joined_file_keeps_every_field_and_each_core_once(scratch):
    (scratch / "a").write_text("".join(LINES[1:3]))
    (scratch / "b").write_text("".join([LINES[0], *LINES[2:]]))
    for _ in range(2):
        assert merged(scratch / "a", scratch / "b", "--records", scratch / "all") == merged(SAMPLE)
    assert sorted((scratch / "all").read_text().splitlines(keepends=True)) == sorted(LINES[1:])


@pytest.mark.parametrize("save", [
    lambda lines: "\ufeff" + "".join(lines).replace("\n", "\r\n"),
    lambda lines: "\n".join(["", *lines]).rstrip(),
    lambda lines: "".join(json.dumps(json.loads(line), indent=2, sort_keys=True) for line in lines),
    lambda lines: "".join(json.dumps({"ticket": [1], **json.loads(line)}) + "\n" for line in lines),
    lambda lines: "".join(reversed(lines)) + "\0" * 100,
    lambda lines: json.dumps(list(map(json.loads, lines)), indent=2),
], ids=["notepad", "blank_lines", "pretty", "more_keys", "power_cut", "one_list"])
def test_as_editors_save_it(scratch, save):
    (scratch / "records").write_bytes(save(LINES).encode())
    assert merged(scratch / "records") == merged(SAMPLE)


def test_appends_after_a_last_line_without_its_newline(scratch):
    (scratch / "all").write_text(LINES[1].rstrip())
    merged(SAMPLE, "--records", scratch / "all")
    assert sorted((scratch / "all").read_text().splitlines(keepends=True)) == sorted(LINES[1:])


@pytest.mark.parametrize("damage", [
    LINES[1][:100], LINES[1][:100] + "\n", '{"format":1,"core":"/a"}\n',
    '{"a":' + "[" * 100_000 + "\n",
    LINES[1].replace('"corrupt"', "7"), LINES[1].replace('"corrupt"', '"fine"'),
], ids=["torn_and_joined", "torn", "no_outcome", "deep", "wrong_type", "unknown_verdict"])
def test_damaged_line_costs_only_itself(scratch, damage):
    (scratch / "records").write_text(LINES[0] + damage + LINES[2])
    document = answer("triage", "--merge", scratch / "records", status=PARTIAL)
    assert [bucket["count"] for bucket in document["buckets"]] == [2]
    assert [warning["message"].split()[:2] for warning in document["warnings"]] == [["line", "2"]]


@pytest.mark.parametrize("content, cause", [
    (LINES[0].replace('"format":1', '"format":2').encode(), "later release"),
    (LINES[0].encode("utf-16"), "UTF-8"),
    (b"Remember the milk", "not a records file"),
    (b'{"schema":1,"command":"triage"}\n', "not a records file"),
    (b'{"format":1,"supplement":[]}', "not a records file"),
], ids=["later_format", "utf16", "text", "report", "structs_file"])
def test_other_files_are_refused_and_left_alone(scratch, content, cause):
    (scratch / "file").write_bytes(content)
    assert cause in refusal("triage", "--merge", scratch / "file")
    assert cause in refusal("triage", scratch, "--records", scratch / "file")
    assert (scratch / "file").read_bytes() == content
    assert merged(SAMPLE, scratch / "file")["buckets"] == merged(SAMPLE)["buckets"]


def test_an_alarm_from_other_rules_is_not_taken_on_trust(sample, scratch):
    records, structs = scratch / "records.jsonl", scratch / "structs.json"
    answer("triage", sample.core, "--records", records)
    ours = json.loads(records.read_text())
    older = {key: value for key, value in ours.items() if key != "examined_with"}
    structs.write_text('{"format": 1}')

    def verdict_after(record, *options):
        records.write_text(json.dumps(record) + "\n")
        result = run("triage", sample.core, "--records", records, "--json", *options, status=(0, 1))
        triage = json.loads(result.stdout)
        return triage["results"][0]["verdict"], triage["resumed"]

    false_alarm = {"verdict": "corrupt"}
    assert verdict_after(ours | false_alarm) == ("corrupt", 1)
    assert verdict_after(ours | false_alarm, "--structs", structs) == ("clean", 0)
    assert verdict_after(older | false_alarm) == ("clean", 0)
    assert verdict_after(older | {"signature": "SIGSEGV|crash"}) == ("clean", 1)
    # It may be a hang that has a diagnosis by now.
    assert verdict_after(older) == ("clean", 0)
