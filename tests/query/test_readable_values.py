"""Values as people read them, against Java's own toString; paths and trees in inspect."""

import re

import pytest

from analyzer import USAGE, answer, by_name, refusal, text
from scripting import import_vmcore, needs_module
from thread_dumps import frame_of

SAMPLES = 45


def test_every_value_reads_as_java_writes_it(each_core):
    found = answer("query", each_core, 'SELECT text_of(ref(address, \'value\')), expected '
                                       'FROM "fixture.Sessions$Sample"')["rows"]
    assert len(found) == SAMPLES
    assert [row for row in found if row[0] != row[1]] == []


def test_inspect_and_locals_show_the_same(each_core):
    tree = answer("inspect", each_core, "fixture.Sessions.SAMPLES", "--depth", 2)
    samples = [by_name(each["object"]["fields"]) for each in tree["elements"]]
    assert len(samples) == SAMPLES
    assert [each["value"].get("display") for each in samples] == [
        each["expected"].get("text") for each in samples]
    request = by_name(answer("threads", each_core, "--locals")["threads"])["request"]
    assert by_name(frame_of(request, "serve")["locals"])["price"]["display"] == "19.90"
    assert "19.90" in text("threads", each_core, "--locals")


@pytest.mark.parametrize("path, key, value", [
    ("LIMIT", "value", 2000), ("first.user.home.city", "text", "Oslo"),
    ('BY_ID["sid-51"].user.name', "text", "bob"), ("BY_ID[sid-3].cart[2]", "text", "item2"),
    ("NOTES[4].text", "value", None), ("first.total", "display", "0.00")])
def test_a_path_leads_to_its_value(core, path, key, value):
    assert answer("inspect", core, f"fixture.Sessions.{path}")[key] == value


@pytest.mark.parametrize("path, advice", [
    ("fixture.Sesions.first", "fixture.Sessions?"), ("fixture.Sessions.frist", "first?"),
    ("fixture.Sessions.first.usr", "user?"), ("fixture.Sessions.NOTES[9]", "9"),
    ("fixture.Sessions.first.visits.value", "null")])
def test_a_wrong_path_says_where_it_ends(core, path, advice):
    assert advice in refusal("inspect", core, path, status=USAGE)


def test_a_tree_is_as_deep_as_asked(core):
    def shown(depth):
        return text("inspect", core, "fixture.Sessions.first", "--depth", depth)

    assert "EXPIRED" in shown(1) and "user0" not in shown(1)
    assert "user0" in shown(2) and "Oslo" not in shown(2)
    assert re.search(r'^ {6}java.lang.String +city += 0x\w+ "Oslo"$', shown(3), re.MULTILINE)


def test_a_tree_opens_holders_but_not_plain_values(core):
    tree = answer("inspect", core, "fixture.Sessions.SAMPLES", "--depth", 3)
    values = [by_name(each["object"]["fields"])["value"] for each in tree["elements"]]
    opened = {each["display"]: each["object"] for each in values
              if each.get("display") and "object" in each}
    assert sorted(opened) == ["Optional.empty", "Optional[7]", "held", "null"]
    assert by_name(opened["held"]["fields"])["value"]["text"] == "held"


@needs_module
def test_in_python_a_field_is_an_attribute(core):
    first = import_vmcore().open(core).find_class("fixture.Sessions").statics["first"]
    assert (first.id, first.user.name, str(first.state), str(first.total)) == (
        0, "user0", "EXPIRED", "0.00")
    assert "attributes" in dir(first)
    with pytest.raises(AttributeError, match="user"):
        first.usr
