"""A measurement beside its baseline, and the table of them."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """Lower is better: the target is met when the baseline is `target` times the value or more."""

    name: str
    value: float
    baseline_name: str
    baseline: float
    unit: str
    target: float
    floor: float | None = None  # the time of its bytes alone: a bare loop, read or write

    @property
    def ratio(self) -> float:
        return self.baseline / self.value

    @property
    def met(self) -> bool:
        return self.ratio >= self.target


def table(figures: Sequence[Figure]) -> str:
    rows = [("Figure", "Measured", "Against", "Baseline", "Ratio", "Target", "Floor", "Verdict")]
    rows += [(each.name, f"{each.value:.4g} {each.unit}", each.baseline_name,
              f"{each.baseline:.4g} {each.unit}", f"{each.ratio:.2f}x", f"{each.target:g}x",
              "" if each.floor is None else f"{each.floor:.3g} {each.unit}",
              "met" if each.met else "NOT MET") for each in figures]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
