"""Speaking, seeking and rating in Firefox and WebKit, on a screen and speakers of our own."""

import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.listening import rig
from tests.support.texts import story
from tests.support.waiting import wait_until

pytestmark = pytest.mark.browsers

PROGRAMS = {"firefox": ("firefox-esr", "geckodriver"), "webkit": ("WebKitWebDriver",)}


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"{', '.join(missing)} is not installed.")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The variables that lead a browser to them. Web Audio does not run without speakers."""
    require("Xvfb", "pulseaudio")
    socket = tmp_path_factory.mktemp("sound") / "socket"
    modules = ["module-null-sink", f"module-native-protocol-unix auth-anonymous=1 socket={socket}"]
    sound = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={each}" for each in modules)]
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1200x24"]
    with ExitStack() as stack:
        for command in (sound, screen):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(process.terminate)
        wait_until(socket.exists)
        yield {"DISPLAY": f":{int(process.stdout.readline())}", "PULSE_SERVER": f"unix:{socket}"}


@pytest.fixture(params=PROGRAMS)
def driver(request, desk):
    from selenium import webdriver

    require(*PROGRAMS[request.param])
    *browser, program = map(shutil.which, PROGRAMS[request.param])
    if request.param == "firefox":
        options, kind = webdriver.FirefoxOptions(), webdriver.Firefox
        service = webdriver.FirefoxService(program, env=os.environ | desk)
    else:
        browser = Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")
        options, kind = webdriver.WebKitGTKOptions(), webdriver.WebKitGTK
        options.add_argument("--automation")
        service = webdriver.WebKitGTKService(program, env=os.environ | desk)
    options.binary_location = str(next(iter(browser)))
    with kind(options=options, service=service) as driver:
        driver.set_window_size(1300, 1100)
        yield driver


def shown(driver, path):
    def find():
        found = driver.find_elements("xpath", path)
        return next((each for each in found if each.is_displayed() and each.is_enabled()), None)

    return wait_until(find, timeout_s=90)


def press(driver, words):
    shown(driver, f"//button[contains(normalize-space(), '{words}')]").click()


def test_a_take_is_spoken_and_sought_and_a_trial_is_rated(driver, app):
    from selenium.webdriver import ActionChains

    driver.get(f"{app.url}/#tab=gepard")
    shown(driver, "//*[@data-state='ready']")
    shown(driver, "//textarea").send_keys(story(300))
    press(driver, "Speak")
    shown(driver, "//button[.='Another take']")
    waveform = shown(driver, "//canvas[@role='slider']")

    def position_s():
        return int(waveform.get_attribute("aria-valuenow"))

    wait_until(lambda: position_s() >= 2)
    length_s = int(waveform.get_attribute("aria-valuemax"))
    pointer = ActionChains(driver).move_to_element_with_offset(waveform, 60, 0)
    pointer.click().perform()
    wait_until(lambda: position_s() > length_s / 2, timeout_s=5)
    sought_s = position_s()
    wait_until(lambda: position_s() > sought_s)

    test = rig.open_test(app.http, "cmos")
    driver.get(f"{app.url}/{test['link']}")
    shown(driver, "//input").send_keys("Simulated")
    for words in ("Start", "Play the sample", "The volume is right"):
        press(driver, words)
    for count in ("Practice", "1 of"):
        shown(driver, f"//*[@id='count'][contains(., '{count}')]")
        for place in (1, 2):
            player = (
                f"(//*[@id='trial']//*[contains(@class, 'player ') or @class='player'])[{place}]"
            )
            shown(driver, player).click()
            shown(driver, f"{player}[contains(., 'heard')]")
        shown(driver, "(//*[@id='rating']//label)[5]").click()
        press(driver, "Next")
    review = f"api/listening/tests/{test['id']}"
    wait_until(lambda: [one["done"] for one in app.http.get(review).json()["listeners"]] == [1])
