from selenium.webdriver.common.keys import Keys


def test_from_the_overview_to_renamed_clusters(user, shared):
    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    user.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    user.visit("/")
    user.until(lambda: user.find(".ytick text").value_of_css_property("fill") == "rgb(238, 241, 246)")

    user.drop(shared / "data/moodle/edify_f19.csv")
    user.sees("What 30 learners did next")
    user.find(".overview .lm-canvas")
    user.sees("Whom to talk to", "#findings")
    user.until(lambda: user.run("return !document.querySelector('#findings .job')"))
    user.click("See their maps")
    user.sees("4 ★")
    user.until(lambda: len(user.all(".cluster .lm-canvas")) == 4)

    user.type(".cluster-name input", "<b>Reading" + Keys.ENTER)
    user.sees("“<b>Reading”", ".lead")
    user.click("Difference from the class")
    user.sees("Likelier for <b>Reading", ".cluster")
    user.click("Download")
    user.click("SVG")
    assert b"&lt;b&gt;Reading" in user.downloaded("cluster-1-difference-map.svg")

    user.click("3", ".count label")
    user.until(lambda: len(user.all(".cluster .lm-canvas")) == 3)
    user.sees("“<b>Reading”", ".lead")  # the name passes to the tactic that holds the same
    user.click("Why 4?")
    user.sees("Adjusted Rand index")
    user.click("4 ★", ".count label")
    user.sees("<b>Reading", ".grid")
    user.click("Who is in which (CSV)")
    assert user.downloaded("memberships.csv").count(b"\n") == 1 + 1_030


def test_a_fit_survives_a_reload_and_can_be_cancelled(user):
    user.visit("/clusters")
    user.sees("Sessions are of", ".lead")
    user.click("Model settings")
    user.type("#mixture-most", "12")
    user.type("#mixture-states", "6")  # far longer than this test
    user.click("Fit with these settings")
    user.sees("1 to 12 clusters", ".job")
    user.driver.refresh()
    user.sees("of 48 models", ".job")

    user.click("Map", "#menu a")
    user.find(".lm-canvas")
    user.open("Tactics")
    user.click("Cancel")
    user.sees("Cancelled.", ".job")
    user.click("Find clusters")
    user.find(".job [role=progressbar]")

    user.click("Model settings")
    user.type("#mixture-most", "2")
    user.type("#mixture-states", Keys.BACKSPACE)
    user.click("Fit with these settings")
    user.sees("2 ways of studying", ".lead")
