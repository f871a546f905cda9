"""Cuts complete stacks to their innermost frames, and prints how well --stitch restores them.

usage: stitch_accuracy.py DEPTH PROFILE...     with profkit on PATH
"""

import itertools
import subprocess
import sys

CUT_OFF = "[cut off]"


def folded(*arguments, text=None):
    command = ["profkit", "convert", "--to", "folded", *arguments]
    output = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    for line in output.splitlines():
        stack, count = line.rsplit(" ", 1)
        yield stack.split(";"), int(count)


def without_repeats(frames):
    return [frame for frame, _ in itertools.groupby(frames)]


def measure(path, depth):
    stacks = [(frames, count) for frames, count in folded(path) if CUT_OFF not in frames]
    # A leaf of its own lets each cut stack be found again.
    lines = [
        f"{';'.join(frames if len(frames) <= depth else [CUT_OFF, *frames[-depth:], f'#{number}'])} {count}\n"
        for number, (frames, count) in enumerate(stacks)
    ]
    cut = attached = exact = same_callers = 0
    for frames, count in folded("--stitch", "-", text="".join(lines)):
        if not frames[-1].startswith("#"):
            continue
        truth = stacks[int(frames.pop()[1:])][0]
        cut += count
        if frames[0] != CUT_OFF:
            attached += count
            exact += count * (without_repeats(frames) == without_repeats(truth))
            same_callers += count * (set(frames) <= set(truth))
    total = sum(count for _, count in stacks)
    print(
        f"{path}: {cut / total:.0%} cut off, {attached / max(cut, 1):.0%} of that attached; of those, "
        f"{exact / max(attached, 1):.1%} right, and {same_callers / max(attached, 1):.1%} under no wrong caller"
    )


if __name__ == "__main__":
    for profile in sys.argv[2:]:
        measure(profile, int(sys.argv[1]))
