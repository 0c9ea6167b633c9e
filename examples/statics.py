"""Walks every class, and prints its statics and how many references it holds elsewhere.

    vmcore-analyze script CORE examples/statics.py [GLOB]
"""

import sys
from collections import Counter

import vmcore

dump: vmcore.Dump = globals()["dump"]  # opened by `script`


def show(java_class: vmcore.JavaClass) -> Counter[str]:
    name = vmcore.printable(java_class.name)
    for field, value in java_class.statics.items():
        print(f"{name}.{vmcore.printable(field)} = {value!r}")
    return Counter(slot.state for slot in java_class.slots() if slot.referent_address)


references: Counter[str] = Counter()
classes = dump.find_classes(sys.argv[1]) if len(sys.argv) > 1 else dump.classes
damaged = 0
for each in classes:
    try:
        references += show(each)
    except vmcore.CorruptData as damage:
        damaged += 1
        print(f"{each!r} is damaged at {damage.address:#x}: {damage}", file=sys.stderr)
print(f"{len(classes)} classes hold {references['statics']} references in statics, "
      f"{references['constant_pool']} in constant pools and {references['slots']} in VM slots")
sys.exit(4 if damaged else 0)
