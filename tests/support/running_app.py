"""The real app in a process of its own, and a Chromium tab that uses it as a person would."""

import os
import re
import shutil
import subprocess
import sys
import time

from playwright.sync_api import expect

DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}
ANDROID = "Mozilla/5.0 (Linux; Android 15) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36"
CLIENT_ERROR = re.compile("Null check operator|Another exception was thrown|is not a subtype")
PATIENCE_SECONDS = 40
FRAME_SECONDS = 0.016
ASK_FOR_SEMANTICS = """() => {
  const request = document.querySelector("flt-semantics-placeholder");
  const box = request?.getBoundingClientRect();
  const centre = box && {clientX: box.x + box.width / 2, clientY: box.y + box.height / 2};
  request?.dispatchEvent(new MouseEvent("click", {bubbles: true, ...centre}));
}"""

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def launch_chromium(playwright):
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    return playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


def wait_until(check, what="the condition"):
    """Poll until `check` gives something true, and return that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := check()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


class RunningApp:
    def __init__(self, *arguments, env=None):
        command = [sys.executable, "-m", "wikichat", *map(str, arguments), "--web", "--no-open"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | (env or {})
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), "the app did not start"
        self.origin, _, self.token = self.url.partition("/?token=")

    def quit(self):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE_SECONDS)


class Tab:
    def __init__(self, browser, app, route="/", *, size=DESKTOP, dark=False, scale=1, screen_reader=True):
        self.app = app
        self._screen_reader = screen_reader
        touch = size["width"] < 900
        self.context = browser.new_context(
            viewport=size,
            has_touch=touch,
            user_agent=ANDROID if touch else None,
            color_scheme="dark" if dark else "light",
            device_scale_factor=scale,
            permissions=["clipboard-read", "clipboard-write"],
        )
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.page = self.context.new_page()
        self.errors = []
        """What the client threw. Flutter shows only a grey box for it."""
        self.page.on("console", lambda line: CLIENT_ERROR.search(line.text) and self.errors.append(line.text))
        self._cdp = self.context.new_cdp_session(self.page)
        self.visit(route)

    def visit(self, route):
        self.page.goto(f"{self.app.origin}{route}?token={self.app.token}")
        if not self._screen_reader:
            return
        # Flutter draws on a canvas, and describes it in the DOM only once a screen reader asks.
        # A request that comes before the first frame can be missed, so it is repeated.
        buttons = self.page.locator('flt-semantics[role="button"]')
        wait_until(lambda: self.page.evaluate(ASK_FOR_SEMANTICS) or buttons.count(), "the first screen")

    def part(self, identifier):
        return self.page.locator(f'[flt-semantics-identifier="{identifier}"]')

    def button(self, name, within=None, exact=True):
        return (within or self.page).get_by_role("button", name=name, exact=exact)

    def click(self, name, within=None, exact=True):
        self.button(name, within, exact).last.click()

    def right_click(self, locator):
        self.page.mouse.click(*self.centre(locator), button="right")

    def choose(self, name):
        """Pick a line of the open menu or sheet."""
        self.page.get_by_role("menuitem", name=name).or_(self.button(name)).last.click()

    def type(self, field, text):
        """Replace the text of a field, given as a locator or by its label."""
        if isinstance(field, str):
            field = self.page.get_by_role("textbox", name=field).last
        # A screen that is still settling can move the field, or take the focus back.
        wait_until(lambda: self._focus(field), "the field to take the focus")
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(text)

    def ask(self, question):
        self.type(self.part("composer").get_by_role("textbox"), question)
        self.click("Send")

    def text(self):
        """All that a screen reader could say of the screen."""
        return self.page.locator("body").aria_snapshot()

    def sees(self, text):
        try:
            wait_until(lambda: text in self.text())
        except AssertionError:
            raise AssertionError(f"{text!r} is not on screen:\n{self.text()}") from None

    def stops_seeing(self, text):
        wait_until(lambda: text not in self.text(), f"{text!r} to leave the screen")

    def centre(self, locator):
        box = wait_until(locator.bounding_box)  # There is none while an element is being replaced.
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, *fingers, steps=10):
        """Real touch events. Each finger is `((x, y), (x, y))`, from and to; two make a pinch."""
        began = time.time()  # Our own timestamps keep the velocity steady on a busy machine.
        for step in range(steps + 1):
            share = step / steps
            points = [(x0 + (x1 - x0) * share, y0 + (y1 - y0) * share) for (x0, y0), (x1, y1) in fingers]
            self._touch("touchMove" if step else "touchStart", points, began + step * FRAME_SECONDS)
        self._touch("touchEnd", [], began + (steps + 1) * FRAME_SECONDS)

    def press(self, point, seconds=0.0):
        """A tap, or with `seconds` a long press."""
        self._touch("touchStart", [point], time.time())
        time.sleep(seconds)
        self._touch("touchEnd", [], time.time())

    def screenshot(self, path, settle_seconds=1.0):
        self.page.wait_for_timeout(settle_seconds * 1000)
        self.page.screenshot(path=path)

    def _focus(self, field):
        field.click()
        self.page.wait_for_timeout(400)  # Flutter attaches its editing state a few frames after the focus.
        return field.evaluate("field => field === document.activeElement")

    def _touch(self, kind, points, moment):
        touches = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
        self._cdp.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches, "timestamp": moment}
        )
