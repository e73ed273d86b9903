"""Take the README's picture of the page again: `python -m tests.screenshot`."""

from pathlib import Path

from tests.browser import chromium, enter, visiting
from tests.commands import serving

PICTURE = Path(__file__).parents[1] / "docs" / "page.png"
TEXT = (
    "She said that she had bought a new car for her family. The tow bar folds away under the boot."
)
"""A sentence whose links cross, and one that the shipped model doubts."""
WORD = "bought"
SCREEN = {"viewport": {"width": 1000, "height": 600}, "device_scale_factor": 1.6}

if __name__ == "__main__":
    with (
        serving() as client,
        chromium() as browser,
        visiting(browser, str(client.base_url), **SCREEN) as page,
    ):
        enter(page, TEXT)
        page.click("#previous")
        page.locator("#alternatives:not([inert])", has_text="Familie").wait_for()
        page.locator(".word.source", has_text=WORD).click()
        page.screenshot(path=PICTURE, full_page=True, animations="disabled")
