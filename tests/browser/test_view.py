"""`profkit view`. Its figures must be those of the command line."""

import json
import subprocess

import pytest
from driving import APP, DATA, Page, data, start_viewer
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.firefox.service import Service
from selenium.webdriver.support.ui import WebDriverWait

WRITER = DATA / "writer.cg.zst"
SAMPLED = DATA / "writer.perf.zst"
PLAIN = DATA / "callgrind/callgrind.out.plain"


def copied(page, what):
    page.click("#export")
    page.click_text(f"Copy as {what}", "#menu")
    text = page.text("#copied")
    page.press(Keys.ESCAPE)
    return text


def run_copied_command(page, folder=None):
    return json.loads(subprocess.check_output(copied(page, "command") + " --format json", shell=True, cwd=folder))


def test_clicks_give_what_the_copied_command_and_rules_give(view, tmp_path):
    page = view("--hide", "libuno_*", WRITER)
    assert page.agrees_with(data("top --hide libuno_*", WRITER))
    page.click("#functions .name")
    page.press("l")
    assert page.passes() == ["--hide libuno_*", "--hide libc.so.6"]
    page.click("#functions .name")
    assert page.names("hidden")[0].startswith("__memset")
    page.press("m")
    page.click_text("Ignore: drop its stacks", "#menu")
    page.click("[data-preset=cxx-std]")
    assert page.agrees_with(run_copied_command(page))
    (tmp_path / "rules").write_text(copied(page, "rules"))
    assert page.agrees_with(data("top --rules", tmp_path / "rules", WRITER))


@pytest.mark.parametrize("key", "hHfipreElLFIc")
def test_each_key_adds_its_pass(view, key):
    page = view(PLAIN)
    page.press("/", "^cb1$")
    page.press(Keys.ENTER, Keys.ESCAPE, key)
    page.find("#search").clear()
    page.find("#search").send_keys(" ", Keys.BACKSPACE, Keys.ESCAPE)
    page.settle()
    assert len(page.passes()) == 1 and page.texts("#notices p") == []
    assert page.agrees_with(run_copied_command(page))


def test_passes_say_what_they_did_and_can_be_reordered_removed_and_undone(view):
    page = view("--hide-function", "parse", "--focus", "parse|draw", APP)
    assert (page.texts(".effect"), page.total()) == (["moved 10 (10.0%)", "dropped 45 (45.0%)"], 55)
    page.click("#earlier-1")
    assert (page.texts(".effect"), page.total()) == (["dropped 5 (5.0%)", "moved 10 (10.5%)"], 95)
    page.click("#remove-0")
    assert (page.passes(), page.total()) == (["--hide-function parse"], 100)
    page.go(-1)
    page.reload()
    assert (page.passes(), page.total()) == (["--focus parse|draw", "--hide-function parse"], 95)


def test_a_search_costs_what_focus_keeps(view):
    page = view(SAMPLED)
    page.press("/", "malloc")
    share = 100 * data("top --focus (?i)malloc", SAMPLED)["total"] / page.total()
    assert page.text("#found").endswith(f"({share:.1f}%)")
    page.click_text("Focus", "#found")
    assert page.agrees_with(data("top --focus (?i)malloc", SAMPLED))


def test_zooming_brings_frames_that_were_too_small(view):
    page = view("main;big 1000000\nmain;small;tiny 20\nmain;small 20000\n")
    page.press("2")
    assert "tiny" not in page.text("#tree")
    page.find("#tree").send_keys(Keys.END, Keys.ENTER)
    page.settle()
    assert "tiny" in page.text("#tree")


def test_the_timeline_selects_a_range_and_a_thread(view):
    page = view(SAMPLED)
    whole = page.total()
    track = page.find("#tracks canvas")
    page.do(lambda chain: chain.click_and_hold(track).move_by_offset(100, 0).move_by_offset(100, 0).release())
    assert page.passes()[0].startswith("--time ") and 0 < page.total() < whole
    assert page.agrees_with(run_copied_command(page))
    page.click("#remove-0")
    page.click("#tracks-1 canvas")
    assert page.passes()[0].startswith(("--thread ", "--process ")) and page.agrees_with(run_copied_command(page))


def test_a_label_filters(view):
    page = view(SAMPLED)
    page.click("#labels")
    page.click_text("comm", "#menu")
    page.press(Keys.DOWN, Keys.ENTER)
    assert page.total() == data("top --by label:comm", SAMPLED)["functions"][1]["self"]


