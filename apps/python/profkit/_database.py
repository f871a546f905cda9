"""Files of named profiles."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from profkit import _core
from profkit._profile import Path, Profile, _sources, load
from profkit._table import Table


class Trend:
    """A history, with the fields of `profkit trend --format json` as attributes."""

    def __init__(self, report: Mapping[str, Any]) -> None:
        self.metric: str = report["metric"]
        self.unit: str = report["unit"]
        self.points = Table(report["points"])
        self.events = Table(report["events"])
        self.causes = Table(report["causes"])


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

    def trend(
        self,
        function: str = "",
        metric: str = "",
        *,
        least: str = "1%",
        passes: Iterable[tuple[str, str]] = (),
        source_dirs: Iterable[Path] = (),
        source_map: Mapping[str, Path] | None = None,
        html: Path | None = None,
    ) -> Trend:
        """Where the total or a function stepped or crept, and why. `html` is a file for the page with the chart.

        `passes` are options of the command line with their values, such as `[("preset", "system")]`.
        """
        settings = [_core.Setting(option, value, False, None) for option, value in passes]
        sources = _sources(source_dirs, source_map)
        page = None if html is None else os.fsencode(html)
        return Trend(_core.trend(os.fsencode(self.path), settings, metric, function, least, *sources, page))

    def sql(self, query: str) -> Table:
        """The result of a query on all profiles."""
        return Table(_core.sql(os.fsencode(self.path), query))
