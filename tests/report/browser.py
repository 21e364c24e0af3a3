"""Headless Chromium, and ways to read the page as a user would."""

import os
import shutil
import time
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update
    --window-size=1280,900""".split()


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options)
        self.driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior",
            {"behavior": "allow", "downloadPath": os.getcwd()})
        self.run = self.driver.execute_script

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run("""return [...document.querySelectorAll(arguments[0])]
            .map(node => node.textContent)""", selector)

    def rows(self, section):
        """The cells of its table, without the remarks beside names."""
        return self.run("""
            return [...document.querySelectorAll(`#${arguments[0]} tbody tr`)]
                .map(row => [...row.cells].map(cell =>
                    (cell.querySelector(".name") || {firstChild: cell})
                        .firstChild.textContent))""", section)

    def click(self, scope, text):
        self.run("""
            [...document.querySelectorAll(`${arguments[0]} :is(button, a)`)]
                .find(node => node.textContent.startsWith(arguments[1]))
                .click()""", scope, text)

    def _place(self, selector, x, y):
        return self.run("""
            const node = document.querySelector(arguments[0]);
            node.scrollIntoView({block: "center"});
            const box = node.getBoundingClientRect();
            return {x: box.x + arguments[1] * box.width,
                    y: box.y + arguments[2] * box.height}""", selector, x, y)

    def _mouse(self, kind, place, **more):
        self.driver.execute_cdp_cmd(
            "Input.dispatchMouseEvent", {"type": kind, **place, **more})

    def tip(self, selector, x, y):
        """What it says at these shares of the element's width and height."""
        self._mouse("mouseMoved", self._place(selector, x, y))
        return self.texts("#tip:not([hidden]) div")

    def drag(self, selector, start, end):
        for kind, x in (("mousePressed", start), ("mouseMoved", end),
                        ("mouseReleased", end)):
            self._mouse(kind, self._place(selector, x, 0.5), button="left",
                        clickCount=1)

    def save(self, chart, kind):
        self.click(f"[data-chart={chart}]", kind)
        file = Path(f"gleipnir-{chart}.{kind.lower()}")
        deadline = time.monotonic() + 30
        while not (file.exists() and file.stat().st_size):
            assert time.monotonic() < deadline, f"{file} was not saved"
            time.sleep(0.05)
        return file.read_bytes()
