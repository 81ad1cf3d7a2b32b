from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from tests.browser.user import User
from tests.dashboard.classroom import LOG, PRIVATE

POSITIONS = "return learnmap.mapView(document.querySelector('.lm-map').dataset.key).positions"


def test_two_browsers_on_one_host(app, restart, dash_duo, chromium, tmp_path):
    restart(hosted=True, read_seconds=120)
    dash_duo.start_server(app)
    owner = User(dash_duo.driver, dash_duo.server_url, tmp_path / "owner")
    other = User(chromium, dash_duo.server_url, tmp_path / "other")
    (tmp_path / "classzqxj.csv").write_bytes(LOG)
    owner.visit("/projects")
    owner.drop(tmp_path / "classzqxj.csv")
    owner.sees("Kept until", "#project-name")
    owner.click("Map", "#menu a")
    address = owner.driver.current_url.removeprefix(owner.url)

    before = owner.until(lambda: owner.all(".lm-live") and owner.run(POSITIONS))
    node = owner.find(".lm-canvas text", "Quiz")
    ActionChains(owner.driver).click_and_hold(node).move_by_offset(40, 25).release().perform()
    dragged = owner.run(POSITIONS)
    assert dragged != before
    owner.until(lambda: owner.run("return !window.store.getState().isLoading"))
    owner.click(selector="#project-menu")
    owner.click("Manage projects")
    owner.type(".project-name input", "Artzqxj" + Keys.ENTER)
    owner.sees("Artzqxj", "#project-menu")
    owner.click("Export", ".project-row a")
    assert owner.downloaded("Artzqxj.learnmap").startswith(b"PK")
    owner.click("Make a read-only link")
    owner.sees("Others will see")
    owner.click("Make the link")
    link = owner.find(".project-link a").text.removeprefix(owner.url)

    other.visit(address)
    other.sees("belongs to another browser")
    other.visit(link.replace("/?", "/map?"))
    other.sees("Read-only")
    assert other.until(lambda: other.all(".lm-live") and other.run(POSITIONS)) == dragged
    other.click("Learners", "#menu a")
    other.sees("Learner P01")
    assert not PRIVATE.search(other.driver.page_source)

    owner.click("Delete everything now")
    owner.click("Yes, delete everything now")
    owner.sees("No projects yet")
    other.click("Map", "#menu a")
    other.sees("revoked")

    owner.drop(tmp_path / "owner/Artzqxj.learnmap")
    owner.click("Map", "#menu a")
    assert owner.until(lambda: owner.all(".lm-live") and owner.run(POSITIONS)) == dragged
    assert not dash_duo.get_logs()
