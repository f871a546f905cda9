"""Adds up a fleet's profiles on a Dask cluster. usage: dask_merge.py FOLDER OUTPUT [SCHEDULER_ADDRESS]

Without an address it starts a cluster on this machine. The workers must see the files under the same paths.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from distributed import Client

import profkit


def batches(items: Sequence[Any], size: int) -> Iterator[Sequence[Any]]:
    return (items[first : first + size] for first in range(0, len(items), size))


def merge_on(client: Client, paths: Sequence[Path]) -> profkit.Profile:
    sums = [client.submit(profkit.merge, batch) for batch in batches(paths, 16)]
    while len(sums) > 1:
        sums = [client.submit(profkit.add, batch) for batch in batches(sums, 4)]
    total: profkit.Profile = sums[0].result()
    return total


def main(folder: str, output: str, address: str = "") -> None:
    paths = sorted(path.resolve() for path in Path(folder).rglob("*") if path.is_file())
    local = {"host": "127.0.0.1", "n_workers": 2, "dashboard_address": "127.0.0.1:0"}
    with Client(address) if address else Client(**local) as client:
        merge_on(client, paths).save(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
