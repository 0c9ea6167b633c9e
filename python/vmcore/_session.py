"""What classes, objects and threads need of the Dump that they come from."""

from typing import Any

from ._native import Session
from .errors import warn_incomplete


class DumpBase(Session):
    """Dump supplies the first methods. Their results are Any, as their modules import this one."""

    _map_indexes: dict[int, dict[Any, Any]]

    def _class(self, class_id: int) -> Any:
        raise NotImplementedError

    def find_classes(self, name: str) -> list[Any]:
        raise NotImplementedError

    def object(self, address: int | str) -> Any:
        raise NotImplementedError

    def run(self, command: str, *arguments: Any, **options: Any) -> Any:
        raise NotImplementedError

    def _object_or_none(self, address: int | None) -> Any:
        return self._object(address) if address else None

    def _from_graph(self, question: str, address: int) -> Any:
        answer, findings = self._ask_graph(question, address)
        warn_incomplete([message for *_, message in findings + self._damage()])
        return answer

    def _warn_of_damage(self) -> None:
        warn_incomplete([message for *_, message in self._damage()])
