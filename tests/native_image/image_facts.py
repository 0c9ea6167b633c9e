"""What the VM's crash report says, and what the compiler's heap holds by construction."""

import re
from pathlib import Path

from analyzer import COMPLETE, answer
from corekit.native_image import NUMBERS, STRINGS

STRING_NODE = "com.google.javascript.rhino.Node$StringNode"
NUMBER_NODE = "com.google.javascript.rhino.Node$NumberNode"


def report_of(core):
    return Path(f"{core}.report").read_text(errors="replace")


def reported_stack(core):
    found = re.findall(r"SP 0x\w+ IP 0x\w+ +(?:size=\d+|\[image code\]) +(\S+?)\([^:)]*:?(\d*)\)",
                       report_of(core))
    return [(name, int(line) if line else None) for name, line in found]


def reported_pcs(core):
    """Of each frame of that stack."""
    return [int(each, 16) for each in re.findall(r"SP 0x\w+ IP (0x\w+) +(?:size=\d+|\[image code)",
                                                 report_of(core))]


def java_stack(thread):
    return [(f"{each['class']}.{each['method']}", each["line"])
            for each in thread["frames"] if each["kind"] != "native"]


def heap_base(core):
    return int(re.search(r"Heap base: (0x\w+)", report_of(core))[1], 16)


def rows(core, sql, *options, status=COMPLETE):
    return answer("query", core, sql, *options, status=status)["rows"]


def check_planted_objects(core, image, status=COMPLETE):
    named = ["--classpath", image.with_suffix(".jar")]
    texts = rows(core, f"SELECT str FROM \"{STRING_NODE}\" WHERE str LIKE 'planted-%' ORDER BY 1",
                 *named, status=status)
    assert texts == [[f"planted-{i:05}"] for i in range(STRINGS)]
    numbers = rows(core, f'SELECT number FROM "{NUMBER_NODE}" WHERE number - floor(number) = 0.5 '
                         "ORDER BY 1", *named, status=status)
    assert numbers == [[i + 0.5] for i in range(NUMBERS)]
