"""Prints how far an Xdebug profile's shares are from unprofiled timings, before and after --subtract-overhead.

usage: overhead_accuracy.py [SCRIPT.php]     with profkit and php (with Xdebug) on PATH
The script prints "FUNCTION NANOSECONDS" for each function that it times.
"""

import json
import pathlib
import statistics
import subprocess
import sys
import tempfile


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def shares(costs):
    return {name: cost / sum(costs.values()) for name, cost in costs.items()}


def main(script):
    runs = [dict(map(str.split, run("php", "-d", "xdebug.mode=off", script).splitlines())) for _ in range(7)]
    times = {name: statistics.median(int(timings[name]) for timings in runs) for name in runs[0]}
    columns = [shares(times)]
    with tempfile.TemporaryDirectory() as folder:
        run("php", "-d", "xdebug.mode=profile", "-d", f"xdebug.output_dir={folder}", script)
        (profile,) = pathlib.Path(folder).iterdir()
        for passes in [], ["--subtract-overhead", f"total={sum(times.values())}ns"]:
            rows = json.loads(run("profkit", "top", "-n", "0", "--format", "json", *passes, profile))["functions"]
            columns.append(shares({row["name"]: row["inclusive"] for row in rows if row["name"] in times}))
    print(f"{'':20} unprofiled   profiled  corrected")
    for name in times:
        print(f"{name:20}", *(f"{column[name]:10.1%}" for column in columns))
    errors = [sum(abs(column[name] - columns[0][name]) for name in times) / 2 for column in columns]
    print(f"{'misplaced':20}", *(f"{error:10.1%}" for error in errors))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else pathlib.Path(__file__).with_name("overhead.php"))
