from urllib.parse import urlsplit

from selenium.webdriver.common.keys import Keys


def test_from_an_untouched_export_to_a_download(user, shared):
    user.sees("Simulated data")
    user.drop(shared / "data/moodle/edify_f19.csv")
    user.sees("edify_f19.csv", "#project-name")
    user.click("Map", "#menu a")
    user.sees("look-ins")
    assert "Course page" not in user.find(".lm-canvas").text
    user.click("Replay")
    clock = user.find("#replay-bar b").text
    user.until(lambda: user.find("#replay-bar b").text != clock, "the replay does not move")
    user.until(lambda: user.find(".replay-dots").get_attribute("data-shown") != "0", "nobody is drawn")
    user.driver.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-reduced-motion", "value": "reduce"}]}
    )
    user.click("Replay")
    user.until(lambda: not user.all("#replay-bar button")[0].is_displayed(), "it can still be played")
    still = user.find("#replay-bar b").text
    user.find("#replay-bar input").send_keys(Keys.HOME)
    user.until(lambda: user.find("#replay-bar b").text != still, "the scrubber does nothing")

    user.click("Every click")
    user.sees("30 learners")
    user.sees("6 actions and 13 arrows", ".lm-caption")

    user.find("[data-setting=hide_below]").send_keys(Keys.END)
    user.sees("No transition", ".lm-caption")

    label = user.find(".lm-canvas text", "0.88")
    user.pointer_on(label).click().perform()
    user.sees("Course page → Materials", "#edge-details")
    user.sees("Course: Object Oriented Programming", "#edge-details")
    user.click("CSV")
    assert user.downloaded("edge-learners.csv").decode("utf-8-sig").startswith("Learner,Times")

    for ending, start in {"svg": b"<", "png": b"\x89PNG", "pdf": b"%PDF"}.items():
        user.click("Download")
        user.click(ending.upper())
        assert user.downloaded(f"class-map.{ending}").startswith(start)
    assert b"&lt;0.01" in user.downloaded("class-map.svg")  # an edge that only the moved slider shows

    user.open("Map statistics")
    user.find("#heat-map .heatmaplayer")
    user.click("Fit of the model")
    user.sees("df 35")


def test_wrong_files_leave_the_open_log_open(user, tmp_path):
    wrong = {
        "empty.csv": (b"", "is empty"),
        "photo.png": (b"\x89PNG\r\n\x1a\n" + bytes(40), "is a picture"),
        "<b>cities.csv": (b"city,people\nOslo,700\nBergen,290\n", "not a log"),
    }
    for name, (content, cause) in wrong.items():
        (tmp_path / name).write_bytes(content)
        user.drop(tmp_path / name)
        assert name in user.sees(cause, "#upload").text
        user.click("Close", "#upload button")
        user.sees("Demo course", "#project-name")


def test_filters_live_in_the_address(user):
    user.click("Map", "#menu a")
    user.click("Filter")
    # A click on the drawer while it slides in lands beside its target.
    drawer = user.find(".mantine-Drawer-content")
    at_rest = "return !arguments[0].getAnimations().length && getComputedStyle(arguments[0]).opacity === '1'"
    user.until(lambda: user.run(at_rest, drawer), "the drawer is still moving")
    user.choose(".mantine-Drawer-body .mantine-MultiSelect-inputField", "Learner 007")
    user.sees("What 1 learner did next")
    user.type(".day-field input", "1/10/202" + Keys.TAB)
    user.sees("Type a whole date", ".day-field")
    assert "from=" not in user.driver.current_url
    user.type(".day-field input", "1/10/2025" + Keys.TAB)
    user.sees("From 1 Oct 2025", ".chip")
    address = urlsplit(user.driver.current_url)
    assert "from=2025-10-01" in address.query
    assert "007" not in address.query

    user.visit(f"/map/matrix?{address.query}")
    user.open("Map")
    user.sees("What 1 learner did next")
    user.click("Learner 007", ".chip")
    user.click("From", ".chip")
    user.sees("What 120 learners did next")

    user.visit("/map?min.Final+grade=200")
    user.click("Clear the filters")
    user.sees("What 120 learners did next")
    user.visit("/map?project=gone")
    user.sees("Nothing is open")
