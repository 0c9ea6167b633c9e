"""What goes wrong, sorted as the program's exit statuses sort it."""

import sys
import warnings
from collections.abc import Iterable, Sequence

from ._native import printable, suggestion


class Error(Exception):
    """`kind` is the stable name that the JSON of the commands also has."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message, kind)
        self.kind = kind

    def __str__(self) -> str:
        return str(self.args[0])


class UsageError(Error):
    """The question is wrong."""


class UnknownName(UsageError, KeyError):
    """No class, field, type or command has that name. The message suggests the nearest."""

    @classmethod
    def among(cls, message: str, kind: str, typed: str, names: Iterable[str]) -> "UnknownName":
        return cls(printable(message + suggestion(str(typed), list(names))), kind)


class InputError(Error):
    """The input is unreadable or unsupported. The message names the cause and the remedy."""


class CorruptData(Error):
    """The data at `address` is not what it must be."""

    def __init__(self, message: str, kind: str, address: int) -> None:
        super().__init__(message, kind)
        self.args = (message, kind, address)
        self.address = address


class MissingMemory(CorruptData):
    """The process had memory at `address`, but the core lacks it."""


class IncompleteWarning(UserWarning):
    """Damage or missing memory may have changed an answer, as exit status 4 says of a command."""


class UntestedWarning(UserWarning):
    """The back end for this VM has not been run on a real core of this release."""


def warn_incomplete(messages: Sequence[str]) -> None:
    if messages:
        more = f" (and {len(messages) - 1} more)" if len(messages) > 1 else ""
        warn(messages[0] + more, IncompleteWarning)


def warn(message: str, category: type[Warning]) -> None:
    # The warning names the first line outside this package.
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(printable(message), category, stacklevel=level)
