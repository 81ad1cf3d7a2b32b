"""Nobody's work is lost: with the network cut, with fast typing, and in two windows."""

from contextlib import contextmanager

from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from learnmap.dashboard.pages.activity.coders import KeptCodes
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.logs.recipe import Rename

PLACES = "return window.learnmap.mapView(document.querySelector('.lm-map').dataset.key).positions"
IN_SIGHT = """
const name = [...document.querySelectorAll(".sd-head text")].find((one) => one.textContent === arguments[0]);
const [inner, outer] = [name, document.getElementById("diagram")].map((one) => one.getBoundingClientRect());
return inner.right + 60 < outer.right;
"""
MIDDLE = "const b = arguments[0].getBoundingClientRect(); return [b.x + b.width / 2, b.y + b.height / 2]"
TOP = "return arguments[0].getBoundingClientRect().top"


def cell(row, field):
    return f".ag-row[row-index='{row}'] [col-id={field}]"


@contextmanager
def network(user, *, offline=False, latency=0):
    def emulate(**state):
        unlimited = {"downloadThroughput": -1, "uploadThroughput": -1}
        user.driver.execute_cdp_cmd("Network.emulateNetworkConditions", state | unlimited)

    user.driver.execute_cdp_cmd("Network.enable", {})
    emulate(offline=offline, latency=latency)
    try:
        yield
    finally:
        emulate(offline=False, latency=0)


def rename(user, row, name, *, pause=0.0):
    """Does not wait for the server, as a person would not."""
    user.until(lambda: user.find(cell(row, "c1")).click() or True)
    user.find(cell(row, "c1") + " input")
    keys = ActionChains(user.driver).key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL)
    for letter in name:
        keys.send_keys(letter).pause(pause)
    keys.perform()


def coding_of(app):
    with app.server.app_context():
        return Scope("").project.recipe.coding


def test_renames_survive_fast_typing_and_a_cut_network_and_keep_the_map(user, app):
    user.visit("/map")
    node = user.find(".lm-node[aria-label^='Materials']")
    user.pointer_on(node).click_and_hold().move_by_offset(40, 30).release().perform()
    arranged = user.run(PLACES)
    user.click("Data", "#menu a")
    user.click("Actions", ".tabs a")
    first, second, third, fourth = (user.find(cell(row, "c0")).text for row in range(4))

    with network(user, latency=150):
        rename(user, 0, "One")
        rename(user, 1, "Home page of course", pause=0.04)
        user.find("#rule-text").click()
        user.find("#rule-text").send_keys("half a rul")
        user.settle()
    assert set(coding_of(app).rename) == {Rename(first, "One"), Rename(second, "Home page of course")}
    assert user.find("#rule-text").get_attribute("value") == "half a rul"

    with network(user, offline=True):
        rename(user, 2, "Three" + Keys.ENTER)
        user.sees("The connection is lost", "#connection")
        user.find(cell(3, "c2") + " .ag-checkbox-input-wrapper").click()
        assert len(coding_of(app).rename) == 2
    user.sees("10 actions", ".lead")
    assert not user.some("#connection")[0].text
    assert Rename(third, "Three") in coding_of(app).rename and coding_of(app).drop == (fourth,)
    assert not [one for one in user.driver.get_log("browser") if "ERR_INTERNET" not in one["message"]]

    rename(user, 4, fourth + Keys.ENTER)  # into the hidden one
    user.sees("9 actions", ".lead")
    assert coding_of(app).drop == (fourth,)

    names = {first: "One", second: "Home page of course", third: "Three"}
    wanted = {names.get(name, name): place for name, place in arranged.items()}
    user.click("Map", "#menu a")
    for _ in ("in this window's memory", "from the server"):
        user.sees("One", ".lm-canvas")
        shown = user.run(PLACES)
        assert len(shown) >= 8 and shown == {name: wanted[name] for name in shown}
        user.visit("/map")


def code(user, first, last, state):
    user.type("#stretch-from", str(first))
    user.type("#stretch-to", str(last))
    user.choose("#code-state", state)
    user.click("Code this stretch")


