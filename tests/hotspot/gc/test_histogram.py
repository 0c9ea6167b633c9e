"""histogram and heap, against the live VM on every JDK, collector and object format."""

import itertools
import re

from analyzer import answer, static_value, text
from cases import traced
from corekit.jcmd import parse_histogram
from snapshots import application_rows, reported_rows


def test_application_classes_equal_jcmd(shop):
    histogram = answer("histogram", shop.core)
    assert application_rows(reported_rows(histogram)) == application_rows(shop.histogram)
    assert histogram["method"] == ("trace" if traced(shop.case) else "walk")


def test_rows_are_ranked_and_add_up(shop):
    histogram = answer("histogram", shop.core)
    rows = reported_rows(histogram)
    sizes = [row.bytes for row in rows]
    assert sizes == sorted(sizes, reverse=True)
    assert histogram["total"] == {"instances": sum(row.instances for row in rows),
                                  "bytes": sum(sizes)}


def test_text_has_the_layout_of_jmap(shop):
    output = text("histogram", shop.core, "--top", 100_000)
    assert re.search(r"^ *num +#instances +#bytes +class name", output, re.MULTILINE)
    assert re.search(r"^Total +\d+ +\d+$", output, re.MULTILINE)
    assert ("garbage is not counted" in output) is traced(shop.case)
    assert application_rows(parse_histogram(output)) == application_rows(shop.histogram)


def test_regions_are_disjoint_and_hold_the_objects(shop):
    regions = sorted(tuple(int(region[edge], 16) for edge in ("start", "top", "end"))
                     for region in answer("heap", shop.core)["regions"])
    assert all(start <= top <= end for start, top, end in regions)
    assert all(before[2] <= after[0] for before, after in itertools.pairwise(regions))
    for field in ("orders", "ledger", "needle"):
        address = int(static_value(shop.core, "fixture.Shop", field), 16)
        assert any(start <= address < top for start, top, _ in regions)


def test_generations_add_up(shop):
    heap = answer("heap", shop.core)
    generations = heap["generations"]
    assert heap["used_bytes"] == sum(generation["used_bytes"] for generation in generations)
    assert all(each["used_bytes"] <= each["capacity_bytes"] for each in generations)
    least = sum(row.bytes for row in application_rows(shop.histogram))
    assert least < heap["used_bytes"] <= shop.flags["MaxHeapSize"]
