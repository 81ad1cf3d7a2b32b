from selenium.webdriver.common.keys import Keys

NODE_PLACES = """
return [...document.querySelectorAll(".lm-nodes")].map((map) =>
  [...map.querySelectorAll(".lm-node")].find((node) => node.textContent.includes("Theory"))
    .getAttribute("transform"));
"""


def test_two_drops_and_one_choice_compare_high_and_low_achievers(user, shared):
    user.drop(shared / "data/book/Events.xlsx")
    user.sees("Events.xlsx", "#project-name")
    user.drop(shared / "data/book/Results.xlsx")
    user.open("Grades")
    user.click("Compare groups", ".tabs a")
    user.choose(".compare-by input", "Final_grade")
    user.sees("“Final_grade 7.97 or above” and “Final_grade below 7.97” differ", ".lead")
    user.sees("Each has 65 learners", ".lead")
    user.sees("not why", "#compare-findings")

    user.pointer_on(user.find(".lm-label", "−0.11")).click().perform()
    user.sees("Theory → Theory", "#compare-details")
    user.until(lambda: len(user.all("#compare-details .point")) > 100, "no dot for each learner")
    user.click("Download")
    user.click("SVG")
    assert b"Likelier for Final_grade below 7.97" in user.downloaded("difference-map.svg")

    user.pointer_on(user.find(".cut [role=slider]")).click_and_hold().move_by_offset(
        -70, 0
    ).release().perform()
    cut = user.find(".compare-cut input").get_attribute("value")
    assert float(cut) < 7.5
    user.sees(f"“Final_grade below {cut}”", ".lead")

    user.click("Side by side")
    user.until(lambda: len(user.all(".group-maps .lm-live")) == 2)
    before = user.run(NODE_PLACES)
    user.pointer_on(user.find(".lm-node", "Theory")).click_and_hold().move_by_offset(
        30, 40
    ).release().perform()
    first, second = user.run(NODE_PLACES)
    assert first == second != before[0]


def test_the_demo_opens_on_a_comparison_and_has_its_evidence(user):
    user.open("Grades")
    user.click("Compare groups", ".tabs a")
    user.sees("“Final grade below 67.5” differ", ".lead")
    user.pointer_on(user.find("#forest .point")).click().perform()
    user.sees("The difference is reliable", "#forest-details")
    user.choose(".compare-by input", "Before and after a day")
    user.sees("Both hold the same", ".lead")

    user.click("Map", "#menu a")
    user.click("By week", ".tabs a")
    user.find("#week [role=slider]").send_keys(Keys.END)
    user.sees("Week 10", "#week-sentence")
    user.click("Paths", ".tabs a")
    user.click("5 actions")
    user.until(lambda: len(user.all(".path-list li:first-child .path-steps > span")) == 5)
    user.open("Map statistics")
    user.click("Key actions")
    user.choose("#centrality", "Betweenness")
    user.sees("highest betweenness")
    user.click("Certainty")
    user.pointer_on(user.find(".lm-label", "0.64–0.66")).click().perform()
    user.sees("95% interval", "#edge-details")


def test_a_teacher_goes_from_each_picture_to_its_learners(user):
    user.click("Whom to talk to", ".tabs a")
    name = user.find(".to-talk-to .learner-name").text
    user.click("Talked to", ".conversation label")
    user.type(".conversation textarea", "Was ill" + Keys.TAB)

    user.open("Course")
    user.pointer_on(user.find("#course-items .bars .point")).click().perform()
    user.sees("opened it", "#course-item")

    user.open("Grades")
    strongest = user.find("#outcome-scatter h2").text
    user.pointer_on(user.some("#outcome-measures .point")[2]).click().perform()
    user.until(lambda: user.find("#outcome-scatter h2").text != strongest, "the measure stays")
    user.find("#outcome-scatter .point")

    user.open("Weeks")
    user.find(".weeks .lm-canvas")
    user.find("#weeks-timeline .heatmaplayer")
    user.pointer_on(user.find("#weeks-timeline .nsewdrag")).click().perform()
    user.sees("Learner", ".learner-title")

    user.visit("/overview/attention")
    assert user.find(".conversation textarea").get_attribute("value") == "Was ill"
    assert user.find(".to-talk-to li:has(textarea) .learner-name").text == name
