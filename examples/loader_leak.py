"""Finds class loaders that define the same classes, as a redeployed application leaves behind,
and shows what keeps each alive.

    vmcore-analyze script CORE examples/loader_leak.py
"""

from collections import defaultdict

import vmcore

dump: vmcore.Dump = globals()["dump"]  # opened by `script`

defined_by: dict[str, list[vmcore.Object]] = defaultdict(list)
for java_class in dump.classes:
    if not java_class.is_array and not java_class.hidden and java_class.loader is not None:
        defined_by[java_class.name].append(java_class.loader)

repeated: dict[vmcore.Object, list[str]] = defaultdict(list)
for name, loaders in defined_by.items():
    for loader in loaders if len(loaders) > 1 else ():
        repeated[loader].append(name)

# The others are only waiting for the collector.
alive = [loader for loader in repeated if loader.solidity == "hard"]
for loader in sorted(alive, key=lambda each: -each.retained_bytes):
    names = repeated[loader]
    print(f"{loader!r} retains {loader.retained_bytes} bytes, and repeats {len(names)} classes "
          f"such as {vmcore.printable(names[0])}")
    for step in loader.paths(top=1)[0]:
        print(vmcore.printable(f"  {step.via} -> {step.class_name}"))
print(f"{len(repeated)} loaders define a class that another does too; {len(alive)} are kept alive")
