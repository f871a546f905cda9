"""Comparing profiles."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from profkit import _core
from profkit._profile import Function, Path, Profile, _as_text, _sources
from profkit._table import Table


class Diff:
    """A comparison, with the fields of `profkit diff --format json` as attributes."""

    def __init__(self, core: _core.Diff) -> None:
        self._core = core
        report = core.report()
        self.metric: str = report["metric"]
        self.unit: str = report["unit"]
        self.base_total: int = report["base_total"]
        self.new_total: int = report["new_total"]
        self.total_estimated: bool = report["total_estimated"]
        self.new_scale: float = report["new_scale"]
        self.noise: str = report["noise"]
        self.totals = Table(report["totals"])
        self.causes = Table(report["causes"])
        self.cause_lines = Table(report["cause_lines"])
        self.functions = Table(report["functions"])

    def __repr__(self) -> str:
        return f"<profkit.Diff of {self.metric}: {self.base_total:,} to {self.new_total:,}>"

    def exceeds(self, limit: str) -> bool:
        """Whether a cost grew by more than a limit of `--fail-above`, such as "2%", and by more than the noise."""
        return self._core.exceeds(limit)

    def lines(self, function: str | Function) -> Table:
        """The rows of `profkit annotate --base ... --new ... --format json`, for a name on either side or a regex."""
        return Table(self._core.lines(_as_text(function)))

    def signed_profile(self) -> Profile:
        """The new side's stacks, and the base's with negative costs."""
        return Profile(self._core.signed_profile())

    def save(self, path: Path, format: str = "", *, inverted: bool = False) -> None:
        """Writes the difference as a page, picture or profile. The format follows the file's ending."""
        self._core.write(_core.Write(os.fsencode(path), format, inverted, None, 0, [], []))

    def to_bytes(self, format: str, *, inverted: bool = False) -> bytes:
        """The same, uncompressed and in memory."""
        return self._core.write(_core.Write(None, format, inverted, None, 0, [], []))


def diff(
    base: Profile | Iterable[Profile],
    new: Profile | Iterable[Profile],
    *,
    metric: str = "",
    new_metric: str = "",
    by: str = "function",
    exact_names: bool = False,
    normalize: bool = False,
    source_dirs: Iterable[Path] = (),
    source_map: Mapping[str, Path] | None = None,
) -> Diff:
    """Compares two profiles, or repeated runs of two builds. Source is looked for as in `Profile.lines`."""

    def runs(side: Profile | Iterable[Profile]) -> list[_core.Profile]:
        return [run._core for run in ([side] if isinstance(side, Profile) else side)]

    sources = _sources(source_dirs, source_map)
    return Diff(_core.Diff(runs(base), runs(new), metric, new_metric, by, exact_names, normalize, *sources))