def test_source_and_instructions_have_the_figures_of_annotate(view, tmp_path):
    (tmp_path / "shop.cpp").write_text((DATA / "programs/inlined.cpp").read_text())
    recorder = "valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file=shop.cg"
    subprocess.run(f"g++ -O2 -gdwarf-4 shop.cpp -o shop && {recorder} ./shop", shell=True, cwd=tmp_path, check=True)
    page = view("--preset", "system", "--metric", "Ir,Ir/Ir", "shop.cg")
    page.press("/", "^shop::clear")
    page.press(Keys.ENTER, Keys.ESCAPE, "4")
    page.click("#asm")
    for pane, option in (("source", ""), ("instructions", "--asm")):
        rows = data(f"annotate {option} --preset system shop::clear", tmp_path / "shop.cg")
        assert page.figures(f"#{pane} tr") == [[row["self"], 1, row["inclusive"]] for row in rows if row["self"]]
    page.click("#source .dearest")
    assert "std::memset(" in page.text("#source .dearest") and "with " in page.text("#source .dearest .remark")
    assert any("memset@plt" in row for row in page.texts("#instructions [aria-selected=true]"))


def test_estimates_come_with_bounds_and_advice(view):
    page = view("--hide", "libuno_*", WRITER)
    page.click("#estimated")
    dearest = next(row for row in data("top --bounds --hide libuno_*", WRITER)["functions"] if row["self_estimated"])
    assert page.figures("#estimates tr")[0] == [dearest["self_low"], dearest["self"], dearest["self_high"]]
    assert "profkit record --exact --like " in page.text("#estimates pre")


def test_a_comparison_shows_what_diff_prints(view, tmp_path):
    page = view("--base", "m;a 10000\nm;b 9000\nm;gone 500\n", "--new", "m;a 10020\nm;b 19000\n")
    printed = subprocess.check_output(["profkit", "diff", "1.folded", "3.folded"], cwd=tmp_path, text=True)
    assert page.text("#title") == "1.folded → 3.folded"
    assert page.texts(".cause p") and all(cause in printed for cause in page.texts(".cause p"))
    assert (page.text("#functions .grew"), page.text("#functions .noise")) == ("+10,000", "+20")
    assert "vanished" in page.text("#functions")
    page.click_text("b", "#functions")
    page.press("h")
    changes = [row["new_self"] - row["base_self"] for row in run_copied_command(page, tmp_path)["functions"]]
    assert [row[0] for row in page.figures("#functions .row")] == changes == [10000, -500, 20]


def test_a_database_offers_its_profiles(view, files, tmp_path):
    for name, source in zip(("old", "new"), files(["main 3\n", "main 8\n"]), strict=True):
        subprocess.run(["profkit", "import", "runs.profdb", "--name", name, source], cwd=tmp_path, check=True)
    page = view("runs.profdb")
    assert page.total() == 8
    page.choose("#base", "runs.profdb:old")
    assert page.text("#total").startswith("samples: 3 → 8")


def test_the_history_leads_to_the_line_of_a_step(view, files, tmp_path):
    (tmp_path / "a.c").write_text("int work() {\n  spin();\n}\n")
    for source in files([f"events: Ir\nfl=a.c\nfn=work\n1 10\n2 {cost}\n" for cost in (90, 90, 140)]):
        subprocess.run(["profkit", "import", "runs.profdb", source], cwd=tmp_path, check=True)
    page = view("runs.profdb")
    page.click("#to-history")
    assert "Step at 2.folded: +50" in page.text("#history") and page.find("#history img").size["height"] > 100
    page.click_text("Compare before and after", "#history")
    assert page.text("#changes .quote").split() == ["+50", "a.c:2", "spin();"]
    page.click("#to-source")
    assert page.texts("#source .grew") == ["+50", "+50"]


def test_a_download_has_the_passes(view, tmp_path):
    page = view("--focus", "parse", APP)
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.click("#export")
    page.click_text("pprof", "#menu")
    WebDriverWait(page.browser, 30).until(lambda _: (tmp_path / "profile.pb.gz").exists())
    assert page.agrees_with(data("top", tmp_path / "profile.pb.gz"))


def test_it_says_what_went_wrong(view):
    page = view(APP)
    page.press("a")
    page.choose("dialog select", "--focus")
    page.find("dialog input").send_keys("(", Keys.ENTER)
    page.settle()
    assert "no regular expression" in page.text("#notices") and not page.find("#functions").is_displayed()
    page.click("#remove-0")
    assert page.total() == 100
    page.process.terminate()
    page.process.wait()
    page.press("3")
    assert "does not answer" in page.find("#graph-tab").get_attribute("data-message")


def test_firefox_shows_the_same(tmp_path):
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    subprocess.run(["profkit", "convert", SAMPLED, "-o", tmp_path / "report.html"], check=True)
    process, address = start_viewer(SAMPLED)
    with (
        process,
        webdriver.Firefox(service=Service("geckodriver", log_path=tmp_path / "log"), options=options) as firefox,
    ):
        try:
            page = Page(firefox, address)
            page.click("[data-preset=system]")
            assert page.agrees_with(data("top --preset system", SAMPLED))
        finally:
            process.terminate()
        page = Page(firefox, (tmp_path / "report.html").as_uri())
        page.press("/", "malloc")
        share = 100 * data("top --focus (?i)malloc", SAMPLED)["total"] / page.total()
        assert page.text("#found").endswith(f"({share:.1f}%)")
