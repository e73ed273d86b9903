"""Measure how long the page keeps Chromium's main thread busy, for a short and a long text.

    python benchmarks/page.py http://127.0.0.1:8000/ english.txt

The figures are seconds of CPU, so the service's own time is not in them.
"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

LENGTHS = 6_600, 53_000
"""In characters: a few pages, and eight times that."""
TYPED = " and more"
_PAINTED = "async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }"


def measure(page: Page, text: str) -> tuple[float, float]:
    """Return the seconds for pasting a text and showing its result, and for a keystroke after."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy_seconds() -> float:
        expect(page.locator("#inspector")).to_have_attribute("aria-busy", "false", timeout=300_000)
        page.evaluate(_PAINTED)
        metrics = session.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

    start = busy_seconds()
    page.keyboard.insert_text(text)
    shown = busy_seconds()
    page.keyboard.type(TYPED)
    return shown - start, (busy_seconds() - shown) / len(TYPED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="the page of a running service")
    parser.add_argument("text", type=Path, help=f"a text of {max(LENGTHS):,} characters or more")
    arguments = parser.parse_args()
    text = arguments.text.read_text(encoding="utf-8")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for part in (text[:length] for length in LENGTHS):
            page = browser.new_page()
            page.goto(arguments.url)
            result, keystroke = measure(page, part)
            print(f"{len(part):,} characters: result {result:.2f} s, keystroke {keystroke:.3f} s")


if __name__ == "__main__":
    main()
