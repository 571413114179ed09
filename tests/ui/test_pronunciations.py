import re

from playwright.sync_api import expect

from tests.support.app import App, attached
from tests.support.browser import Booth
from ui.tabs.pronunciations import MOST_SHOWN

LIST = "/v1/audio/pronunciations"
KEY = "the-owners-key"
MARKUP = "<img src=x onerror=x()> **b** ${y} `{{z}}`"


def add(booth, word, say):
    booth.box("Word").fill(word)
    booth.box("Say it as").fill(say)
    booth.box("Say it as").press("Enter")


def entry(booth, word):
    return booth.panel.get_by_role("radio", name=word)


def shows(booth, *entries):
    titles = [re.compile(rf"^\W*{re.escape(word)}\W* → \W*{say}\W*$") for word, say in entries]
    expect(booth.panel.locator("label:has([type=radio])")).to_have_text(titles)


def test_a_list_is_edited_on_the_page_and_is_private(browser, engines, tmp_path):
    with (
        App(tmp_path, "--public", *attached(engines), api_key=KEY) as app,
        app.client(KEY) as script,
        Booth(browser, f"{app.url}/#key={KEY}") as owner,
        Booth(browser, app.url) as guest,
    ):
        assert "/api/handlers" not in app.log
        expect(owner.tab("Pronunciations").panel).to_contain_text("Your list is empty.")
        add(owner, "Siobhan", "Shivawn")
        expect(owner.box("Word")).to_be_empty()
        expect(owner.box("Word")).to_be_focused()
        add(owner, "Niamh", "Nee")
        entry(owner, "Niamh").click()
        expect(owner.box("Say it as")).to_have_value("Nee")
        owner.box("Say it as").fill("Neev")
        owner.button("Save").dblclick()
        shows(owner, ("Niamh", "Neev"), ("Siobhan", "Shivawn"))

        entry(owner, "Niamh").click()
        owner.button("Remove").dblclick()
        shows(owner, ("Siobhan", "Shivawn"))
        expect(owner.button("Remove")).to_be_disabled()
        owner.button("Add").click()
        shows(owner, ("Niamh", "Neev"), ("Siobhan", "Shivawn"))
        expect(owner.page.get_by_test_id("toast-text")).to_have_count(0)

        with owner.page.expect_download() as exported:
            owner.button("Export").click()
        table = exported.value.path().read_bytes()

        expect(guest.tab("Pronunciations").panel).to_contain_text("Your list is empty.")
        for content, told in ((b"Niamh", "needs a header"), (table, "Added 2, replaced 0")):
            chosen = {"name": "words.csv", "mimeType": "text/csv", "buffer": content}
            guest.panel.locator("[type=file]").set_input_files(chosen)
            expect(guest.panel).to_contain_text(told)
        shows(guest, ("Niamh", "Neev"), ("Siobhan", "Shivawn"))
        for word in ("Niamh", "Siobhan"):
            entry(guest, word).click()
            guest.button("Remove").click()
            expect(entry(guest, word)).to_have_count(0)
        add(guest, MARKUP, "[[ open")
        expect(guest.page.get_by_test_id("toast-text")).to_contain_text("<word|PHONES>")
        add(guest, MARKUP, "safe")
        expect(guest.panel.get_by_role("status").first).to_contain_text(f"“{MARKUP}” is now")
        expect(entry(guest, MARKUP)).to_be_visible()
        expect(guest.panel.locator("img")).to_have_count(0)

        script.delete(LIST, params={"word": "Siobhan"})
        entry(owner, "Siobhan").click()
        expect(owner.panel).to_contain_text("That word is no longer in your list.")
        for number in range(MOST_SHOWN):
            script.post(LIST, json={"word": f"Anna {number}", "say": "Ah na"})
        expect(owner.tab("Library").tab("Pronunciations").panel).to_contain_text("201 entries.")
        expect(entry(owner, "Niamh")).to_have_count(0)
        owner.box("Find").fill("NIA")
        owner.box("Find").press("Enter")
        shows(owner, ("Niamh", "Neev"))
