from typing import Any, final

from newsjury._listener import Listener
from newsjury._settings import Columns
from newsjury._tables import Table

__all__ = ["Engine", "__version__", "run"]
__version__: str

@final
class Engine:
    def __new__(cls, settings: dict[str, Any]) -> Engine: ...
    def panel(self, listener: Listener) -> tuple[list[str], list[str]]: ...
    def features(self, listener: Listener) -> tuple[list[str], list[str], str]: ...
    def check(
        self,
        table: Table,
        columns: Columns,
        prior: float | None,
        with_evidence: bool,
        listener: Listener,
    ) -> list[str]: ...
    def extract(
        self, table: Table, columns: Columns, stamp: str | None, listener: Listener
    ) -> list[str]: ...

def run(name: str, python: str, launch: list[str], arguments: list[str]) -> int: ...
