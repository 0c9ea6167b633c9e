"""A seeded campaign: each corruption must be located exactly, and must cost no other object.

The default is a quick slice. `--single-corruptions 1000 -s` runs it whole and prints the shares.
"""

import random
from collections import Counter

from analyzer import COMPLETE, PARTIAL, answer, only_class
from core_patcher import CorePatcher, address

ELEMENT_BYTES = {"[Z": 1, "[B": 1, "[C": 2, "[S": 2, "[I": 4, "[F": 4, "[J": 8, "[D": 8}


class Campaign:
    """Each corruption returns its victim and a context in which the core is damaged."""

    def __init__(self, shop, seed):
        self.core, self.patcher, self.random = shop.core, CorePatcher(shop), random.Random(seed)
        self.objects = answer("objects", shop.core, "*")["objects"]
        self.starts = {address(each["address"]) for each in self.objects}
        self.arrays = [each for each in self.objects if each["class"].startswith("[")]
        self.holders = [each for each in self.objects
                        if each["class"] in ("fixture.Order", "java.lang.String")]

    def _header(self, offset, size, make):
        victim = self.random.choice(self.objects)
        start = address(victim["address"])
        return start, self.patcher.overwritten(start + offset, make(size or victim["bytes"]))

    def garbage_class(self):
        patcher = self.patcher
        return self._header(patcher.class_offset, patcher.class_bytes, self.random.randbytes)

    def garbage_mark(self):
        return self._header(0, 8, self.random.randbytes)

    def garbage_header(self):
        return self._header(0, 16, self.random.randbytes)

    def zeroed_object(self):
        return self._header(0, None, bytes)

    def _length(self, choose):
        """`choose` gets the length, and how many elements surely change the array's size."""
        while True:
            array = self.random.choice(self.arrays)
            start = address(array["address"])
            element = ELEMENT_BYTES.get(array["class"], self.patcher.reference_bytes)
            length = self.patcher.number(start + self.patcher.length_offset, 4)
            wrong = choose(length, self.patcher.alignment // element)
            if wrong is not None and not self._ends_on_an_object(array, wrong - length, element):
                return start, self.patcher.length(start, wrong)

    def _ends_on_an_object(self, array, more_elements, element_bytes):
        """An array that takes in whole objects may leave a legal heap, with nothing to find."""
        end = address(array["address"]) + array["bytes"] + more_elements * element_bytes
        alignment = self.patcher.alignment
        below = end // alignment * alignment
        return not self.starts.isdisjoint([below, below + alignment]) and more_elements > 0

    def wild_length(self):
        return self._length(lambda length, step: self.random.randrange(-2**31, 2**31))

    def longer(self):
        return self._length(lambda length, step: length + step + int(4**self.random.uniform(0, 9)))

    def shorter(self):
        return self._length(lambda length, step: self.random.randint(0, length - step)
                            if length >= step else None)

    def _reference(self, choose):
        while True:
            holder = self.random.choice(self.holders)["address"]
            fields = answer("inspect", self.core, holder)["fields"]
            field = self.random.choice([each for each in fields if "class" in each])
            if field["value"]:
                break
        slot, old = address(holder) + self._offset(holder, field["name"]), address(field["value"])
        return address(holder), self.patcher.retargeted(slot, old, choose(field))

    def _offset(self, holder, name):
        owner = only_class(self.core, answer("inspect", self.core, holder)["class"])
        return next(each["offset"] for each in owner["fields"] if each["name"] == name)

    def wild_reference(self):
        return self._reference(lambda field: address(field["value"])
                               + self.random.randrange(1 << 28, 1 << 31, 16))

    def interior_reference(self):
        large = [each for each in self.objects if each["bytes"] > 16]
        return self._reference(lambda field: address(self.random.choice(large)["address"]) + 16)

    def mistyped_reference(self):
        def other(field):
            while (target := self.random.choice(self.objects))["class"] == field["class"]:
                pass
            return address(target["address"])
        return self._reference(other)


KINDS = [Campaign.garbage_class, Campaign.garbage_mark, Campaign.garbage_header,
         Campaign.zeroed_object, Campaign.wild_length, Campaign.longer, Campaign.shorter,
         Campaign.wild_reference, Campaign.interior_reference, Campaign.mistyped_reference]


def test_corruptions_are_located_and_cost_no_other_object(sample, pytestconfig):
    count, campaign = pytestconfig.getoption("single_corruptions"), Campaign(sample, seed=4)
    unharmed = len(campaign.objects) - 1
    missed, losses = Counter(), []
    for index in range(count):
        kind = KINDS[index % len(KINDS)]
        victim, damage = kind(campaign)
        with damage:
            findings = answer("verify", sample.core, status=(0, 1, PARTIAL))["findings"]
            histogram = answer("histogram", sample.core, status=(COMPLETE, PARTIAL))
        losses.append(max(0, unharmed - histogram["total"]["instances"]))
        if not (len(findings) == 1 and findings[0]["severity"] == "corrupt"
                and hex(victim) in (findings[0]["object"], findings[0]["address"])):
            missed[kind.__name__] += 1
            print(f"{kind.__name__} at {victim:#x}: {[each['message'] for each in findings]}")
    lost = sum(losses)
    located, counted = 1 - missed.total() / count, 1 - lost / (unharmed * count)
    print(f"{count} corruptions: {located:.1%} located exactly (missed: {dict(missed)}), "
          f"{counted:.6%} of unharmed objects counted ({lost} lost)")
    assert (missed.total(), lost) == (0, 0)
