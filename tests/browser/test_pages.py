"""The HTML report and the flame graph, which work without the engine."""

import pytest
from driving import APP, DATA, data
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

ODD_NAMES = ["</script><img src=x>", '"a"&b\\', "=1+1", "<!--<script>", "]]>"]
# A fifth of the cost is in frames that are each far too narrow to draw.
SCATTERED = "main;big 8000000\n" + "".join(f"main;f{number};Alloc 100\n" for number in range(20_000))
LONG_NAME = "app::storage::Cache::get(std::string const&, int) const"


def test_report_lists_sorts_and_searches(show):
    page = show("convert", APP)
    assert page.names() == ["draw", "lex", "parse", "main"]
    page.click_text("Inclusive", "#functions")
    assert page.names() == ["main", "draw", "parse", "lex"]
    page.press(Keys.ENTER)
    assert page.names() == ["lex", "parse", "draw", "main"]
    page.press("/", "^(parse|lex)$")
    assert page.names() == ["lex", "parse"]
    assert page.text("#found") == "2 functions on stacks of 40 (40.0%)"


def test_report_has_the_figures_of_top_and_offers_no_pass(show):
    page = show("convert --hide libuno_*", DATA / "writer.cg.zst")
    assert page.agrees_with(data("top --hide libuno_*", DATA / "writer.cg.zst"))
    page.choose("#by", "object")
    assert page.agrees_with(data("top --by object --hide libuno_*", DATA / "writer.cg.zst"))
    assert page.passes() == ["--hide 'libuno_*'"] and not page.find("#add").is_displayed()
    assert "of self cost" in page.text("#estimated") and page.find("#guessed").is_displayed()


def test_search_counts_what_is_too_small_to_draw(show):
    page = show("convert", SCATTERED)
    page.press("/", "alloc")
    assert page.text("#found").endswith("(20.0%)")


def test_enter_brings_each_match_into_sight(show):
    deep = ";".join(f"f{depth}" for depth in range(100))
    page = show("convert", f"{deep};PDFWriter 5\n{deep};write_pdf 3\n")
    page.press("/", "PDF")
    page.press(Keys.ENTER)
    assert page.text("#found").startswith("1 of 2 functions") and page.text("#status").endswith("PDFWriter")
    assert page.find("#flame").get_property("scrollTop") > 1000
    page.press(Keys.ENTER)
    assert page.text("#selected") == "write_pdf"


def test_report_zooms_and_selects_by_mouse_and_keyboard(show):
    page = show("convert", APP)
    page.find("#flame").send_keys(Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.ENTER)
    page.settle()
    assert (page.names("callers"), page.text("#selected"), page.names("callees")) == (["main"], "parse", ["lex"])
    page.at_frame(2, 0.1)
    assert page.text("#selected") == "parse"
    page.press(Keys.ESCAPE)
    page.at_frame(2, 0.2)
    assert page.text("#selected") == "draw"
    page.find("#callers .row[tabindex]").send_keys(Keys.ENTER)
    page.settle()
    assert page.names("callees") == ["draw", "parse"]


def test_a_double_click_zooms_to_the_frame_under_it(show):
    page = show("convert", "".join(f"main;a;b;c;{side};{side}2 {cost}\n" for side, cost in (("x", 7), ("y", 3))))
    page.at_frame(5, 0.9, "double_click")
    page.at_frame(5, 0.1)
    assert page.text("#selected") == "y"


def test_the_call_tree_opens_and_turns_over(show):
    page = show("convert", APP + "main;rare;deep 1\n")
    page.press("2")
    assert [name.lstrip("▾▸↓") for name in page.names("tree")] == ["all", "main", "draw", "parse", "lex", "rare"]
    page.find("#tree").send_keys(Keys.END, Keys.RIGHT, Keys.RIGHT)
    page.settle()
    assert page.text("#selected") == "deep"
    page.click("#inverted")
    assert page.figures("#tree .row")[:3] == [[101], [55], [30]]


