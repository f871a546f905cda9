"""Profiles, their passes and their reports."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from profkit import _core
from profkit._table import Table, with_tables


class Function(NamedTuple):
    """A function, as predicates see it. An unknown object or file is empty."""

    name: str
    object: str = ""
    file: str = ""
    kind: str = "native"


Path: TypeAlias = "str | os.PathLike[str]"
Predicate: TypeAlias = Callable[[Function], object]
Pattern: TypeAlias = str | Function | Predicate


# For the passes whose plain patterns are objects.
_FUNCTION_OPTIONS = {"hide": "hide-function", "show-only": "show-only-function"}


def _name_of(function: object) -> str:
    return getattr(function, "__name__", "function").strip("<>")


def _callback(option: str, function: Callable[[Function], object], is_alternative: bool = False) -> _core.Setting:
    return _core.Setting(option, _name_of(function), is_alternative, lambda *fields: function(Function(*fields)))


def _as_text(function: str | Function) -> str:
    return function if isinstance(function, str) else _core.exact_pattern(function.name, function.object, function.file)


def _sources(folders: Iterable[Path], source_map: Mapping[str, Path] | None) -> tuple[list[bytes], list[bytes]]:
    maps = [os.fsencode(f"{old}={os.fspath(new)}") for old, new in (source_map or {}).items()]
    listed = [folders] if isinstance(folders, str | os.PathLike) else folders
    return maps, [os.fsencode(folder) for folder in listed]


def _settings(option: str, patterns: Iterable[Pattern], others: Mapping[str, str | None]) -> list[_core.Setting]:
    """One pass that takes what any pattern matches. `others` has the values of its further options."""
    settings: list[_core.Setting] = []
    for pattern in patterns:
        if isinstance(pattern, str):
            settings.append(_core.Setting(option, pattern, bool(settings), None))
        elif isinstance(pattern, Function) and option != "collapse":
            settings.append(
                _core.Setting(_FUNCTION_OPTIONS.get(option, option), _as_text(pattern), bool(settings), None)
            )
        elif callable(pattern):
            settings.append(_callback(option, pattern, bool(settings)))
        else:
            raise TypeError(f"expected a pattern or a predicate, not {pattern!r}")
    for other, value in others.items():
        if value is not None:
            settings.append(_core.Setting(other, value, bool(settings), None))
    if not settings:
        raise TypeError("give at least one pattern or predicate")
    return settings


class Profile:
    """A profile, which never changes: every pass returns a new one.

    Passes run together when a result is first asked for. They are those of the command line, with the same patterns.
    Wherever a pass other than `collapse` takes a pattern, it also takes a `Function`, which stands for exactly that
    one, or a predicate, which is asked once about each.
    Profiles can be pickled.
    """

    def __init__(self, core: _core.Profile) -> None:
        self._core = core

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.to_bytes("db"),)

    def __add__(self, other: Profile) -> Profile:
        return add([self, other])

    def __repr__(self) -> str:
        return f"<profkit.Profile with a total of {self.total():,}>"

    def _select(
        self, option: str, patterns: Iterable[Pattern], others: Mapping[str, str | None] | None = None
    ) -> Profile:
        return Profile(self._core.then(_settings(option, patterns, others or {})))

    def apply(self, option: str, value: str = "") -> Profile:
        """Any pass by its command-line option, as in `apply("hide-file", "*.h")`."""
        return Profile(self._core.then([_core.Setting(option.removeprefix("--"), value, False, None)]))

    def rules(self, path: Path) -> Profile:
        """The passes in a rules file."""
        return self.apply("rules", os.fspath(path))

    def preset(self, *names: str) -> Profile:
        """Hides well-known code, such as "system" or "go-runtime"."""
        return self.apply("preset", ",".join(names))

    def hide(
        self, *objects: Pattern, function: str | None = None, file: str | None = None, kind: str | None = None
    ) -> Profile:
        """Charges these objects (globs), functions (a regex), files (a glob) or kinds to their callers."""
        return self._select("hide", objects, {"hide-function": function, "hide-file": file, "hide-kind": kind})

    def show_only(self, *objects: Pattern, function: str | None = None, file: str | None = None) -> Profile:
        """Hides everything else. Calls that follow one another add up, as on the command line."""
        return self._select("show-only", objects, {"show-only-function": function, "show-only-file": file})

    def collapse(self, *objects: Pattern) -> Profile:
        """Keeps each of these objects as a single function."""
        return self._select("collapse", objects)

    def hide_inlined(self) -> Profile:
        """Charges inlined frames to their callers."""
        return self.apply("hide-inlined")

    def threshold(self, amount: str | int, metric: str = "") -> Profile:
        """Hides the functions whose inclusive cost is below an amount, such as "0.5%" or 1000.

        Without a metric, it goes by that of each report.
        """
        return self.apply("threshold", f"{metric}={amount}" if metric else str(amount))

    def prune(self, *functions: Pattern) -> Profile:
        """Charges everything below these functions (regexes) to them."""
        return self._select("prune", functions)

    def fold_recursion(self, *, through_others: bool = False) -> Profile:
        """Makes one frame of a function that calls itself."""
        return self.apply("fold-cycles" if through_others else "fold-recursion")

    def focus(self, *functions: Pattern, object: str | None = None) -> Profile:
        """Keeps only the stacks with one of these functions (regexes) or objects."""
        return self._select("focus", functions, {"focus-object": object})

    def ignore(self, *functions: Pattern, object: str | None = None) -> Profile:
        """Drops the stacks with one of these functions (regexes) or objects."""
        return self._select("ignore", functions, {"ignore-object": object})

    def root_at(self, *functions: Pattern) -> Profile:
        """Keeps only what runs below these functions (regexes), with them as the roots."""
        return self._select("root-at", functions)

    def select(
        self,
        *,
        process: int | str | None = None,
        thread: int | str | None = None,
        label: str | None = None,
        time: str | None = None,
    ) -> Profile:
        """Keeps the samples that meet all of these, as in `select(thread="worker*", time="1.5..3")`."""
        result = self
        for option, value in {"process": process, "thread": thread, "label": label, "time": time}.items():
            result = result if value is None else result.apply(option, str(value))
        return result

    def rename(self, pattern: str | Callable[[Function], str | None], replacement: str = "") -> Profile:
        """Replaces a regex in every name, or asks a function for each new name. None keeps the old one."""
        if isinstance(pattern, str):
            return self.apply("rename", f"{pattern}=>{replacement}")
        return Profile(self._core.then([_callback("rename", pattern)]))

    def stitch(self) -> Profile:
        """Attaches cut-off stacks to the complete ones that they overlap."""
        return self.apply("stitch")

    def subtract_overhead(self, cost: str | float) -> Profile:
        """Takes the profiler's cost from every call: "120ns", or "total=1.5s" to fit it to the unprofiled total."""
        return self.apply("subtract-overhead", str(cost))

    def normalize_names(self) -> Profile:
        """Drops lambda numbers, clone suffixes, hashes and symbol versions."""
        return self.apply("normalize-names")

    def shorten_templates(self) -> Profile:
        """Drops template arguments."""
        return self.apply("shorten-templates")

    def demangle(self) -> Profile:
        """Demangles C++ and Rust names."""
        return self.apply("demangle")

    def total(self, metric: str = "") -> int:
        """The sum of all self costs. Without a name, every method takes the profile's default metric."""
        return self._core.total(metric)

    def info(self) -> dict[str, Any]:
        """The fields of `profkit info --format json`."""
        return with_tables(self._core.info())

    def top(
        self,
        limit: int = 20,
        *,
        metric: str = "",
        by: str = "function",
        sort: str = "self",
        bounds: bool = False,
        error: bool = False,
    ) -> Table:
        """The rows of `profkit top --format json`. A limit of 0 gives all. `error` adds the 95% intervals.

        `by` may also be "line", "thread", "process" or "label:KEY", and `metric` a list such as "Ir,D1mr/Dr".
        """
        return Table(self._core.top(metric, by, sort, limit, bounds, error)["functions"])

    def calls(self, metric: str = "") -> Table:
        """Every pair of a caller and a callee, with its inclusive cost and number of calls, the dearest first."""
        return Table(self._core.calls(metric))

    def tree(self, *, metric: str = "", inverted: bool = False, least_share: float = 0.01, depth: int = 0) -> Table:
        """The rows of `profkit tree --format json`. A depth of 0 is any."""
        return Table(self._core.tree(metric, inverted, least_share, depth))

    def callers(self, function: str | Function, metric: str = "") -> Table:
        """The rows of `profkit callers --format json`, for a name or a regex."""
        return Table(self._core.callers(_as_text(function), metric))

    def lines(
        self,
        function: str | Function,
        metric: str = "",
        *,
        source_dirs: Iterable[Path] = (),
        source_map: Mapping[str, Path] | None = None,
    ) -> Table:
        """The rows of `profkit annotate --format json`, for a name or a regex, with each line's `source`.

        It is also looked for in `source_dirs`, and `source_map` replaces the beginnings of recorded paths.
        """
        return Table(self._core.lines(_as_text(function), metric, *_sources(source_dirs, source_map), False, b""))

    def instructions(
        self,
        function: str | Function,
        metric: str = "",
        *,
        source_dirs: Iterable[Path] = (),
        source_map: Mapping[str, Path] | None = None,
        symfs: Path = "",
    ) -> Table:
        """The rows of `profkit annotate --asm --context 0 --format json`. `symfs` is as in `load`."""
        sources = _sources(source_dirs, source_map)
        return Table(self._core.lines(_as_text(function), metric, *sources, True, os.fsencode(symfs)))

    def samples(self) -> Table:
        """Every sample: `time`, innermost `function`, a column for each metric and label, and its `stack` of names."""
        return Table(self._core.samples())

    def explain(self, metric: str = "") -> dict[str, Any]:
        """The hidden functions that force estimates, as `doubts`, and the `valgrind_options` that avoid them.

        The `short_options` remove about 90% of the doubt.
        """
        return with_tables(self._core.explain(metric))

    def sql(self, query: str) -> Table:
        """The result of a query on the database's views."""
        return Table(self._core.sql(query))

    def save(
        self,
        path: Path,
        format: str = "",
        *,
        metric: str = "",
        inverted: bool = False,
        lines: bool | None = None,
        source: int = 0,
        source_dirs: Iterable[Path] = (),
        source_map: Mapping[str, Path] | None = None,
    ) -> None:
        """Writes a file atomically. The format follows its ending, else the one that the profile was read from.

        An HTML report gets the `source` of so many functions, which is looked for as in `lines`.
        """
        sources = _sources(source_dirs, source_map)
        self._core.write(_core.Write(os.fsencode(path), format, inverted, lines, source, *sources), metric)

    def to_bytes(self, format: str, *, metric: str = "", inverted: bool = False, lines: bool | None = None) -> bytes:
        """The profile in a format, uncompressed."""
        return self._core.write(_core.Write(None, format, inverted, lines, 0, [], []), metric)


