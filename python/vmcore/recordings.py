"""Flight recordings."""

import json
import os
import sys
from collections.abc import Iterator

from ._native import events
from .errors import warn_incomplete
from .records import Record


def read_events(path: str | os.PathLike[str], types: str = "*", *,
                stack_depth: int = sys.maxsize) -> Iterator[Record]:
    """A recording's events as `jfr --events` has them, read one chunk at a time.

    `types` is a list of globs, with commas. A cut or damaged file ends with an IncompleteWarning.
    """
    found = events(os.fsencode(path), types, stack_depth)

    def decoded() -> Iterator[Record]:
        decode = json.JSONDecoder(object_hook=Record).decode
        while isinstance(item := next(found), str):
            yield decode(item)
        warn_incomplete([message for *_, message in item])

    return decoded()
