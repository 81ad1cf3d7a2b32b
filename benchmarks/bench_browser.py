"""Wall time as a user sees it, in headless Chromium on the same cores as the server.

    python -m benchmarks.bench_browser --logs 100000:30:short 1000000:200:short --every

Every page and tab is opened twice, after the models that it offers have been fitted. Activity and Patterns
are timed on the demos `camp` and `essay`, which suit them.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from selenium import webdriver

from tests.browser.conftest import DRIVER, pytest_setup_options
from tests.browser.user import User

BOOK = Path(os.environ.get("LEARNMAP_SHARED", "../shared")).resolve() / "data/book"
CLOCK = Path(__file__).with_name("browser_clock.js").read_text()
LOGS = (
    "course",
    "camp",
    "essay",
    "3000:5:short",
    "100000:30:short",
    "100000:200:short",
    "100000:30:long",
    "1000000:30:short",
    "5000000:30:short",
    "10000000:30:short",
)
DEMO_PAGES = {"camp": "/activity", "essay": "/patterns"}
FITTED = {"camp": ("/activity/hidden",), "essay": ("/patterns",)}
FILTERS = {"course": "&min.Final_grade=7", "camp": "", "essay": ""}
USUALLY_FITTED = ("/clusters", "/states/events")
LINKS = ("#menu a", ".tabs:not(.inner) a", ".tabs.inner a")
HEADS = ("Log", "To its map", "Fits", "Pages", "First visit", "Second", "Filter", "GB")
READING_SECONDS = 0.8  # a user's pause before the next click


@contextmanager
def dashboard(browser, folder, *arguments):
    """Yields a user at a new server, the seconds from its start to the first map, and its process."""
    command = [sys.executable, "-m", "learnmap", *arguments, "--no-browser"]
    started = time.perf_counter()
    with subprocess.Popen(
        command, env=os.environ | {"LEARNMAP_DATA": folder}, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            downloads = Path(tempfile.mkdtemp(dir=folder), "downloads")
            address = server.stdout.readline().split()[-1]
            user = User(browser, address.rpartition("token=")[0][:-1], downloads)
            browser.get(address)
            user.find(".lm-live")
            seconds = time.perf_counter() - started
            user.run(CLOCK)
            yield user, seconds, psutil.Process(server.pid)
        finally:
            browser.get("about:blank")
            server.terminate()


def timed(user, stopwatch, *arguments):
    result = user.run(f"return clock.{stopwatch}(...arguments)", *arguments)
    user.settle()
    time.sleep(READING_SECONDS if stopwatch == "open" else 0)
    return result


def tour(user, log, depth=0):
    """Yields each address with its seconds. A page's first tab is the page itself."""
    paths = user.run("return [...document.querySelectorAll(arguments[0])].map(a => a.pathname)", LINKS[depth])
    for place, path in enumerate(paths[::-1] if depth == 0 else paths):
        if depth == 0 and (path != DEMO_PAGES[log] if log in DEMO_PAGES else path in DEMO_PAGES.values()):
            continue
        if depth == 0 or place:
            yield path, timed(user, "open", LINKS[depth], path)
        if depth + 1 < len(LINKS):
            yield from tour(user, log, depth + 1)


def fit(user, path, limit):
    """The seconds from opening a page, and starting its search, to the result."""
    started = time.perf_counter()
    user.run("return clock.open(...arguments)", LINKS[0], path)
    user.run("document.querySelector(':is(.job[data-status=idle], .notice:not(.job)) button')?.click()")
    while user.all("#page .job:not([data-status=failed])") and time.perf_counter() - started < limit:
        time.sleep(0.05)
    seconds = f"over {limit}" if user.all("#page .job") else f"{time.perf_counter() - started:.1f}"
    # This cancels a search that is over, or shows states that add nothing, so that their tabs are timed too.
    user.run("document.querySelector('#page .notice button')?.click()")
    user.settle()
    return seconds


