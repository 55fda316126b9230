import pytest
from playwright.sync_api import sync_playwright

from tests.support.running_app import RunningApp, Tab, launch_chromium


def pytest_collection_modifyitems(items):
    """Flutter's accessibility DOM can lag on a busy machine. A second try is reported as a rerun."""
    for item in items:
        if "open_app" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1))


# Playwright holds an event loop while it runs, so it must end before any async test begins.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def open_app(browser):
    """`open_app(root, route, size=PHONE, env={...})` starts the app, and gives a `Tab` on it."""
    tabs = []

    def open_tab(root=None, route="/", *, env=None, **options):
        app = RunningApp(*(["--vault", root] if root else []), env=env)
        try:
            tabs.append(Tab(browser, app, route, **options))
        except BaseException:
            app.quit()
            raise
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.context.close()
        if tab.app.process.poll() is None:
            tab.app.quit()
    assert not [error for tab in tabs for error in tab.errors]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A failure leaves a picture of each tab in the test's temporary folder."""
    try:
        return (yield)
    except Exception:
        browser, folder = item.funcargs.get("browser"), item.funcargs["tmp_path"]
        for number, context in enumerate(browser.contexts if browser else []):
            context.pages[0].screenshot(path=folder / f"failure-{number}.png")
            print("See", folder / f"failure-{number}.png")
        raise