def test_controls_match_the_figures_after_back_and_forward(show):
    page = show("convert", DATA / "pprof/gocpu.pb.gz")
    page.choose("#metric", "samples")
    page.go(-1)
    assert (page.find("#metric").get_property("value"), page.text("#total")) == ("cpu", "cpu: 78.8 s")
    page.go(1)
    assert (page.find("#metric").get_property("value"), page.text("#total")) == ("samples", "samples: 7,875")
    light = page.find("body").value_of_css_property("background-color")
    page.click("#theme")
    assert page.find("body").value_of_css_property("background-color") != light


@pytest.mark.parametrize("width", [700, 850, 1010, 3840])
def test_names_get_the_room_and_lose_their_dull_end(show, width):
    page = show("convert", f"main;{LONG_NAME} 1\n")
    page.browser.set_window_size(width, 1000)
    page.reload()
    assert page.find("#functions .name").size["width"] >= 280
    assert page.names()[0].startswith("app::storage::Cache::get")
    assert page.browser.execute_script("return document.body.scrollWidth <= innerWidth")


def test_details_open_at_their_top(show):
    page = show("convert", "".join(f"c{number};hub;d{number} 1\nc{number};hub2;d{number} 1\n" for number in range(30)))
    page.press("/", "hub")
    page.press(Keys.ENTER)
    page.browser.execute_script("document.getElementById('details').scrollTop = 200")
    assert page.find("#details").get_property("scrollTop") > 0
    page.press(Keys.ENTER)
    assert page.find("#details").get_property("scrollTop") == 0


def test_report_holds_source_on_request(show):
    source = DATA / "callgrind/callgrind.out.plain"
    page = show(f"convert --source 3 --source-dir {DATA / 'callgrind'} --show-only-file main.c", source)
    page.press("4")
    assert "cb" in page.text("#source") and page.figures("#source tr")


def test_report_shows_a_difference(show):
    page = show("diff", APP, "main;parse;lex 90\nmain;parse 10\nmain 5\n")
    assert (page.text("#title"), page.text("#total")) == ("0.folded → 1.folded", "samples: 100 → 105 (+5.0%)")
    assert [row[0] for row in page.figures("#functions .row")[:2]] == [60, -55]
    page.find("#flame").send_keys(Keys.DOWN, Keys.DOWN, Keys.RIGHT)
    assert "55 → 0 (vanished)" in page.text("#status")
    page.click("#to-changes")
    assert "vanished" in page.text("#changes")


def test_names_stay_text(show):
    page = show("convert", "".join(f"main;{name} {9 - number}\n" for number, name in enumerate(ODD_NAMES)))
    assert page.names() == [*ODD_NAMES, "main"]
    page.click_text("main", "#functions")
    page.press("3")
    assert set(ODD_NAMES) < set(page.texts("#graph text")) and not page.texts("img")


def test_names_stay_text_in_the_flame_graph(show):
    page = show("convert", "".join(f"main;{name} 1\n" for name in ODD_NAMES), to="graph.svg")
    assert set(ODD_NAMES) < set(page.texts("#frames text")) and not page.texts("img")


def frames_of(page):
    return dict(
        zip(page.texts("#frames title"), page.browser.find_elements(By.CSS_SELECTOR, "#frames rect"), strict=True)
    )


def test_flame_graph_zooms_refits_and_resets(show):
    page = show("convert", f"main;{LONG_NAME};lex 4\nmain;draw 96\n", to="graph.svg")
    frames = {title.split("\n")[0]: frame for title, frame in frames_of(page).items()}
    assert "get" in page.texts("#frames text")
    page.do(lambda chain: chain.double_click(frames[LONG_NAME]))
    assert LONG_NAME in page.texts("#frames text") and not frames["draw"].is_displayed()
    page.click("#reset")
    assert frames["draw"].is_displayed() and LONG_NAME not in page.texts("#frames text")


def test_flame_graph_searches_all_stacks_in_any_case(show):
    page = show("convert", SCATTERED, to="graph.svg")
    page.press("/", "alloc")
    WebDriverWait(page.browser, 30).until(lambda _: "20.0%" in page.text("#status"))
