"""Making profiles."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from profkit import _core
from profkit._profile import Function, Profile


def _function(function: Function | str) -> Function:
    return Function(function) if isinstance(function, str) else function


class Builder:
    """Makes a profile from your own measurements: of stacks, or of self costs and calls, but not of both.

    `metrics` maps each metric's name to its unit. Every method takes one cost for each, in that order.
    """

    def __init__(self, metrics: Mapping[str, str]) -> None:
        self._metrics = list(metrics.items())
        self._core = _core.Builder(self._metrics)

    def add_stack(
        self,
        stack: Iterable[Function | str],
        *costs: int,
        labels: Mapping[str, int | str] | None = None,
        time: int | None = None,
    ) -> None:
        """Adds a sample. The stack is outermost first, and the time is in nanoseconds."""
        frames = [stack] if isinstance(stack, str | Function) else stack
        self._core.add_stack([*map(_function, frames)], costs, list((labels or {}).items()), time)

    def add_self(self, function: Function | str, *costs: int, line: int = 0) -> None:
        """Adds a function's own cost."""
        self._core.add_self(_function(function), costs, line)

    def add_call(
        self, caller: Function | str, callee: Function | str, *costs: int, calls: int = 1, line: int = 0
    ) -> None:
        """Adds calls with their inclusive cost."""
        self._core.add_call(_function(caller), _function(callee), calls, costs, line)

    def finish(self) -> Profile:
        """The profile. The builder is then empty again."""
        core, self._core = self._core, _core.Builder(self._metrics)
        return Profile(core.finish())
