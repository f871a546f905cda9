#!/usr/bin/env python3
"""Checks what profkit says of one optimised program against tools that it shares no code with.

usage: inline_agreement.py BINARY CALLGRIND_FILE PERF_DATA

The callgrind file is from --dump-instr=yes, and perf.data from one event. The three tools are on PATH.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from typing import Any

PRESETS = "system,cxx-std,rust,kernel"
LIBRARY_FILE = re.compile(r"/c\+\+/|/rustc/|/rust/deps/|^library/|sysdeps/|^\.?/?(malloc|elf|string|stdlib|libio)/")
COMPARED_FUNCTIONS = 10
Chain = tuple[tuple[str, int], ...]


def output_of(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def profkit(*arguments: str) -> Any:
    return json.loads(output_of("profkit", *arguments, "--format", "json"))


def library_share(profile: str) -> float:
    report = profkit("top", "--by", "line", "--limit", "0", "--preset", PRESETS, profile)
    return float(sum(row["self"] for row in report["functions"] if LIBRARY_FILE.search(row["file"])) / report["total"])


def llvm_chains(binary: str, addresses: list[int]) -> dict[int, Chain]:
    """The file and line of each frame, outermost first."""
    text = output_of(
        "llvm-symbolizer", "--output-style=JSON", f"--obj={binary}", text="".join(f"{a:#x}\n" for a in addresses)
    )
    frames = (json.loads(line)["Symbol"] for line in text.splitlines())
    return {
        address: tuple((os.path.basename(frame["FileName"]), frame["Line"]) for frame in reversed(own))
        for address, own in zip(addresses, frames, strict=True)
    }


def recorded_costs(path: str, binary: str) -> Counter[int]:
    """The first event's self cost by address, from the text of the callgrind file."""
    costs: Counter[int] = Counter()
    objects: dict[str, str] = {}
    current, address, is_call = "", 0, False
    with open(path, errors="replace") as file:
        for line in file:
            if found := re.match(r"(c?)ob=\((\d+)\) ?(.*)", line):
                name = objects.setdefault(found[2], found[3])
                current = current if found[1] else name
            elif line[0] in "0123456789+-*":
                place, _, *counts = line.split()
                own = address if place == "*" else int(place, 0) + (address if place[0] in "+-" else 0)
                address = address if is_call else own
                if counts and not is_call and current == binary:
                    costs[own] += int(counts[0])
            is_call = line.startswith(("calls=", "jump=", "jcnd="))
    return costs


def graph_chains(path: str, binary: str) -> dict[int, Chain]:
    """Follows the inlined calls in profkit's own callgrind output."""
    files: dict[str, str] = {}
    callers: dict[str, tuple[str, str, int]] = {}
    inlined: set[str] = set()
    rows: dict[int, tuple[str, str, int]] = {}
    objects: dict[str, str] = {}
    current = function = callee = file = previous = ""
    address = 0
    for line in output_of("profkit", "convert", "--to", "callgrind", path).splitlines():
        if found := re.match(r"(\w+)=\((\d+)\) ?(.*)", line):
            key, number, name = found.groups()
            if key.endswith("fn") and previous.startswith("#inlined"):
                inlined.add(number)
            names = objects if key.endswith("ob") else {} if key.endswith("fn") else files
            name = names.setdefault(number, name)
            current = name if key == "ob" else current
            file = os.path.basename(name) if key in ("fl", "fi", "fe") else file
            function, callee = (number, callee) if key == "fn" else (function, number if key == "cfn" else callee)
        elif re.match(r"(0x|\+)", line):
            place, number, *_ = line.split()
            address = int(place, 0) + (address if place[0] == "+" else 0)
            if previous.startswith("calls="):
                callers[callee] = (function, file, int(number))
            elif current == binary and not previous.startswith(("jump=", "jcnd=")):
                rows[address] = (function, file, int(number))
        previous = previous if line.startswith("#name-length") else line

    def chain_of(row: tuple[str, str, int]) -> Chain:
        return (*(chain_of(callers[row[0]]) if row[0] in inlined else ()), row[1:])

    return {address: chain_of(row) for address, row in rows.items()}


def listed_costs(profile: str, binary: str, metric: str) -> dict[str, dict[int, int]]:
    """What annotate --asm says of the dearest functions."""
    rows = profkit("top", "--hide-inlined", "--limit", "0", profile)["functions"]
    costs = {}
    for row in [row for row in rows if row["object"] == binary and row["self"]][:COMPARED_FUNCTIONS]:
        exactly = f"(?exactly){row['object']}|{row['file']}|{row['name']}"
        listed = profkit("annotate", "--asm", "--metric", metric, exactly, profile)
        costs[row["name"]] = {own["address"]: own["self"] for own in listed if own["self"]}
    return costs


def perf_annotate_counts(path: str, binary: str) -> dict[int, int]:
    text = output_of("perf", "annotate", "--stdio", "--show-nr-samples", "-i", path, "--dsos", os.path.basename(binary))
    counts: dict[int, int] = defaultdict(int)
    for count, address in re.findall(r"^ +(\d+) +: +([0-9a-f]+): ", text, re.MULTILINE):
        counts[int(address, 16)] += int(count)
    return counts


def report(what: str, pairs: list[tuple[Any, Any]]) -> bool:
    different = [pair for pair in pairs if pair[0] != pair[1]]
    print(f"  {what}: {len(pairs) - len(different)} of {len(pairs)} equal", *different[:1])
    return bool(pairs) and not different


def main() -> int:
    binary, callgrind, perf = os.path.abspath(sys.argv[1]), sys.argv[2], sys.argv[3]
    print(f"{binary}\n  left in library files: {library_share(callgrind):.2%} and {library_share(perf):.2%}")
    ours = graph_chains(callgrind, binary)
    theirs = llvm_chains(binary, list(ours))
    results = [report("inline chains", [(ours[at], theirs[at]) for at in ours if theirs[at][-1][1]])]

    recorded = recorded_costs(callgrind, binary)
    listed = listed_costs(callgrind, binary, "Ir").values()
    results.append(
        report("callgrind's instructions", [(cost, recorded[at]) for own in listed for at, cost in own.items()])
    )

    counts = perf_annotate_counts(perf, binary)
    listed = listed_costs(perf, binary, "samples").values()
    results.append(report("perf's instructions", [(cost, counts[at]) for own in listed for at, cost in own.items()]))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