def test_two_coders_in_two_windows(user, app):
    def coders():
        return {name for name in ("Ben", "Cleo") if name in user.find(".sd-head").text}

    driver, bens = user.driver, user.driver.current_window_handle
    screen = {"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    user.visit("/activity/diagram?project=camp")
    user.type("#coder", "Ben")
    code(user, 2, 5, "Forethought")
    user.sees("Ben", ".sd-head")
    assert user.run(IN_SIGHT, "Ben")
    user.click("Code blind")

    driver.switch_to.new_window("tab")
    try:
        user.visit("/activity/diagram?project=camp")
        assert user.find("#coder").get_attribute("value") == "" and not coders()
        user.type("#coder", "Cleo")
        user.choose("#diagram-learner", "Camper 02")
        user.sees("What Camper 02 did")
        code(user, 2, 5, "Wheel Spinning")
        user.sees("Saved for Cleo: Camper 02, events 2 to 5", "#code-words")
        user.click("Code blind")
    finally:
        driver.close()
        driver.switch_to.window(bens)

    code(user, 7, 9, "Forethought")
    user.sees("Saved for Ben: Camper 01, events 7 to 9", "#code-words")
    user.visit("/activity/diagram?project=camp")
    user.sees("What Camper 01 did")
    assert coders() == {"Ben"} and "State by the rules" not in user.find(".sd-head").text
    user.type("#coder", "Cleo")  # she takes over Ben's window
    user.until(lambda: not coders())
    user.choose("#diagram-learner", "Camper 03")
    user.sees("What Camper 03 did")
    code(user, 1, 3, "Forethought")
    user.sees("Saved for Cleo: Camper 03", "#code-words")

    def kept():
        with app.server.app_context():
            return Scope("?project=camp").chosen(KeptCodes).codes

    codes = kept()
    assert [f"{one.coder} {one.learner[-1]}" for one in codes] == ["Ben 1", "Cleo 2", "Ben 1", "Cleo 3"]
    user.click("Coders", ".tabs a")
    listed = "[id*=code-list] "
    assert [user.find(listed + cell(1, field)).text[:3] for field in ("c4", "c5")] == ["7 (", "9 ("]
    for row, left in ((1, "3 codes"), (2, "2 codes")):
        user.click(selector=f"{listed}.ag-row[row-index='{row}'] .ag-checkbox-input-wrapper")
        user.click("Remove the ticked codes")
        user.sees(left, ".lead")
    for back in ("3 codes", "4 codes"):
        user.click("Undo")
        user.sees(back, ".lead")
    assert kept() == codes and not user.some("#undo")[0].is_displayed()


def test_leaving_a_page_loses_no_draft_search_or_moment(user):
    user.visit("/activity/rules?project=camp")
    tab, editor = user.find(".tabs a", "Class board"), user.find("textarea")
    ActionChains(user.driver, duration=0).click(editor).send_keys("# a draft").click(tab).perform()
    user.find("a.tile")
    user.find("[role=slider]").send_keys(Keys.HOME)
    moment = user.sees("Nobody needs", "#board-words").text
    user.click(selector="a.tile")
    user.find(".sd-row")
    user.driver.back()
    user.sees(moment, "#board-words")
    user.click("Rules", ".tabs a")
    assert "# a draft" in user.find("textarea").get_attribute("value")

    user.click("Prompts", ".tabs a")
    user.type(".prompt-field textarea", "Try it")
    user.click("Class board", ".tabs a")
    user.find("a.tile")
    user.click("Prompts", ".tabs a")
    user.sees("not in use until you save")
    assert user.find(".prompt-field textarea").get_attribute("value") == "Try it"
    user.click("Save the prompts")
    user.until(lambda: "not in use until" not in user.find("#page").text)

    user.click("Learners", "#menu a")
    user.type("#learner-search", "13")
    user.until(lambda: len(user.all(".learner-name")) == 1)
    user.click("Camper 13", ".learner-name")
    user.sees("Camper 13", ".learner-title")
    user.driver.back()
    user.until(lambda: len(user.all(".learner-name")) == 1)
    assert user.find("#learner-search").get_attribute("value") == "13"

    user.driver.forward()
    user.sees("Camper 13", ".learner-title")
    user.click("Filter", "#open-filters")
    user.choose("input[id*=learners][id*=filter]", "Camper 01")
    user.sees("no sessions under these filters")
    user.click(selector="[aria-label='Close the filters']")
    user.click(selector="a.chip")
    user.sees("Camper 13", ".learner-title")


def touch(user, x, y, *, rise=0):
    def finger(kind, *heights):
        points = [{"x": x, "y": height} for height in heights]
        user.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    finger("touchStart", y)
    for height in range(30, rise, 30):
        finger("touchMove", y - height)
    finger("touchEnd")


def test_a_phone_scrolls_over_charts_and_tables_and_keeps_the_keyboard(user):
    screen = {"width": 390, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    user.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    user.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    user.visit("/compare/difference")
    user.run("document.querySelector('[data-name=differences]').scrollIntoView()")
    user.find("#forest .point")
    start = user.run("return scrollY")
    touch(user, 300, 300, rise=150)
    user.until(lambda: user.run("return scrollY") > start + 50)

    # Unfolded off screen, as by a screen reader, a table is drawn all the same.
    user.run("scrollTo(0, 0); arguments[0].click()", user.find("summary", "All the numbers"))
    grid = user.find(".table[data-scrolls]")
    user.find(".ag-pinned-left-cols-container [col-id=c0]")
    assert "sideways" in user.run("return getComputedStyle(arguments[0], ':before').content", grid)

    user.run("document.querySelector('#forest').scrollIntoView()")
    touch(user, *user.run(MIDDLE, user.find("#forest .point")))
    card = user.find("#forest-details .card")
    user.until(lambda: user.run(TOP, card) < 600)

    user.visit("/data/sessions")
    field = user.find("input[id*=max_length]")
    field.send_keys("1")
    user.until(lambda: field not in user.all("input"))  # the page was drawn again for the 1
    ActionChains(user.driver).send_keys("2").perform()
    user.sees("the longest has 12.", ".lead")
