from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.keys import Keys

# The curve is drawn anew at every poll and leaves with the job, so looking for it now and then could miss it.
WATCH_CURVE = """
new MutationObserver(() => {
  window.sawCurve ||= Boolean(document.querySelector("#job-chart .scatterlayer .point"));
}).observe(document.body, { childList: true, subtree: true });
"""
PLACE = """
const plot = document.querySelector("#pattern-scatter .js-plotly-plot"), box = plot.getBoundingClientRect();
const { xaxis, yaxis } = plot._fullLayout, { x, y } = plot._fullData[arguments[0]];
return [box.left + xaxis._offset + xaxis.l2p(x[0]), box.top + yaxis._offset + yaxis.l2p(y[0])];
"""


def mouse(user, *places, press=False):
    actions = ActionBuilder(user.driver, duration=30)
    actions.pointer_action.move_to_location(*map(round, places[0]))
    if press:
        actions.pointer_action.pointer_down()
        for place in places[1:]:
            actions.pointer_action.move_to_location(*map(round, place))
        actions.pointer_action.pointer_up()
    actions.perform()


def test_from_training_to_the_map_of_patterns(user, monkeypatch):
    monkeypatch.setattr("tests.browser.user.PATIENCE", 60)
    user.visit("/patterns?project=essay&min.Essay+score=16")
    user.click("Settings", "summary")
    user.type("input[id*=clusters]", "5")
    user.run(WATCH_CURVE)
    user.click("Find patterns", "button")
    user.sees("5 patterns", ".lead")
    assert user.run("return window.sawCurve")
    user.find("#pattern-scatter .annotation")

    for trace, answer in ((0, "Nearest neighbours"), (1, "Distance")):
        mouse(user, place := user.run(PLACE, trace))
        user.sees("Writer", "#pattern-pointed")
        mouse(user, place, press=True)
        user.sees(answer, "#pattern-chosen")
    x, y = place
    mouse(user, (x - 25, y - 15), (x + 25, y - 15), (x + 25, y + 15), (x - 25, y + 15), press=True)
    user.sees("Windows that hold", "#pattern-chosen")
    user.choose("#pattern-colour", "Colour by Class")
    user.sees("Class Morning", "#pattern-scatter")

    for tab, text in {"Theory": "adjusted mutual", "Grades": "Essay score", "Training": "held-out"}.items():
        user.click(tab, ".tabs a")
        user.sees(text, ".lead")

    user.click("Name and merge")
    user.type("[aria-label='Name of pattern 1']", "<b>Drafting" + Keys.ENTER)
    user.choose("[aria-label='Merge pattern 5 into']", "<b>Drafting")
    user.until(lambda: len(user.all(".pattern-head")) == 4)
    user.click("Start over")
    for patterns, step in ((5, "Removed your names"), (4, "Merged two")):
        user.until(lambda count=patterns: len(user.all(".pattern-head")) == count)
        user.sees(step, "#undo")
        user.click("Undo")
    user.until(lambda: len(user.all(".pattern-head")) == 5)
    user.choose("[aria-label='Merge pattern 5 into']", "<b>Drafting")
    user.until(lambda: len(user.all(".pattern-head")) == 4)
    user.click("Download")
    user.click("another log", "[role=menuitem]")
    assert b"<b>Drafting" in user.downloaded("patterns.json")

    user.type("[aria-label='Name of pattern 2']", "Typed last")
    user.click("Map the patterns")
    user.sees("Patterns of Demo essay task", "#project-name")
    user.sees("Simulated data", "#project-name")
    user.sees("4 actions", ".lm-caption")
    user.sees("<b>Drafting", ".lm-canvas")
    user.sees("Typed last", ".lm-canvas")

    user.visit("/patterns?project=essay")
    user.until(lambda: user.all("#saved-patterns input"))[0].send_keys(str(user.downloads / "patterns.json"))
    user.sees("What 80 learners did next")
    user.sees("<b>Drafting", ".lm-canvas")
