import json
import subprocess
from pathlib import Path

import pytest
from driving import Page, chromium, start_viewer


@pytest.fixture(scope="session")
def browser():
    with chromium() as driver:
        yield driver


@pytest.fixture
def files(tmp_path):
    """Texts become files of folded stacks."""

    def files(sources):
        for number, source in enumerate(sources):
            if isinstance(source, str) and "\n" in source:
                (tmp_path / f"{number}.folded").write_text(source)
                source = f"{number}.folded"
            yield source

    return files


@pytest.fixture
def watched(browser):
    """Afterwards the page must have had no error, and have asked nothing but its own address."""
    browser.get("about:blank")
    browser.set_window_size(1400, 1000)
    browser.get_log("performance")
    browser.get_log("browser")
    yield browser
    # The browser itself logs each question that the server refuses or gives up.
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    places = {url.removesuffix("ask") for url in urls if not url.startswith(("data:", "chrome", "about:", "blob:"))}
    assert len(places) == 1


@pytest.fixture
def show(watched, files, tmp_path):
    """Opens what a command writes."""

    def show(command, *inputs, to="report.html"):
        subprocess.run(["profkit", *command.split(), *files(inputs), "-o", to], check=True, cwd=tmp_path)
        return Page(watched, Path(tmp_path, to).as_uri())

    return show


@pytest.fixture
def view(watched, files, tmp_path):
    """Opens `profkit view`."""
    processes = []

    def view(*arguments):
        process, address = start_viewer(*files(arguments), folder=tmp_path)
        processes.append(process)
        page = Page(watched, address)
        page.process = process
        return page

    yield view
    for process in processes:
        process.terminate()
        process.communicate()