def load(
    *paths: Path,
    format: str = "",
    allow_partial: bool = False,
    eager: bool = False,
    inline: bool = True,
    symfs: Path = "",
    symbolize: bool = True,
    scan_stacks: bool = False,
) -> Profile:
    """Reads profiles of any format, or "FILE:NAME" from a database, and adds them up.

    Unless `eager`, the lines, times and labels of a large file are read only when they are needed. The file may be
    renamed or deleted meanwhile, but if it is overwritten, that raises `Error`. Binaries give addresses their names
    unless `symbolize` is false, and their inlined frames unless `inline` is. `symfs` stands for the recorded root.
    With `scan_stacks`, callers are guessed where perf's stack copies cannot be unwound.
    """
    files = [os.fsencode(path) for path in paths]
    return Profile(_core.load(files, format, allow_partial, eager, inline, os.fsencode(symfs), symbolize, scan_stacks))


def loads(data: bytes | str, *, format: str = "", allow_partial: bool = False) -> Profile:
    """Reads a profile from memory."""
    return Profile(_core.loads(data, format, allow_partial, False))


def merge(
    paths: Path | Iterable[Path], *, average: bool = False, keep_threads: bool = False, skip_unreadable: bool = False
) -> Profile:
    """The sum or mean of files and folders, as by `profkit merge`."""
    every = [paths] if isinstance(paths, str | os.PathLike) else paths
    return Profile(_core.merge([os.fsencode(path) for path in every], average, keep_threads, skip_unreadable))


def add(profiles: Iterable[Profile]) -> Profile:
    """The sum of profiles. `a + b` is the same."""
    return Profile(_core.add([profile._core for profile in profiles]))


def _unpickle(data: bytes) -> Profile:
    return Profile(_core.loads(data, "db", False, True))
