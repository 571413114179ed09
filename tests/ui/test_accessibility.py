import pytest
from playwright.sync_api import expect

from tests.support.app import ROOT
from tests.support.browser import Booth
from tests.support.texts import story

pytestmark = pytest.mark.browsers

FAULTS = """async () => (await axe.run()).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 160)}`))"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_on_any_tab(browser, app, scheme):
    with Booth(browser, app.url, color_scheme=scheme) as booth:
        booth.page.add_script_tag(path=ROOT / "node_modules/axe-core/axe.min.js")
        booth.tab("IndexTTS").button("sad").click()
        booth.speak(story(300))
        booth.wait_until_made()
        faults = {}
        for name in booth.page.get_by_role("tab").all_inner_texts():
            expect(
                booth.tab(name).panel.locator(":is(h2, legend, strong):visible").first
            ).to_be_visible()
            faults[name] = booth.page.evaluate(FAULTS)
        assert len(faults) >= 10
        assert not any(faults.values()), faults
