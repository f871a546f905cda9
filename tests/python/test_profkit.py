import json
import logging
import os
import pickle
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy
import pytest
from distributed import Client

import profkit

ROOT = Path(__file__).parents[2]
DATA = ROOT / "testdata"
APP = "main;libc.so!qsort;compare 7\nmain;libc.so!qsort 3\n"


def run(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def folded(profile):
    return profile.to_bytes("folded").decode()


def test_top_equals_the_command_lines():
    table = profkit.load(DATA / "writer.cg.zst").hide("libuno_*").hide("libc.so").top(50, bounds=True)
    options = ["--hide", "libuno_*,libc.so", "--bounds", "-n", "50", "--format", "json"]
    rows = json.loads(run("profkit", "top", DATA / "writer.cg.zst", *options))["functions"]
    assert [row._asdict() for row in table] == rows


def test_passes_leave_the_profile_alone():
    profile = profkit.loads(APP)
    assert folded(profile.hide("libc.so")) == "main 3\nmain;compare 7\n"
    assert folded(profile.focus("compare").collapse("libc.so")) == "main;[libc.so];compare 7\n"
    assert folded(profile.preset("system").rename("^c(.*)", r"C\1").threshold(8)) == "main 10\n"
    assert profile.total() == 10


def test_predicates_see_each_function_once():
    seen = []
    profile = profkit.loads(APP).hide(lambda function: seen.append(function) or function.object)
    assert folded(profile.rename(lambda f: f.name.upper() if f.name == "main" else None)) == "MAIN 3\nMAIN;compare 7\n"
    assert sorted(seen)[2] == profkit.Function("qsort", "libc.so") and len(seen) == 3


def test_errors_warnings_and_notes_are_pythons(caplog):
    with pytest.raises(profkit.Error, match="gone: cannot open it"):
        profkit.load("gone")
    with pytest.raises(profkit.Error, match="no regular expression"):
        profkit.loads(APP).focus("(")
    with pytest.raises(ZeroDivisionError):
        profkit.loads(APP).hide(lambda function: 1 / 0).top()
    with pytest.warns(profkit.ProfileWarning, match="nearest: 'libc.so'") as caught:
        profkit.loads(APP).hide("libx.so").top()
    assert caught[0].filename == __file__
    with caplog.at_level(logging.INFO):
        profkit.loads(APP).ignore("compare").top()
    assert "drops 7 of 10" in caplog.text


def test_names_that_are_not_utf8_survive():
    assert profkit.loads(b"bad\xff 1\n").top()[0].name == "bad\udcff"


def test_columns_go_to_numpy_and_pandas():
    profile = profkit.load(DATA / "writer.cg.zst")
    table = profile.top(0)
    assert numpy.shares_memory(numpy.asarray(table["self"]), table.to_numpy()["self"])
    frame = table.to_pandas()
    assert frame["self"].dtype == "int64" and frame["self_estimated"].dtype == bool
    assert frame["self"].sum() == profile.total()
    assert profile.calls().to_pandas()["calls"].sum() == frame["calls"].sum()


def test_detail_is_read_later_even_from_a_deleted_file(tmp_path):
    path = shutil.copy(DATA / "writer.cg.zst", tmp_path)
    lazy, eager = profkit.load(path), profkit.load(path, eager=True)
    Path(path).unlink()
    assert lazy.to_bytes("callgrind") == eager.to_bytes("callgrind")


def test_an_overwritten_file_is_never_mixed_in(tmp_path):
    path = shutil.copy(DATA / "writer.cg.zst", tmp_path)
    profile = profkit.load(path)
    Path(path).write_text(APP)
    assert profile.total() == 3_093_825_638
    with pytest.raises(profkit.Error, match="overwritten"):
        profile.save(tmp_path / "out.cg")


def test_other_threads_run_during_a_load(tmp_path):
    pipe = tmp_path / "pipe"
    run("mkfifo", pipe)
    # The writer is a Python thread, so this would hang if the load held the interpreter's lock.
    writer = threading.Timer(0.1, pipe.write_text, [APP])
    writer.start()
    assert profkit.load(pipe).total() == 10


def test_builder_makes_stacks_or_a_graph():
    builder = profkit.Builder({"time": "ms", "bytes": "bytes"})
    builder.add_stack(["main", profkit.Function("read", "libc.so")], 5, 100, labels={"user": "root"}, time=7)
    assert tuple(builder.finish().samples()[0]) == (7, "read", 5, 100, "root", ("main", "read"))
    builder.add_call("main", "read", 5, 100, calls=2)
    builder.add_self("read", 5, 100)
    with pytest.raises(profkit.Error, match="either stacks"):
        builder.add_stack(["main"], 1, 1)
    assert builder.finish().hide(function="read").top(metric="bytes")[0][:5] == ("main", "", "", 100, 100)


def test_diff_and_its_gate():
    change = profkit.diff(profkit.loads("main;a 1000\n"), [profkit.loads("main;a 2000\n")])
    assert (change.base_total, change.functions[0].new_self, change.causes[0].path) == (1000, 2000, ["main", "a"])
    assert change.exceeds("50%") and not change.exceeds("150%")
    assert change.signed_profile().total() == 1000


def test_diff_follows_a_rename_to_the_line(tmp_path):
    (tmp_path / "a.c").write_text("one\ntwo\nthree\n")
    run = "events: Ir\nfl=a.c\nfn=main\ncfn={0}\ncalls=9 0\n9 {2}\nfn={0}\n1 10\n2 {1}\n3 20\n"
    base, new = profkit.loads(run.format("old", 70, 100)), profkit.loads(run.format("new", 170, 200))
    change = profkit.diff(base, new, source_dirs=[tmp_path])
    assert (change.functions[0].base_name, change.causes[0].line, change.cause_lines[0].source) == ("old", 2, "two")
    assert [line.new_self - line.base_self for line in change.lines("old")] == [0, 100, 0]


def test_a_database_has_a_trend(tmp_path):
    runs = profkit.Database(tmp_path / "runs.profdb")
    for version, cost in enumerate([100, 100, 150]):
        runs.add(f"v{version}", profkit.loads(f"events: Ir\nfn=work\n0 {cost}\n"))
    trend = runs.trend(html=tmp_path / "trend.html")
    assert (trend.events[0].kind, trend.events[0].new, trend.causes[0].path) == ("step", "v2", ["work"])
    assert "<svg" in (tmp_path / "trend.html").read_text()


def test_explain_gives_valgrind_options():
    explanation = profkit.load(DATA / "callgrind/callgrind.out.plain").hide("libmid.so").explain()
    assert explanation["doubts"]["name"] == ["mid"]
    assert explanation["valgrind_options"] == ["--separate-callers1=mid"]


def test_database_and_sql(tmp_path):
    runs = profkit.Database(tmp_path / "runs.profdb")
    runs.add("v1", profkit.loads(APP))
    runs.add("v2", profkit.loads(APP).hide("libc.so"))
    assert list(runs.sql("SELECT self FROM functions WHERE name = 'main' ORDER BY profile")["self"]) == [0, 3]
    assert runs.load("v2").sql("SELECT passes FROM profiles")[0].passes == "--hide libc.so"
    runs.remove("v1")
    assert runs.profiles()["name"] == ["v2"]


def test_pickling_keeps_everything():
    profile = profkit.load(DATA / "pprof/gocpu.pb.gz").hide(lambda function: "runtime" in function.name)
    copy = pickle.loads(pickle.dumps(profile))
    assert copy.to_bytes("perf-script") == profile.to_bytes("perf-script")
    assert copy.info() == profile.info()
    assert (copy + profile).total() == 2 * profile.total()


def example(name, *arguments):
    return run(sys.executable, ROOT / "examples/python" / name, *arguments)


def test_example_own_code():
    assert "libmergedlo.so" in example("own_code.py", DATA / "writer.cg.zst", "/usr/lib/libreoffice").split("\n")[0]


def test_example_timeline():
    assert example("timeline.py", DATA / "writer.perf.zst").split("\n")[1].split()[0] == "0.0"


@pytest.fixture
def cluster():
    with Client(host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as client:
        yield client


def test_a_fleet_merge_equals_the_command_even_if_a_worker_dies(cluster, tmp_path):
    fleet = tmp_path / "fleet"
    fleet.mkdir()
    whole = profkit.load(DATA / "pprof/gocpu.pb.gz")
    for number, row in enumerate(whole.top(70)):
        whole.focus(lambda function, row=row: function.name == row.name).save(fleet / f"{number}.pb.gz")
    has_died = tmp_path / "has_died"
    seen = []

    def hide_runtime_or_die(profile):
        seen.append(1)
        if len(seen) == 5 and not has_died.exists():
            has_died.touch()
            os._exit(1)
        return profile.preset("go-runtime")

    on_dask = profkit.merge_fleet(cluster, sorted(fleet.iterdir()), hide_runtime_or_die)
    run("profkit", "merge", "--preset", "go-runtime", fleet, "-o", tmp_path / "merge.pb.gz")
    merged = profkit.load(tmp_path / "merge.pb.gz")
    assert has_died.exists()
    assert folded(on_dask) == folded(merged) and on_dask.total("cpu") == merged.total("cpu") > 0


def test_a_fleet_merge_by_label(cluster, tmp_path):
    for number in range(20):
        builder = profkit.Builder({"time": "ms"})
        builder.add_stack(["main"], 1, labels={"service": "cart"})
        builder.add_stack(["main"], 10, labels={"service": "search"} if number % 2 else {})
        builder.finish().save(tmp_path / f"{number}.pb.gz")
    sums = profkit.merge_fleet(cluster, tmp_path.iterdir(), by="service")
    assert {value: profile.total() for value, profile in sums.items()} == {"cart": 20, "search": 100, "": 100}


def test_a_function_stands_for_exactly_one():
    profile = profkit.loads("main;a.so!f 7\nmain;b.so!f 3\n")
    assert profile.focus(profkit.Function("f", "b.so")).total() == 3
    assert [row.object for row in profile.hide(profkit.Function("f", "a.so")).top() if row.name == "f"] == ["b.so"]


def test_a_comparison_can_be_drawn(tmp_path):
    profkit.diff(profkit.loads("main;f 7\n"), profkit.loads("main;f 9\n")).save(tmp_path / "change.svg")
    assert "7 → 9" in (tmp_path / "change.svg").read_text()


def test_lines_come_with_their_source():
    profile = profkit.load(DATA / "callgrind/callgrind.out.plain")
    source = (DATA / "callgrind/main.c").read_text().splitlines()
    rows = list(profile.lines("main", source_map={"/srv/job/cg": DATA / "callgrind"}))
    assert rows
    assert [row.source for row in rows] == [source[row.line - 1] for row in rows]


def test_lists_instructions_and_ratios(tmp_path):
    path = tmp_path / "in.cg"
    path.write_text("positions: instr line\nevents: Ir Dr\nob=/gone/app\nfn=f\n0x10 3 8 2\n+4 3 2 2\n")
    profile = profkit.load(path, symbolize=False)
    with pytest.warns(profkit.ProfileWarning, match="no instructions from /gone/app"):
        rows = profile.instructions("f", "Ir,Dr/Ir")
    assert list(rows["address"]) == [0x10, 0x14]
    assert list(rows["Dr/Ir"]) == [0.25, 1]
    assert list(profile.top(by="line", metric="Ir,Dr/Ir")["Dr/Ir"]) == [0.4]
