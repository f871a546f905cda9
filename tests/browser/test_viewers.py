"""Other projects' viewers must find our figures in what we write. NODE_MODULES names the folder that has them."""

import json
import os
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

DATA = Path(__file__).parents[2] / "testdata"
MODULES = Path(os.environ["NODE_MODULES"])
GO_PROFILE = DATA / "pprof/gocpu.pb.gz"


def convert(source, target):
    subprocess.run(["profkit", "convert", source, "-o", target], check=True)
    return target


def top(source):
    return json.loads(subprocess.check_output(["profkit", "top", "--format=json", "--limit=0", source]))


@pytest.fixture
def speedscope(browser):
    """Opens a file, and waits until the table of functions shows all the expected texts."""
    files = partial(SimpleHTTPRequestHandler, directory=MODULES / "speedscope/dist/release")
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def shows(file, *expected):
            browser.get(f"http://127.0.0.1:{server.server_port}/")
            browser.find_element(By.CSS_SELECTOR, "input[type=file]").send_keys(str(file))
            WebDriverWait(browser, 20).until(lambda page: "Sandwich" in page.page_source)
            ActionChains(browser).send_keys("3").perform()
            WebDriverWait(browser, 20).until(lambda page: "Symbol Name" in page.page_source)
            text = browser.find_element(By.TAG_NAME, "body").text
            for part in expected:
                assert part in text
            return text

        yield shows
        server.shutdown()
    browser.get_log("browser")


@pytest.mark.parametrize("name", ["cpu.speedscope.json", "cpu.perf"])
def test_speedscope_shows_the_right_costs(speedscope, tmp_path, name):
    own = top(GO_PROFILE)
    first = own["functions"][0]
    share = 100 * first["self"] / own["total"]
    speedscope(convert(GO_PROFILE, tmp_path / name), f"{first['self'] / 1e9:.2f}s ({share:.1f}%)", first["name"])


@pytest.mark.parametrize("name", ["out.perf", "out.folded"])
def test_speedscope_invents_no_frames_from_lines_or_the_legend(speedscope, tmp_path, name):
    source = tmp_path / "in.folded"
    source.write_text("# profkit metric=cycles unit=events 0\nmain (a.cc:8) 300\nmain (a.cc:9);mix (a.cc:5)_[i] 700\n")
    profile = convert(source, tmp_path / "in.pb.gz")
    text = speedscope(convert(profile, tmp_path / name), "(70%)", "(30%)", "mix")
    assert ".cc" not in text and "profkit" not in text


@pytest.fixture
def firefox(tmp_path):
    """Loads a file with the Firefox Profiler's own code, and gives each thread's functions."""
    settings = {"PROFILER_CLI_SESSION_DIR": str(tmp_path / "s"), "PROFILER_CLI_NO_SYMBOLICATE": "1"}

    def ask(*arguments):
        return subprocess.check_output([MODULES / ".bin/profiler-cli", *arguments], env=os.environ | settings)

    def functions_by_thread(file):
        ask("load", file)
        result = []
        for thread in json.loads(ask("thread", "list", "--json"))["threads"]:
            options = ["--thread", thread["threadHandle"], "--limit", "0", "--json"]
            result.append((thread["name"], json.loads(ask("thread", "functions", *options))["functions"]))
        return result

    yield functions_by_thread
    ask("stop", "--all")


def test_firefox_agrees_on_every_function(firefox, tmp_path):
    source = DATA / "pprof/mutex.pb.gz"
    ((_, functions),) = firefox(convert(source, tmp_path / "out.json"))
    theirs = {row["name"]: (round(row["selfSamples"] * 1e6), round(row["totalSamples"] * 1e6)) for row in functions}
    assert theirs == {row["name"]: (row["self"], row["inclusive"]) for row in top(source)["functions"]}


def test_firefox_keeps_commands_apart(firefox, tmp_path):
    source = tmp_path / "in.perf"
    source.write_text("sh 5 1.0: 6 cycles:\n\t10 parse (/bin/sh)\n\nls 5 2.0: 4 cycles:\n\t10 list (/bin/ls)\n\n")
    threads = firefox(convert(source, tmp_path / "out.json"))
    assert {name: [(row["name"], row["selfSamples"]) for row in rows] for name, rows in threads} == {
        "sh": [("parse", 6)],
        "ls": [("list", 4)],
    }


def test_firefox_loads_a_profile_that_still_needs_its_symbols(firefox, tmp_path):
    source = DATA / "firefox/samply.json"
    threads = firefox(convert(source, tmp_path / "out.json"))
    assert sum(row["selfSamples"] for _, rows in threads for row in rows) == top(source)["total"]
