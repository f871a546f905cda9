#!/usr/bin/env python3
"""usage: review_accuracy.py PROFKIT FOLDER

Measures whether diff sees through refactorings, and names the function and the line of a regression. It builds a fixed
commit of profkit's readers and writers with each edit of review_edits.py, and runs that under callgrind. FOLDER keeps
the programs and their profiles, so only the first time takes minutes. It needs the git history, g++ and valgrind.
"""

import hashlib
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from review_edits import MARK, READER, REFACTORINGS, REGRESSIONS, Edit

COMMIT = "829811b"
SOURCES = (
    "main.cpp formats/{callgrind,folded,perf_script,common}/*.cpp formats/io/{codec,input,lines,output,output_file}.cpp"
    " libanalysis/{support,model,names}/*.cpp"
)
LIBRARIES = "-lfmt -liberty $(pkg-config --libs absl_flat_hash_map absl_strings re2 libisal liblzma libzstd)"
MAIN = """
#include "formats/callgrind/callgrind.h"
#include "formats/folded/folded.h"
#include "formats/perf_script/perf_script.h"
#include "libanalysis/support/job_control.h"
int main() {
  using namespace profkit;
  const JobScope one_thread({1, {}});
  Output out = Output::open("/dev/null");
  Input graph_file = Input::open("../tree/in.cg");
  const Profile graph = callgrind::read(graph_file, {});
  callgrind::write({graph, graph.metrics.find("")}, out, {});
  Input stacks_file = Input::open("../tree/in.perf");
  const Profile stacks = perf_script::read(stacks_file, {});
  folded::write({stacks, stacks.metrics.find("")}, out, {});
  out.commit();
}
"""
WORTH_PAIRING = 0.001  # of the total

profkit, folder = (Path(argument).resolve() for argument in sys.argv[1:3])
tree = folder / "tree"


def shell(command, where):
    return subprocess.run(["bash", "-ec", command], cwd=where, check=True, stdout=subprocess.PIPE, text=True).stdout


def compile_file(source, where):
    name = source.replace("/", "_") + ".o"
    shell(f"g++ -std=c++20 -O2 -g -ffunction-sections -DPROFKIT_VERSION='\"0\"' -I../tree -c {source} -o {name}", where)


def prepare_tree(pool):
    if (tree / "in.perf").exists():
        return
    tree.mkdir(parents=True, exist_ok=True)
    shell(f"git archive {COMMIT} | tar -x -C '{tree}'", Path(__file__).resolve().parents[2])
    (tree / "main.cpp").write_text(MAIN)
    list(pool.map(lambda source: compile_file(source, tree), shell(f"echo {SOURCES}", tree).split()))
    shell("zstd -dc testdata/contexts/sed.cg.zst >in.cg", tree)
    shell("zstd -dc testdata/writer.perf.zst | awk -v RS= -v ORS='\\n\\n' 'NR % 3 == 0' >in.perf", tree)


class Variant:
    """The program with one edit, built in a folder of its own and recorded."""

    def __init__(self, edit):
        text = edit.apply((tree / edit.file).read_text())
        home = folder / hashlib.sha256(text.encode()).hexdigest()[:12]
        self.edit = edit
        self.profile = home / "out.cg"
        self.planted = next((number for number, line in enumerate(text.split("\n"), 1) if MARK in line), None)
        if self.profile.exists():
            return
        (home / edit.file).parent.mkdir(parents=True, exist_ok=True)
        (home / edit.file).write_text(text)
        compile_file(edit.file, home)
        others = " ".join(
            f"../tree/{file.name}" for file in sorted(tree.glob("*.o")) if not (home / file.name).exists()
        )
        shell(f"g++ *.o {others} -Wl,--gc-sections -o program {LIBRARIES}", home)
        shell("valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file=part ./program", home)
        shutil.move(home / "part", self.profile)

    def is_planted(self, row):
        return row["line"] == self.planted and row["file"].endswith(self.edit.file)

    def original(self, name):
        for old, new in self.edit.renames.items():
            name = re.sub(rf"\b{new}\b", old, name)
        return name


def ask(*arguments):
    command = [profkit, *arguments, "--format", "json", "--limit", "0", "-j1"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def last_name(name):
    """Without scopes, template arguments and parameters, which a refactoring may change."""
    name = name.replace("(anonymous namespace)", "").replace("operator()", "call")
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)|\[[^][]*\]", "", name)) != name:
        name = shorter
    return re.sub(r" (const|&+)\b|[ &]+$", "", name).split("::")[-1].split()[-1]


