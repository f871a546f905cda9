"""Times `profkit view` in Chromium, from the command or the click until the flame graph and the table are drawn.

usage: view_speed.py PROFILE [OPTION=VALUE...], with profkit on PATH
"""

import statistics
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "browser"))
from driving import Page, chromium, start_viewer

ROUNDS = 3
# It waits in the page, since asking from outside would take a core from the work.
UNTIL_DRAWN = """
const [passes, done] = arguments;
const started = performance.now();
if (passes) location.hash = new URLSearchParams({passes: JSON.stringify(passes)});
const has = (selector) => document.querySelector(selector) !== null;
const isDrawn = () => has("#functions .name") && !has("#flame-tab.waiting, #table-pane.waiting");
const look = () => (isDrawn() ? done(performance.now() - started) : setTimeout(look, 5));
if (passes) addEventListener("hashchange", () => setTimeout(look), {once: true});
else look();
"""


def main(profile, *passes):
    times = {}
    with chromium() as browser:
        for _ in range(ROUNDS):
            browser.get("about:blank")
            started = time.monotonic()
            process, address = start_viewer(profile)
            with process:
                browser.get(address)
                browser.execute_async_script(UNTIL_DRAWN, None)
                times.setdefault("first picture", []).append(1000 * (time.monotonic() - started))
                page = Page(browser, address)
                for own in passes:
                    times.setdefault(own, []).append(browser.execute_async_script(UNTIL_DRAWN, [own.split("=", 1)]))
                    page.settle()
                process.terminate()
    for name, own in times.items():
        print(f"{name:28} {statistics.median(own):6.0f} ms  ({min(own):.0f} to {max(own):.0f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
