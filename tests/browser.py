"""Headless Chromium, for the fleet report's page."""

import contextlib
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

FLAGS = """
    --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
    --disable-sync --no-proxy-server --window-size=1440,900
"""


class Page:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def column(self, number):
        """The cells of one column, in the rows that can be seen."""
        script = """return [...document.querySelectorAll('tbody')].filter(row => row.checkVisibility())
                    .map(row => row.rows[0].cells[arguments[0]].innerText)"""
        return self.driver.execute_script(script, number)

    def press(self, label):
        next(button for button in self.find("button") if button.text.endswith(label)).click()

    def open_details(self):
        self.driver.execute_script("for (const one of document.querySelectorAll('details')) one.open = true")

    @property
    def text(self):
        return self.driver.execute_script("return document.body.innerText")

    @property
    def fits(self):
        (main,) = self.find("main")
        return main.get_property("scrollWidth") <= main.get_property("clientWidth")

    def assert_self_contained(self):
        assert self.driver.execute_script("return performance.getEntriesByType('resource')") == []
        assert self.driver.get_log("browser") == []
        assert (len(self.find("script")), self.find("img, iframe, a, link")) == (1, [])


@contextlib.contextmanager
def browse(path):
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and chromedriver):
        pytest.skip("The page is tested with chromium and chromedriver, which are not on the PATH.")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in [*FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(chromedriver)) as driver:
        driver.get(path.as_uri())
        yield Page(driver)
