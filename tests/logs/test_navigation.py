import pytest

import learnmap as lm
from learnmap.pipelines.logs.navigation import look_ins, navigation_actions


@pytest.mark.parametrize("name", ["Course page", "Course_view", "course viewed", "Homepage", "Dashboard"])
def test_navigation_is_known_by_its_whole_name(name):
    sessions = lm.sequences([[name, "Homework", "Forum viewed"], [name, name], ["Course quiz"]])
    assert navigation_actions(sessions) == (name,)
    assert look_ins(sessions).tolist() == [False, True, False]


def test_a_log_of_nothing_else_has_no_navigation():
    assert navigation_actions(lm.sequences([["Home", "Menu"]])) == ()
