import numpy as np
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from learnmap.pipelines.figures.timelines.raster import SHADES
from tests.dashboard.test_jobs import until

PLOT = ".zoomable .js-plotly-plot"
CELLS = "return [...document.querySelector(arguments[0])?._fullData?.[0].z ?? []].map((row) => [...row])"
PRESSED = ".lm-node[aria-pressed=true]"


def two_phases(folder):
    """Everyone reads for six steps, and then practises for four."""
    actions = ["Read", "Read", "Watch", "Read", "Read", "Read", "Quiz", "Quiz", "Quiz", "Hint"]
    rows = [
        f"{name},{action},2025-03-0{day} 10:{step:02}\n"
        for day, name in enumerate(["Ana", "Bo", "Cy"], 1)
        for step, action in enumerate(actions)
    ]
    (folder / "log.csv").write_text("user,action,time\n" + "".join(rows))
    return folder / "log.csv"


def cells(user):
    return np.array(user.run(CELLS, PLOT), int)


def lit_steps(user):
    return [int((value - 1) % SHADES > 0) for row in cells(user)[:1] for value in row]


def at(user, across):
    """The pointer, on the hidden states' panel, this far from its left to its right."""
    panel = user.some(f"{PLOT} .nsewdrag")[0]
    return ActionChains(user.driver, 0).move_to_element_with_offset(
        panel, (across - 0.5) * panel.size["width"], 0
    )


def test_from_a_fit_to_one_learner(user, tmp_path):
    user.drop(two_phases(tmp_path))
    user.open("Hidden states")
    user.click("Expert settings", ".folded summary")
    user.click(selector="#search-states")
    user.click(selector="[role=option][value='2']")
    user.click(selector="#search-moves:enabled")
    user.click(selector="[role=option][value='[2, 1]']")
    user.find("#search-moves").send_keys(Keys.ESCAPE)
    user.click("Fit with these settings", "#search-again")
    until(lambda: user.all(".states-pair, .job-failure"))  # waits longer, for a worker that has to compile
    user.sees("2 hidden states")
    user.click("By step", ".states-pair label")
    user.until(lambda: lit_steps(user) == [1] * 10)

    user.find(".lm-node", "Mostly Read").click()
    user.until(lambda: lit_steps(user) == [1] * 6 + [0] * 4)
    at(user, 0.85).click().perform()
    user.sees("Mostly Quiz", PRESSED)
    user.until(lambda: lit_steps(user) == [0] * 6 + [1] * 4)
    before = user.find(PLOT)
    user.click(selector="input[aria-label=Sort]")
    user.click(selector="[role=option][value='first active']")
    user.until(lambda: before not in user.all(PLOT))
    user.until(lambda: lit_steps(user) == [0] * 6 + [1] * 4)

    at(user, 0.52).click_and_hold().move_by_offset(40, 0).move_by_offset(80, 0).release().perform()
    user.run("Plotly.relayout(arguments[0], { autosize: true })", user.find(PLOT))  # as a resize does
    user.until(lambda: lit_steps(user) == [0, 1, 1])
    user.click("Show all", ".zoomable button")
    user.until(lambda: len(lit_steps(user)) == 10)

    user.type("[aria-label='Name of state 2']", "1. Mostly Read" + Keys.ENTER)
    user.sees("no two the same")
    user.type("[aria-label='Name of state 2']", "=<b>Practice" + Keys.ENTER)
    user.sees("=<b>Practice", ".lm-node")
    user.sees("=<b>Practice", ".legend2text")
    user.until(lambda: lit_steps(user) == [1] * 10)
    user.driver.refresh()
    user.click("CSV", "#save-hidden-states")
    assert b"Ana,1,10,2025-03-01 10:09:00,Hint,'=<b>Practice," in user.downloaded("hidden-states.csv")
    user.click("Download", ".map-download")
    user.click("SVG", "[data-save-map]")
    assert b"=&lt;b&gt;Practice" in user.downloaded("states-map.svg")
    user.click(selector=".state-timelines .chart-download")
    user.click("SVG", ".chart-format")
    assert b"Practice" in user.downloaded("state-timelines.svg")

    user.click("Learners", "#menu a")
    user.type("#learner-search", "bo")
    user.until(lambda: [one.text for one in user.all(".learner-name")] == ["Bo"])
    user.click("Bo", ".learner-name")
    user.sees("1 session and 10 events")
    assert "Bo" not in user.driver.current_url.partition("who=")[2]
    user.driver.refresh()
    user.sees("=<b>Practice", ".legend2text")
    ActionChains(user.driver).scroll_to_element(user.find(".table-foot")).perform()
    user.sees("2025-03-02 10:09:00", ".ag-cell")
    user.click("Next", ".link-button")
    user.sees("Cy", ".learner-title")
