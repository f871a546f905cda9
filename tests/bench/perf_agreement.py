"""Compares what profkit reads from perf.data files with what perf script prints.

usage: perf_agreement.py PERF_DATA...     with profkit and perf on PATH
"""

import collections
import subprocess
import sys


def samples(*command):
    """Each sample's period and addresses, innermost first, by its thread, microsecond and event."""
    text = subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")
    result = collections.defaultdict(list)
    for record in text.strip("\n").split("\n\n"):
        header, *frames = record.strip("\n").split("\n")
        *_, thread, time, period, event = header.split()
        addresses = [int(frame.split()[0], 16) for frame in frames if "[cut off]" not in frame]
        result[thread.split("/")[-1], time[: time.index(".") + 7], event].append((int(period), addresses))
    return result


def compare(path):
    theirs = samples("perf", "script", "--no-inline", "-F", "tid,time,period,event,ip", "-i", path)
    ours = samples("profkit", "convert", "--no-inline", "--to", "perf-script", path)
    verdicts = collections.Counter()
    for key, records in theirs.items():
        for (_, expected), (_, found) in zip(records, ours[key], strict=True):
            # perf ends a failed walk with the address that it could not place.
            expected = expected[:-1] if expected[-1:] == [2**64 - 1] else expected
            same = found[: len(expected)] == expected
            verdicts["equal" if found == expected else "longer" if same else "different"] += 1
    totals = [[period for records in side.values() for period, _ in records] for side in (ours, theirs)]
    shares = ", ".join(f"{count / verdicts.total():.2%} {verdict}" for verdict, count in verdicts.most_common())
    print(
        f"{path}: {len(totals[0])} of {len(totals[1])} samples, periods {sum(totals[0])} of {sum(totals[1])}; {shares}"
    )


if __name__ == "__main__":
    for recording in sys.argv[1:]:
        compare(recording)
