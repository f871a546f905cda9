"""Drives the HTML report and the flame graph in headless Chromium."""

import json
import subprocess
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

DATA = Path(__file__).parents[2] / "testdata"
APP = "main;parse;lex 30\nmain;parse 10\nmain;draw 55\nmain 5\n"
ODD_NAMES = ["</script><img src=x>", '"a"&b\\', "=1+1", "<!--<script>", "]]>"]


@pytest.fixture
def show(browser, tmp_path):
    """Opens what a command writes. Afterwards the page must have had no error and asked for nothing."""

    def show(command, *inputs, to):
        paths = []
        for number, source in enumerate(inputs):
            paths.append(source if isinstance(source, Path) else tmp_path / f"{number}.folded")
            if not isinstance(source, Path):
                paths[-1].write_text(source)
        subprocess.run(["profkit", *command.split(), *paths, "-o", tmp_path / to], check=True)
        browser.get_log("performance")
        browser.get((tmp_path / to).as_uri())
        return browser

    yield show
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert len({url for url in urls if not url.startswith(("data:", "chrome"))}) == 1


def text(page, selector):
    return [found.get_property("textContent") for found in page.find_elements(By.CSS_SELECTOR, selector)]


def names(page, table="functions"):
    return text(page, f"#{table} td.name")


def test_report_lists_sorts_and_searches(show):
    page = show("convert", APP, to="report.html")
    assert names(page) == ["draw", "lex", "parse", "main"]
    page.find_element(By.XPATH, "//button[.='Inclusive']").click()
    assert names(page) == ["main", "draw", "parse", "lex"]
    page.switch_to.active_element.send_keys(Keys.ENTER)
    assert names(page) == ["lex", "parse", "draw", "main"]
    ActionChains(page).send_keys("/", "^(parse|lex)$").perform()
    assert names(page) == ["lex", "parse"]
    assert "40.0%" in text(page, "#status")[0]


def test_report_zooms_and_selects_by_mouse_and_keyboard(show):
    page = show("convert", APP, to="report.html")
    canvas = page.find_element(By.ID, "canvas")

    def click_near_the_left(row):
        x, y = 50 - canvas.size["width"] // 2, 18 * row + 9 - canvas.size["height"] // 2
        ActionChains(page).move_to_element_with_offset(canvas, x, y).click().perform()
        return text(page, "#selected")[0]

    page.find_element(By.ID, "flame").send_keys(Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.ENTER)
    assert (names(page, "callers"), text(page, "#selected"), names(page, "callees")) == (["main"], ["parse"], ["lex"])
    assert click_near_the_left(2) == "parse"
    ActionChains(page).send_keys(Keys.ESCAPE).perform()
    assert click_near_the_left(2) == "draw"
    page.find_element(By.CSS_SELECTOR, "#callers tbody tr").send_keys(Keys.ENTER)
    assert names(page, "callees") == ["draw", "parse"]


def test_report_switches_metric_and_theme(show):
    page = show("convert", DATA / "pprof/gocpu.pb.gz", to="report.html")
    Select(page.find_element(By.ID, "metric")).select_by_visible_text("cpu")
    assert text(page, "#total") == ["cpu: 78.8 s"]
    light = page.find_element(By.TAG_NAME, "body").value_of_css_property("background-color")
    page.find_element(By.ID, "theme").click()
    assert page.find_element(By.TAG_NAME, "body").value_of_css_property("background-color") != light


def test_report_says_what_was_hidden_and_estimated(show):
    page = show("convert --hide libuno_*", DATA / "writer.cg.zst", to="report.html")
    assert text(page, "#passes") == ["--hide 'libuno_*'"]
    assert "of self cost" in text(page, "#estimated")[0] and "call paths" in text(page, "#estimated")[0]
    assert any(cell.startswith("~") for cell in text(page, "#functions td:first-child"))


def test_report_shows_a_difference(show):
    page = show("diff", APP, "main;parse;lex 90\nmain;parse 10\nmain 5\n", to="report.html")
    assert text(page, "#total") == ["samples: 100 → 105 (+5.0%)"]
    assert text(page, "#functions td:first-child")[:2] == ["+60", "-55"]
    page.find_element(By.ID, "flame").send_keys(Keys.DOWN, Keys.DOWN, Keys.RIGHT)
    assert "55 → 0 (vanished)" in text(page, "#status")[0]


def test_names_stay_text(show):
    profile = "".join(f"main;{name} {9 - number}\n" for number, name in enumerate(ODD_NAMES))
    page = show("convert", profile, to="report.html")
    assert names(page) == [*ODD_NAMES, "main"] and not text(page, "img")
    page = show("convert", profile, to="graph.svg")
    assert set(ODD_NAMES) < set(text(page, "#frames text")) and not text(page, "img")


def test_flame_graph_zooms_and_searches(show):
    page = show("convert", APP, to="graph.svg")
    frames = dict(zip(text(page, "#frames text"), page.find_elements(By.CSS_SELECTOR, "#frames rect"), strict=True))
    whole = frames["main"].rect["width"]
    frames["parse"].click()
    assert frames["lex"].rect["width"] == pytest.approx(0.75 * whole, abs=2) and not frames["draw"].is_displayed()
    ActionChains(page).send_keys(Keys.ESCAPE, "/", "lex|draw").perform()
    assert frames["draw"].is_displayed()
    assert text(page, ".match text") == ["draw", "lex"] and "85.0%" in text(page, "#status")[0]
