"""objects, inspect and find, against values known by construction."""

from analyzer import answer, by_name, static_value, statics
from snapshots import LATE_ARRIVAL


def test_objects_lists_each_instance_once(shop):
    objects = answer("objects", shop.core, LATE_ARRIVAL)["objects"]
    assert len({each["address"] for each in objects}) == len(objects)
    assert len(objects) == shop.row(LATE_ARRIVAL).instances
    assert {(each["class"], each["bytes"]) for each in objects} == {
        (LATE_ARRIVAL, shop.instance_bytes(LATE_ARRIVAL))}


def test_objects_covers_every_loader_of_a_class(shop):
    assert len(answer("objects", shop.core, "fixture.Twin")["objects"]) == 3 + 5


def test_humongous_array_has_its_whole_size(shop):
    alignment = shop.flags["ObjectAlignmentInBytes"]
    size = shop.number("ledger_base") + 8 * shop.number("ledger_length")
    size += -size % alignment
    address = static_value(shop.core, "fixture.Shop", "ledger")
    sizes = {each["address"]: each["bytes"]
             for each in answer("objects", shop.core, "[J")["objects"]}
    assert sizes[address] == size
    ledger = answer("inspect", shop.core, address, "--top", 2)
    assert (ledger["class"], ledger["bytes"]) == ("[J", size)
    assert ledger["length"] == shop.number("ledger_length")


def test_inspect_reads_own_and_inherited_fields(shop):
    address = static_value(shop.core, "fixture.Settings", "featured")
    order = answer("inspect", shop.core, address)
    assert (order["address"], order["class"]) == (address, "fixture.Order")
    assert order["bytes"] == shop.instance_bytes("fixture.Order")
    fields = by_name(order["fields"])
    assert {name: fields[name]["value"] for name in ("id", "quantity", "price", "paid")} == {
        "id": -77, "quantity": 3, "price": 9.75, "paid": True}
    assert fields["note"]["text"] == "featured order"
    assert fields["previous"]["class"] == "fixture.Order"
    previous = by_name(answer("inspect", shop.core, fields["previous"]["value"])["fields"])
    assert (previous["id"]["value"], previous["note"]["value"]) == (-76, None)


def test_inspect_reads_arrays_and_strings(shop):
    settings = statics(shop.core, "fixture.Settings")

    def inspect(field):
        return answer("inspect", shop.core, settings[field]["value"])

    for field, expected in [("primes", [2, 3, 5, 7, -11]), ("octets", [-128, 0, 127]),
                            ("extremes", [-2**63, 2**63 - 1])]:
        array = inspect(field)
        assert array["length"] == len(expected)
        assert [element["value"] for element in array["elements"]] == expected
    words = inspect("words")["elements"]
    assert [word.get("text") for word in words] == ["first word", None, "third word"]
    assert words[1]["value"] is None
    assert inspect("latin")["text"] == "café au lait"


def test_find_matches_inside_latin_and_other_strings(shop):
    def find(wanted):
        return {each["address"]: each["text"]
                for each in answer("find", shop.core, wanted)["strings"]}

    needle = static_value(shop.core, "fixture.Shop", "needle")
    assert find("-20000-Ω") == {needle: "needle-20000-Ω"}
    assert "café au lait" in find("é au").values()
    assert sorted(find("order 1999").values()) == [
        "order 1999", *(f"order 1999{digit}" for digit in range(10))]
    assert find("no String holds this") == {}
