"""Headless Chromium, from the programs on PATH. Nothing is downloaded."""

import os
import shutil
import threading

import pytest
from selenium import webdriver
from waitress import create_server

from tests.browser.user import User

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
DRIVER = shutil.which("chromedriver")
FLAGS = [
    "--headless=new",
    "--window-size=1366,900",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-sync",
    "--enable-unsafe-swiftshader",  # WebGL without a graphics card
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]


def pytest_setup_options():
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    for flag in FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return options


@pytest.fixture(scope="session", autouse=True)
def browser_installed():
    if not (BROWSER and DRIVER):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Browser tests need chromium and chromedriver on PATH.")
    with pytest.MonkeyPatch.context() as patch:
        # With the driver named, Selenium does not go looking for one to download.
        patch.setenv("SE_CHROMEDRIVER", DRIVER)
        patch.setenv("SE_OFFLINE", "true")
        yield


@pytest.fixture(scope="session")
def running_chromium(browser_installed):
    """Tests share one browser and one address, so that the megabytes of scripts are compiled once."""
    with webdriver.Chrome(options=pytest_setup_options()) as driver:
        yield driver


@pytest.fixture
def chromium(running_chromium):
    """A new tab, with no cookie and an empty console."""
    driver, first = running_chromium, running_chromium.current_window_handle
    driver.switch_to.new_window("tab")
    driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
    driver.get_log("browser")
    yield driver
    driver.close()
    driver.switch_to.window(first)


@pytest.fixture(scope="session")
def address():
    from learnmap.dashboard.app import create_app

    server = create_server(create_app().server, host="127.0.0.1", port=0, threads=8)
    threading.Thread(target=server.run, daemon=True).start()
    return f"http://127.0.0.1:{server.effective_port}"


@pytest.fixture
def user(app, address, chromium, tmp_path):
    """Someone at the dashboard, which is open on the demo. A console error fails the test."""
    chromium.execute_cdp_cmd(
        "Storage.clearDataForOrigin", {"origin": address, "storageTypes": "local_storage"}
    )
    visitor = User(chromium, address, tmp_path / "downloads")
    visitor.visit("/")
    yield visitor
    assert not chromium.get_log("browser")
