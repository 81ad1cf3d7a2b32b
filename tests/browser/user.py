"""What a person does at the dashboard. Every step waits for what it needs."""

from selenium.common.exceptions import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    StaleElementReferenceException,
)
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 60
NOT_YET = (StaleElementReferenceException, ElementClickInterceptedException, ElementNotInteractableException)
DROP = """
const [picker] = arguments, dataTransfer = new DataTransfer();
for (const file of picker.files) dataTransfer.items.add(file);
picker.remove();
const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
document.querySelector("h1").dispatchEvent(drop);
"""
CENTRE = """
arguments[0].scrollIntoView({ block: "center", behavior: "instant" });
const box = arguments[0].getBoundingClientRect();
return [box.x + box.width / 2, box.y + box.height / 2];
"""
SETTLED = """
return document.querySelector("#page > :not(.waiting)")
  && !document.querySelector("#page.working, #upload[open][data-state=working]")
  && !window.store.getState().isLoading;
"""


class User:
    def __init__(self, driver, url, downloads):
        self.driver, self.url, self.downloads = driver, url, downloads
        downloads.mkdir()
        driver.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(downloads)}
        )

    def until(self, condition, what=""):
        return WebDriverWait(self.driver, PATIENCE, 0.05, NOT_YET).until(lambda _: condition(), what)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def settle(self):
        self.until(lambda: self.run(SETTLED), "the page is still working")

    def visit(self, path):
        self.driver.get(self.url + path)
        self.settle()

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def some(self, selector):
        """All matches, visible or not, once there are any."""
        return self.until(lambda: self.all(selector), f"no {selector}")

    def find(self, selector, text=""):
        """The first visible match that holds the text."""

        def first():
            return next((one for one in self.all(selector) if one.is_displayed() and text in one.text), None)

        return self.until(first, f"no {selector} with {text!r}")

    def sees(self, text, where="body"):
        return self.find(where, text)

    def click(self, text="", selector="a, button, label, summary, [role=option]"):
        self.settle()
        self.until(lambda: self.find(selector, text).click() or True, f"cannot click {text or selector}")
        self.settle()

    def pointer_on(self, element):
        """Moves by coordinates, since the driver's own move scrolls an SVG shape to the window's edge."""
        actions = ActionChains(self.driver, duration=30)
        actions.w3c_actions.pointer_action.move_to_location(*self.run(CENTRE, element))
        return actions

    def open(self, page):
        """By the menu, where the models' pages are folded away."""
        self.settle()
        if not any(one.is_displayed() and one.text == page for one in self.all("#menu a")):
            self.click("For researchers", "#menu summary")
        self.click(page, "#menu a")

    def type(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, text)

    def choose(self, selector, option):
        """In a select, whose input `selector` finds."""
        self.click(selector=selector)
        self.click(option, "[role=option]")

    def drop(self, *paths):
        picker = self.run(
            "return document.body.appendChild(Object.assign(document.createElement('input'), arguments[0]))",
            {"type": "file", "multiple": True},
        )
        picker.send_keys("\n".join(map(str, paths)))
        self.run(DROP, picker)
        self.settle()

    def downloaded(self, name):
        path = self.downloads / name
        self.until(lambda: path.exists() and path.stat().st_size, f"{name} was not downloaded")
        return path.read_bytes()
