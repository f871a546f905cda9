"""Times each feature through the command line, C++, Python and SQL. It writes files into the working folder.

usage: interfaces.py PROFILE, with profkit and profkit_bench on PATH
"""

import subprocess
import sys
import time
import warnings
from pathlib import Path

import profkit

ROUNDS = 3
VERSIONS = 4  # in the trend
load = profkit.load

# Each job's command, its Python and its query. in_process.cpp has its C++.
JOBS = {
    "top": ("top IN", lambda path: load(path).top(), "SELECT * FROM functions ORDER BY self DESC LIMIT 20"),
    "by line": (
        "top --by line IN",
        lambda path: load(path, eager=True).top(by="line"),
        "SELECT name, file, line, sum(self) FROM lines GROUP BY 1, 2, 3 ORDER BY 4 DESC LIMIT 20",
    ),
    "hide": ("top --hide-function e$ IN", lambda path: load(path).hide(function="e$").top(), None),
    "hide inlined": ("top --hide-inlined IN", lambda path: load(path).hide_inlined().top(), None),
    "preset": ("top --preset system,cxx-std IN", lambda path: load(path).preset("system", "cxx-std").top(), None),
    "focus": ("top --focus alloc IN", lambda path: load(path).focus("alloc").top(), None),
    "explain": ("fold --explain --hide-function e$ IN", lambda path: load(path).hide(function="e$").explain(), None),
    "tree": ("tree IN", lambda path: load(path).tree(), None),
    "callers": (
        "callers alloc IN",
        lambda path: load(path).callers("alloc"),
        "SELECT * FROM calls WHERE callee LIKE '%alloc'",
    ),
    "annotate": ("annotate alloc IN", lambda path: load(path, eager=True).lines("alloc"), None),
    "diff": ("diff IN IN", lambda path: profkit.diff(load(path), load(path)), None),
    "trend": ("trend history.profdb", lambda _: profkit.Database("history.profdb").trend(), None),
    "pprof": ("convert IN -o out.pb.gz", lambda path: load(path, eager=True).save("out.pb.gz"), None),
    "html": ("convert IN -o out.html", lambda path: load(path).save("out.html"), None),
}


def best(command, *, prints_time=False):
    """The least milliseconds of some runs, or a dash if the job is refused."""
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        run = subprocess.run(command, capture_output=True, check=False)
        if run.returncode != 0:
            return "-"
        times.append(int(run.stdout) / 1e3 if prints_time else 1e3 * (time.perf_counter() - start))
    return f"{min(times):.0f}"


def time_in_python(job, path):
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    JOBS[job][1](path)
    print(round(1e6 * (time.perf_counter() - start)))


def main(path):
    Path("history.profdb").unlink(missing_ok=True)
    for version in range(VERSIONS):
        command = ["profkit", "import", "history.profdb", path, "--name", f"v{version}"]
        subprocess.run(command, capture_output=True, check=True)
    print(f"{Path(path).name + ', in ms':30}{'command line':>14}{'C++':>8}{'Python':>8}{'SQL':>8}")
    for job, (words, _, query) in JOBS.items():
        on_command_line = best(["profkit", *(path if word == "IN" else word for word in words.split())])
        in_cpp = best(["profkit_bench", job, path], prints_time=True)
        in_python = best([sys.executable, __file__, job, path], prints_time=True)
        in_sql = best(["profkit", "sql", query, path]) if query else ""
        print(f"  {job:28}{on_command_line:>14}{in_cpp:>8}{in_python:>8}{in_sql:>8}", flush=True)


if __name__ == "__main__":
    arguments = sys.argv[1:]
    (main if len(arguments) == 1 else time_in_python)(*arguments)
