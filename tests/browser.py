"""Drive the page in real Chromium, directly or through a real proxy."""

import shutil
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import until

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    """Launch the system's Chromium or else Playwright's, and skip the test without either."""
    names = ("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        found = filter(None, map(shutil.which, (*names, playwright.chromium.executable_path)))
        if not (path := next(found, None)):
            pytest.skip("needs Chromium, which tests/setup installs")
        with playwright.chromium.launch(executable_path=path) as browser:
            yield browser


@contextmanager
def visiting(browser, url, *, refusals=(), **options):
    """Open `url` in a new tab, and fail on any error, CSP violation or request to another origin.

    `refusals` are the HTTP statuses and network errors that the test expects.
    """
    faults = []
    origin = "{}://{}/".format(*urlsplit(url))

    def on_console(message):
        if message.type == "error" and not any(each in message.text for each in refusals):
            faults.append(f"{message.text} ({message.location['url']})")

    def on_request(request):
        if not request.url.startswith((origin, f"blob:{origin}", "data:")):
            faults.append(f"a request for {request.url}")

    with browser.new_context(**{"locale": "en-GB"} | options) as context:
        context.add_init_script(
            "addEventListener('securitypolicyviolation', (e) => console.error(e.violatedDirective))"
        )
        page = context.new_page()
        page.on("console", on_console)
        page.on("request", on_request)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.goto(url)
        yield page
    assert not faults, faults


@contextmanager
def proxying(client, prefix):
    """Run a proxy that serves `client`'s service under `prefix` alone, and yield its URL."""

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            if not f"{self.path}/".startswith(f"{prefix}/"):
                self.send_error(404)
                return
            reply = client.request(
                self.command,
                self.path.removeprefix(prefix) or "/",
                headers={k: v for k, v in self.headers.items() if k.lower() != "host"}
                | {"Accept-Encoding": "identity"},
                content=self.rfile.read(int(self.headers.get("Content-Length", 0))),
            )
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

        def handle(self):
            with suppress(ConnectionError, httpx.TransportError):  # The page aborts stale requests.
                super().handle()

        def log_message(self, *_):
            pass

        do_GET = do_POST = forward  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.05]).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}{prefix}"
        finally:
            proxy.shutdown()


def enter(page, text, side="source"):
    """Replace the text of one pane, and wait for the result."""
    page.fill(f"#{side}", text)
    settled(page)


def settled(page):
    """Wait until the page has no request waiting or under way."""
    expect(page.locator("#inspector")).to_have_attribute("aria-busy", "false")


def text_of(page, side):
    return page.text_content(f"#{side}")


def marked(page, highlight, side):
    """Return the texts that a highlight covers in one pane, in order."""
    return page.evaluate(
        """([name, side]) => [...CSS.highlights.get(name)]
          .filter((range) => range.startContainer.parentElement.id === side)
          .map((range) => range.startContainer.data.slice(range.startOffset, range.endOffset))""",
        [highlight, side],
    )


_RANGE_OF = """(box, words) => {
  const start = box.textContent.indexOf(words);
  if (start < 0) throw new Error(`${words} is not in ${box.textContent}`);
  const range = new Range();
  range.setStart(box.firstChild, start);
  range.setEnd(box.firstChild, start + words.length);
  return range;
}"""


def select(page, side, words):
    """Select the first occurrence of some words in a pane."""
    page.locator(f"#{side}").evaluate(
        f"""(box, words) => {{
          box.focus();
          getSelection().removeAllRanges();
          getSelection().addRange(({_RANGE_OF})(box, words));
        }}""",
        words,
    )


def retype(page, side, old, new):
    """Type over some words of a pane, and wait for the result."""
    select(page, side, old)
    page.keyboard.type(new)
    settled(page)


def point_at(page, side, word):
    """Scroll a word of a pane into view, and move the mouse to where the browser has drawn it."""
    point = page.locator(f"#{side}").evaluate(
        f"""(box, word) => {{
          const drawn = () => ({_RANGE_OF})(box, word).getClientRects()[0];
          box.scrollIntoView({{block: "nearest"}});
          box.scrollTop += drawn().top - box.getBoundingClientRect().top - 40;
          return [drawn().x + drawn().width / 2, drawn().y + drawn().height / 2];
        }}""",
        word,
    )
    page.mouse.move(*point)


def posts(page):
    """Return a list that gains the body of each POST, but for those that fetch alternatives."""
    sent = []

    def record(request):
        if request.method == "POST" and "n_best" not in request.post_data_json:
            sent.append(request.post_data_json)

    page.on("request", record)
    return sent


def hold(page, path="translate"):
    """Keep the next request for a path waiting, and return a function that lets it go on."""
    held = []

    def keep(route):  # Playwright takes no built-in method as a handler.
        held.append(route)

    def release():
        # The handler runs only within a call to Playwright, and may come after the request's event.
        until(lambda: page.evaluate("true") and held)
        held[0].continue_()

    page.route(f"**/{path}", keep, times=1)
    return release


def chosen(page, side):
    return page.locator(f"#{side}-language option:checked")


def translation(client, text, **fields):
    """Return what the service itself gives for a text."""
    return client.post("/translate", json={"text": text} | fields).json()["translations"][0]
