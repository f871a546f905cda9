"""Adding up more profiles than one machine can, with Dask."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, overload

from profkit._core import Error
from profkit._profile import Path, Profile, add, load

_Item = TypeVar("_Item")
_Sums = dict[str, Profile]  # by a label's value
_Passes = Callable[[Profile], Profile]

# A task should take far longer than Dask needs to hand it out, and a sum should have few large parts.
_FILES_A_TASK = 16
_SUMS_A_TASK = 4


def _batches(items: Sequence[_Item], size: int) -> Iterator[Sequence[_Item]]:
    return (items[first : first + size] for first in range(0, len(items), size))


def _add_sums(parts: Iterable[_Sums]) -> _Sums:
    by_value: dict[str, list[Profile]] = defaultdict(list)
    for part in parts:
        for value, profile in part.items():
            by_value[value].append(profile)
    return {value: add(profiles) for value, profiles in by_value.items()}


def _parts_of(profile: Profile, by: str | None) -> _Sums:
    return {value: Profile(part) for value, part in profile._core.parts_to_merge(by).items()}


def _read(paths: Sequence[Path], passes: _Passes | None, by: str | None) -> _Sums:
    profiles = (load(path, eager=True) for path in paths)
    return _add_sums(_parts_of(passes(profile) if passes else profile, by) for profile in profiles)


@overload
def merge_fleet(client: Any, paths: Iterable[Path], passes: _Passes | None = None, *, by: None = None) -> Profile: ...
@overload
def merge_fleet(client: Any, paths: Iterable[Path], passes: _Passes | None = None, *, by: str) -> _Sums: ...
def merge_fleet(
    client: Any, paths: Iterable[Path], passes: _Passes | None = None, *, by: str | None = None
) -> Profile | _Sums:
    """Adds up files as `merge` does, on the workers of a `distributed.Client`, which must see the same paths.

    `passes` is applied to each file's profile first, as in `lambda profile: profile.preset("system")`. With `by`, the
    result has a profile for each value of that label, and under "" what has none. Dask repeats the work of a worker
    that dies.
    """
    # Dask would otherwise take a file that has changed since an earlier call for the same.
    sums = [client.submit(_read, batch, passes, by, pure=False) for batch in _batches(list(paths), _FILES_A_TASK)]
    if not sums:
        raise Error("there is no profile to read")
    while len(sums) > 1:
        sums = [client.submit(_add_sums, batch) for batch in _batches(sums, _SUMS_A_TASK)]
    result: _Sums = sums[0].result()
    return result[""] if by is None else result