def peak_gigabytes(process):
    """As Linux records it."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e9


def files_of(log, folder):
    if log in DEMO_PAGES:
        return ()
    if log == "course":
        return BOOK / "Events.xlsx", "--learners", BOOK / "Results.xlsx"
    events, actions, shape = log.split(":")
    options = [f"--events={events}", f"--actions={actions}", f"--shape={shape}", "--seed=11"]
    command = [sys.executable, "-m", "benchmarks.simulated_log", folder, *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return Path(folder, "events.csv"), "--learners", Path(folder, "grades.csv")


def summary(visits):
    path, slowest = max(visits.items(), key=lambda visit: visit[1])
    late = sum(seconds > 0.3 for seconds in visits.values()), sum(seconds > 1 for seconds in visits.values())
    return f"{statistics.median(visits.values()):.2f}; {slowest:.2f} ({path}); {late[0]}; {late[1]}"


def time_log(browser, log, given):
    with tempfile.TemporaryDirectory() as folder:
        with dashboard(browser, folder, *files_of(log, folder)) as (user, to_map, server):
            if log in DEMO_PAGES:
                user.run("dash_clientside.set_props('address', { search: arguments[0] })", f"?project={log}")
                user.find(f"#menu a[href$={log}]")
            fits = [fit(user, path, given.fit_seconds) for path in FITTED.get(log, USUALLY_FITTED)]
            first, second = dict(tour(user, log)), dict(tour(user, log))
            timed(user, "open", LINKS[0], "/map")
            filtered = timed(user, "filter", "&from=2000-01-01" + FILTERS.get(log, "&min.grade=65"))
            memory = peak_gigabytes(server), max(map(peak_gigabytes, server.children()))
        cells = [log, f"{to_map:.1f}", ", ".join(fits), len(first), summary(first), summary(second)]
    print("", *cells, f"{filtered:.2f}", "{:.1f}, {:.1f}".format(*memory), "", sep=" | ", flush=True)
    for path in first if given.every else ():
        print(f"{path:28}{first[path]:6.2f}{second.get(path, 0):6.2f}")


def time_start(browser):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "learnmap", "--help"], capture_output=True, check=True)
    print(f"`learnmap --help`: {time.perf_counter() - started:.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        starts = []
        for _ in range(4):
            with dashboard(browser, folder) as (user, seconds, _):
                starts.append(f"{seconds:.2f}")
                user.sees("Sessions are of")
        print(f"Start to the demo's map: {starts[0]} s on the first run, then {', '.join(starts[1:])}")
        with dashboard(browser, folder) as (user, _, _):
            time.sleep(5)
            started = time.perf_counter()
            user.drop(BOOK / "Events.xlsx")
            user.find(".lm-live .lm-node", "Group_work")
            print(f"From dropping `Events.xlsx` to its map: {time.perf_counter() - started:.2f} s")


def time_frames(browser):
    with (
        tempfile.TemporaryDirectory() as folder,
        dashboard(browser, folder, *files_of("100000:30:short", folder)) as (user, _, _),
    ):
        user.until(lambda: user.all(".finding") and not user.all(".job"))
        timed(user, "open", LINKS[0], "/map")
        rates = {name: timed(user, "slide", name) for name in ("actions", "hide_below")}
        card = user.find(".lm-node .lm-card")
        webdriver.ActionChains(browser).click_and_hold(card).perform()
        box = user.run("return arguments[0].getBoundingClientRect()", card)
        rates["dragging"] = timed(user, "drag", box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        webdriver.ActionChains(browser).release().perform()
        user.click("Replay")
        user.find(".replay-dots")
        rates["replay"] = timed(user, "watch")
        print(
            "Frames a second at 30 actions:", ", ".join(f"{name} {rate:.0f}" for name, rate in rates.items())
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--parts", nargs="+", default=["start", "frames", "pages"])
    parser.add_argument("--logs", nargs="+", default=LOGS, help="course, camp, essay or EVENTS:ACTIONS:SHAPE")
    parser.add_argument("--every", action="store_true", help="Also print each page's seconds.")
    parser.add_argument("--fit-seconds", type=int, default=60, help="After these, a fit is cancelled.")
    given = parser.parse_args()
    with webdriver.Chrome(pytest_setup_options(), webdriver.ChromeService(DRIVER)) as browser:
        browser.set_script_timeout(100)
        if "start" in given.parts:
            time_start(browser)
        if "frames" in given.parts:
            time_frames(browser)
        if "pages" in given.parts:
            print("\nA visit is: median; slowest; pages over 0.3 s; pages over 1 s. GB: server, worker.\n")
            print("", *HEADS, "", sep=" | ")
            print("|---" * len(HEADS) + "|")
            for log in given.logs:
                time_log(browser, log, given)


if __name__ == "__main__":
    main()
