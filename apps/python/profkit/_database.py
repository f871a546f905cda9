"""Files of named profiles."""

from __future__ import annotations

import os

from profkit import _core
from profkit._profile import Path, Profile, load
from profkit._table import Table


class Database:
    """A .profdb file. It is made by the first `add`, and is open only during a call."""

    def __init__(self, path: Path) -> None:
        self.path = os.fspath(path)

    def add(self, name: str, profile: Profile, *, origin: str = "", replace: bool = False) -> None:
        """Stores a profile, in one transaction."""
        _core.store(os.fsencode(self.path), profile._core, name, [origin], replace)

    def load(self, name: str) -> Profile:
        """The profile of this name."""
        return load(f"{self.path}:{name}")

    def remove(self, *names: str) -> None:
        """Removes all of these profiles, or none."""
        _core.remove(os.fsencode(self.path), names)

    def profiles(self) -> Table:
        """A row for each profile, oldest first."""
        return Table(_core.list(os.fsencode(self.path)))

    def sql(self, query: str) -> Table:
        """The result of a query on all profiles."""
        return Table(_core.sql(os.fsencode(self.path), query))
