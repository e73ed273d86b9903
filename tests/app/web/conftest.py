"""Real Chromium, and a real `luong serve` with the shipped models."""

import pytest

from tests.browser import chromium, settled, visiting
from tests.commands import serving


@pytest.fixture(scope="module")
def client():
    with serving("--max-characters", 60_000) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, client):
    with visiting(browser, str(client.base_url)) as page:
        settled(page)
        yield page
