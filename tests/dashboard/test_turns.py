import threading
from concurrent.futures import ThreadPoolExecutor

from werkzeug.exceptions import TooManyRequests

from benchmarks.visiting import until
from learnmap.dashboard.hosting.turns import COMPUTING_FOR_ONE_VISITOR, MOST_OF_ONE_VISITOR, Turns
from learnmap.dashboard.projects.cache import library
from learnmap.dashboard.scope import Scope


def test_a_visitor_who_keeps_reloading_leaves_turns_for_others():
    turns, computing, may_end = Turns(), [], threading.Event()

    def reload():
        with turns.of("impatient"):
            computing.append(True)
            may_end.wait(60)

    with ThreadPoolExecutor(MOST_OF_ONE_VISITOR + 1) as pool:
        requests = [pool.submit(reload) for _ in range(MOST_OF_ONE_VISITOR + 1)]
        refused = until(lambda: [one for one in requests if one.done()])
        until(lambda: len(computing) >= COMPUTING_FOR_ONE_VISITOR)
        with turns.of("another"):
            at_once = len(computing)
        may_end.set()
    assert [type(one.exception()) for one in refused] == [TooManyRequests]
    assert (at_once, len(computing)) == (COMPUTING_FOR_ONE_VISITOR, MOST_OF_ONE_VISITOR)
    reload()


def test_shedding_memory_keeps_only_the_sessions_that_were_used_last(restart):
    with restart().server.app_context():
        essay, camp = Scope("?project=essay").sessions, Scope("?project=camp").sessions
        while library().shed():
            pass
        assert Scope("?project=camp").sessions is camp
        assert Scope("?project=essay").sessions is not essay
