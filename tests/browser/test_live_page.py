import time

from benchmarks.visiting import browser_session

TILES = ".live .board .tile"


def test_a_teacher_runs_a_live_class_and_keeps_it(user):
    user.click(selector="#project-menu")
    user.click("Live class", "[role=menuitem]")
    user.click("Start a live class")
    user.sees("Waiting for the first event")
    user.click("States", ".tabs a")
    user.click("Go to the live class")
    user.click("Open it to the classroom")  # on loopback, by the tests' settings
    user.sees("It is open to the classroom")
    robot, address, now = browser_session(), user.find(".live-address").text, time.time()
    assert not address.startswith(user.url + "/")

    robot.post(address, json={"learner": "<b>Ada</b>", "action": "Code run"})
    assert "Monitoring and Testing" in user.find(TILES, "<b>Ada</b>").text
    circles = enumerate(["Sensor add", "Sensor remove"] * 6)
    robot.post(
        address, json=[{"learner": "Zoe", "action": one, "time": now + 70 * (at - 11)} for at, one in circles]
    )
    user.sees("Look in on Zoe")
    assert user.all(TILES)[0] == user.find(TILES + ".in-need", "Wheel Spinning")

    user.click("Revoke it")
    user.until(lambda: user.find(".live-address").text != address)
    assert robot.post(address, json={"learner": "Zoe", "action": "Code run"}).status_code == 404
    user.click("End the class")
    user.click("See the states")
    user.sees("Of 13 events by 2 learners")

    user.visit("/activity/live?project=camp")
    user.click("Play the demo camp live")
    user.find(TILES, "Camper")
