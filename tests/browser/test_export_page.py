from io import BytesIO

import numpy as np
import pandas as pd
from PIL import Image

from tests.reports.terms import SCRIPT, leaks, readable, write_term

NODE = ".lm-nodes .lm-node[aria-label*=events]"  # of the process map, not of the weekly states


def test_figures_and_a_report_that_works_offline(user, tmp_path):
    log, grades = write_term(tmp_path)

    kept = {"Time": "time", "User full name": "user", "Event context": "action", "IP address": "IP address"}
    pd.read_csv(log)[list(kept)].rename(columns=kept).to_csv(log, index=False)
    user.drop(log)
    user.drop(grades)
    user.click("Export", "#menu a")
    user.choose("#figure-width", "One column")
    user.click("Show learners' names")
    user.click("Greyscale")
    user.until(lambda: "greyscale = true" in user.all("#recipe-text")[0].get_attribute("textContent"))
    assert user.all("#export-names")[0].is_selected()
    user.click("Show learners' names")
    user.sees("Others will see", ".disclosure")
    user.click("Download the report")
    report = user.downloaded("report.html").decode()
    assert leaks(readable(report)) == []

    user.open("Grades")
    user.click("Compare groups", ".tabs a")
    user.find("#forest .main-svg")
    user.click(selector=".chart-download")
    user.click("PNG", ".chart-format")
    with Image.open(BytesIO(user.downloaded("differences.png"))) as image:
        pixels = np.asarray(image.convert("RGB"))
    assert (pixels.shape[1], np.ptp(pixels, axis=2).max()) == (1063, 0)
    assert pixels.min() < 60

    user.driver.get((user.downloads / "report.html").as_uri())
    user.until(lambda: user.all("body[data-drawn]"))
    assert len(user.all(".chart .cartesianlayer")) == len(user.all(".chart")) > 2
    node = user.find(NODE)
    before = node.get_attribute("transform")
    user.pointer_on(node).perform()
    user.sees("events", ".lm-tooltip")
    user.pointer_on(node).click_and_hold().move_by_offset(-40, -30).release().perform()
    assert node.get_attribute("transform") != before
    # The page's policy would log a request that it blocked, and the fixture fails on any such error.
    assert user.run("return performance.getEntriesByType('resource').map((one) => one.name)") == []
    assert SCRIPT in user.run("return document.querySelector('main').innerText")