def false_share(report):
    """By how much the largest cause exceeds the change of the total."""
    real = abs(report["new_total"] - report["base_total"])
    return max([abs(cause["change"]) - real for cause in report["causes"]] + [0]) / report["base_total"]


def holders_of_line(variant, options):
    def holders(*more):
        return {
            row["name"]
            for row in ask("top", "--by", "line", *more, variant.profile)["functions"]
            if variant.is_planted(row)
        }

    if found := holders(*options):
        return found
    # All its cost is on the lines of headers. So this looks for the real functions that it was inlined into.
    real = {row["name"] for row in ask("top", *options, variant.profile)["functions"]}
    found = holders()
    while inlined := found - real:
        name = min(inlined)
        rows = json.loads(shell(f"'{profkit}' callers --format json '{name}' {variant.profile}", folder))
        found = found - {name} | {row["name"] for row in rows if row["relation"] == "caller"}
    return found


def judge_regression(base, variant, options):
    """The right function has the planted line. It ends the first cause's path, or only its callees follow it."""
    report = ask("diff", *options, base.profile, variant.profile)
    holders = holders_of_line(variant, options)
    rows = {row["name"]: row for row in report["functions"]}
    if not report["causes"]:
        return False, False
    cause = report["causes"][0]
    own = [name for name in cause["path"] if str(folder) in rows[name]["file"]] or cause["path"]
    named = {own[-1], *rows[own[-1]]["new_parts"], *(own[-2:-1] if rows[own[-1]]["presence"] == "new" else [])}
    return bool(holders & named), variant.is_planted(cause)


def count_pairings(before, after, options):
    """Those that are right, wrong and missed."""
    report = ask("diff", *options, before.profile, after.profile)
    least = WORTH_PAIRING * report["base_total"]
    rows = [row for row in report["functions"] if max(row["base_inclusive"], row["new_inclusive"]) >= least]
    pairs = [(row["base_name"], row["name"]) for row in rows if row["base_name"] not in (None, row["name"])]
    wrong = [(old, new) for old, new in pairs if last_name(before.original(old)) != last_name(after.original(new))]
    gone = {before.original(row["name"]) for row in rows if row["presence"] == "vanished"}
    missed = gone & {after.original(row["name"]) for row in rows if row["presence"] == "new"}
    return len(pairs) - len(wrong), wrong, sorted(missed)


def measure(pool, base, refactored, slower, options):
    shares = list(pool.map(lambda own: false_share(ask("diff", *options, base.profile, own.profile)), refactored))
    print(
        f"  refactorings with a false cause above 1%: {sum(share > 0.01 for share in shares)} of {len(shares)}", end=""
    )
    print(f"; the largest is {max(shares):.2%}, in number {shares.index(max(shares))}")
    verdicts = list(pool.map(lambda own: judge_regression(base, own, options), slower))
    for column, what in enumerate(["function", "line"]):
        failed = [number for number, verdict in enumerate(verdicts) if not verdict[column]]
        print(f"  regressions with the right {what} first: {len(slower) - len(failed)} of {len(slower)}; not {failed}")
    # Neighbours in the lists edit the same code, so that one's new function can pass for the other's.
    couples = [(base, own) for own in refactored + slower] + list(itertools.pairwise(refactored + slower))
    right, wrong, missed = zip(*pool.map(lambda couple: count_pairings(*couple, options), couples), strict=True)
    print(f"  pairings in {len(couples)} comparisons: {sum(right)} right,", end=" ")
    print(f"{sum(map(len, wrong))} wrong, {sum(map(len, missed))} missed")
    for fault in itertools.chain(*wrong, *missed):
        print("   ", str(fault)[:200])


with ThreadPoolExecutor(os.cpu_count()) as workers:
    prepare_tree(workers)
    unchanged, *variants = workers.map(Variant, [Edit(READER), *REFACTORINGS, *REGRESSIONS])
    for title, reading in [("With inlined frames", []), ("Without them", ["--no-inline"])]:
        print(title)
        measure(workers, unchanged, variants[: len(REFACTORINGS)], variants[len(REFACTORINGS) :], reading)
