from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

STATES = "return document.querySelector('.activity-states .js-plotly-plot')?.data?.map((trace) => trace.name)"


def test_the_activity_page(user, shared):
    """One test, because starting the browser is most of the cost."""
    visit_the_camp_code_a_stretch_and_change_the_rules(user)
    open_real_logs_and_change_a_mapping(user, shared)


def visit_the_camp_code_a_stretch_and_change_the_rules(user):
    user.visit("/activity")
    user.click("See the robotics camp demo")
    user.sees("by 14 learners")

    user.click("Class board")
    before = user.sees("Look in on", "#board-words").text
    user.find("[role=slider]").send_keys(Keys.HOME)
    user.until(lambda: "Nobody needs" in user.find("#board-words").text != before)
    user.click(selector="a.tile")
    user.find(".sd-row.chosen")

    rows = user.some(".sd-row")
    ActionChains(user.driver).click_and_hold(rows[1]).move_to_element(rows[4]).release().perform()
    user.until(lambda: user.find("#stretch-to").get_attribute("value") == rows[4].get_attribute("data-last"))
    user.sees("matched", "#why")
    user.type("#coder", "Test <i>coder</i>")
    user.choose("#code-state", "Forethought")
    user.click("Code this stretch")
    user.sees("Test <i>coder</i>", ".sd-head")
    user.click("Download")
    user.click("SVG", "[role=menuitem]")
    assert b"Test &lt;i&gt;coder" in user.downloaded("sequence-diagram.svg")

    user.click("Coders")
    user.sees("Test <i>coder</i> and the rules")
    user.click("Export codes")
    user.downloaded("codes.csv")
    user.click(selector=".ag-row .ag-checkbox-input-wrapper")
    user.click("Remove the ticked codes")
    user.sees("Nobody has coded")
    user.some("#load-codes input")[0].send_keys(str(user.downloads / "codes.csv"))
    user.sees("1 code by 1 coder")

    user.click("Rules", ".tabs a")
    user.type("textarea", '[[rule]]\nlabel = "Running"\nreason = "Ran it."\npattern = "(CR')
    user.find("textarea").send_keys('"')
    user.sees("is never closed")
    marked = "return document.querySelector('.rule-lines [data-number=\"4\"] mark')?.textContent"
    user.until(lambda: user.run(marked) == "(")
    user.find("textarea").send_keys(Keys.LEFT, ")")
    user.sees("from Monitoring and Testing to Running")
    user.click("Use these rules")
    user.sees("No event would change")
    user.click("States", ".tabs a")
    user.sees("are Running")


def open_real_logs_and_change_a_mapping(user, shared):
    user.drop(shared / "data/other/progsnap2_itap.csv")
    user.click("Activity", "#menu a")
    user.sees("too coarse for pace")
    user.until(lambda: {"Reflect and Repair", "Wheel Spinning"} <= set(user.run(STATES) or ()))

    user.drop(shared / "data/robot/justhink_logs.zip")
    user.click("Data", "#menu a")
    user.click("Robot actions")
    user.sees("4,693 of this log's 8,757")
    user.click("Dialogue", ".ag-cell")
    user.click(selector=".ag-picker-field-wrapper")
    user.click("Leave out", ".ag-list-item")
    user.sees("4,192 of this log's 8,757")
    user.click("See the activity states")
    user.sees("Of 4,192 events by 39 learners")
    user.until(lambda: "Engaged Concentration" in (user.run(STATES) or ()))
