"""A user of the page, in any browser."""

import json
import os
import subprocess
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

DATA = Path(__file__).parents[2] / "testdata"
APP = "main;parse;lex 30\nmain;parse 10\nmain;draw 55\nmain 5\n"
FRAME_HEIGHT = 18


def chromium():
    options = webdriver.ChromeOptions()
    for argument in ("--headless=new", "--window-size=1400,1000", "--disable-background-networking"):
        options.add_argument(argument)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service("chromedriver"), options=options)


def start_viewer(*arguments, folder=None):
    """The process and its address."""
    process = subprocess.Popen(
        ["profkit", "view", "--no-browser", *arguments], stdout=subprocess.PIPE, text=True, cwd=folder
    )
    return process, process.stdout.readline().strip()


def data(command, *arguments):
    return json.loads(subprocess.check_output(["profkit", *command.split(), *arguments, "--format=json"]))


class Page:
    """Each action returns once the page has all its answers."""

    def __init__(self, browser, address):
        self.browser = browser
        browser.get("about:blank")
        browser.get(address)
        self.settle()

    def settle(self):
        ready = "return document.querySelector('body[aria-busy=false], #frames.ready') !== null"
        WebDriverWait(self.browser, 60, poll_frequency=0.02).until(lambda browser: browser.execute_script(ready))

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)"
        return self.browser.execute_script(script, selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def names(self, table="functions"):
        return self.texts(f"#{table} .name")

    def figures(self, selector):
        """The exact figures of each of these rows."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .map((row) => [...row.querySelectorAll('[data-value]')].map((cell) => Number(cell.dataset.value)))"""
        return [row for row in self.browser.execute_script(script, selector) if row]

    def total(self):
        return int(self.find("#total").get_attribute("data-value"))

    def passes(self):
        return self.texts("#passes code")

    def do(self, actions):
        actions(ActionChains(self.browser, duration=0)).perform()
        self.settle()

    def press(self, *keys):
        self.do(lambda chain: chain.send_keys(*keys))

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def click_text(self, text, within="body"):
        self.find(within).find_element(By.XPATH, f".//*[text()={json.dumps(text)}]").click()
        self.settle()

    def choose(self, menu, text):
        Select(self.find(menu)).select_by_visible_text(text)
        self.settle()

    def at_frame(self, depth, share, action="click"):
        """Acts on the flame graph at a depth and a share of its width."""
        canvas = self.find("#canvas")
        top = depth * FRAME_HEIGHT - self.find("#flame").get_property("scrollTop")
        x, y = (share - 0.5) * canvas.size["width"], top + (FRAME_HEIGHT - canvas.size["height"]) / 2
        self.do(lambda chain: getattr(chain.move_to_element_with_offset(canvas, int(x), int(y)), action)())

    def go(self, step):
        script = "addEventListener('popstate', () => arguments[1](), {once: true}); history.go(arguments[0])"
        self.browser.execute_async_script(script, step)
        self.settle()

    def reload(self):
        self.browser.refresh()
        self.settle()

    def agrees_with(self, top):
        """Whether the table begins as this result of `profkit top` does."""
        rows = [row[:2] for row in self.figures("#functions .row")]
        wanted = [[row["self"], row["inclusive"]] for row in top["functions"][: len(rows)]]
        rows = rows[: len(wanted)]
        return self.total() == top["total"] and bool(rows) == bool(top["functions"]) and rows == wanted
