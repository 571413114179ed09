"""The page through a real nginx, under a prefix, inside another site's frame."""

import json
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from gradio_client import Client
from playwright.sync_api import expect, sync_playwright

from tests.api.asking import SPEECH, decoded
from tests.support.app import ROOT
from tests.support.browser import FLAGS, PATIENCE_MS
from tests.support.waiting import free_port, wait_until

STALLED = "STALLMID is where this one stops for good, long before its end."
CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    gzip on; gzip_types *; gzip_proxied any;
    server {
        listen 127.0.0.1:PORT;
        DOCUMENTED
        location /kept { proxy_pass UPSTREAM; proxy_http_version 1.1; }
        location = /outer {
            default_type text/html;
            return 200 '<iframe src="http://127.0.0.1:PORT$arg_at" width=1200 height=850></iframe>';
        }
    }
}
"""


@pytest.fixture(scope="module")
def proxy(_public, tmp_path_factory):
    """nginx's port. /booth/ is set up as the docs say; /kept is passed on with its prefix."""
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("nginx is not installed.")
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    docs = (ROOT / "docs" / "guides" / "public.md").read_text(encoding="utf-8")
    location = docs.partition("```nginx")[2].partition("```")[0]
    config = CONFIG.replace("DOCUMENTED", location.replace("http://127.0.0.1:7860", "UPSTREAM"))
    config = config.replace("PORT", str(port)).replace("UPSTREAM", _public.url)
    (folder / "nginx.conf").write_text(config)

    def answers():
        assert process.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/booth/health", trust_env=False).is_success

    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until(answers)
            yield port
        finally:
            process.terminate()


@pytest.fixture
def page(request, tmp_path):
    """A Chromium that is set to block third-party cookies, as a person would set it."""
    if not (whole := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed, and its headless shell has no such setting.")
    preferences = tmp_path / "Default" / "Preferences"
    preferences.parent.mkdir()
    preferences.write_text(json.dumps({"profile": {"cookie_controls_mode": 1}}))
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path,
            executable_path=whole,
            # The last of these flags wins, and Playwright's own turns partitioned storage off.
            args=[
                *FLAGS,
                "--test-third-party-cookie-phaseout",
                f"--disable-features={request.param}",
            ],
        )
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(path=ROOT / "tests" / "support" / "audio_tap.js")
        yield context.pages[0]
        context.close()


@pytest.mark.parametrize(
    ("page", "prefix"),
    [("", "/booth"), ("ThirdPartyStoragePartitioning", "/kept")],
    ids=["with storage", "without storage"],
    indirect=["page"],
)
def test_the_page_streams_in_a_frame_and_finds_its_takes_after_a_reload(
    page, prefix, proxy, engines
):
    problems = []
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("response", lambda got: got.status >= 400 and problems.append(got.url))
    page.goto(f"http://localhost:{proxy}/outer?at={prefix}")
    inside = page.frame_locator("iframe")
    panel = inside.locator("#vb-tabs > [role=tabpanel]:visible")
    expect(panel.locator(".vb-state[data-state]")).to_be_visible()
    frame = page.frames[1]
    assert "a=b" not in frame.evaluate("document.cookie='a=b;SameSite=None;Secure',document.cookie")
    has_storage = frame.evaluate("() => { try { return !!localStorage } catch { return false } }")
    assert has_storage == (prefix == "/booth")

    inside.get_by_role("tab", name="Voxtral", exact=True).click()
    engines["voxtral-tts"].real_time_factor = 0.1
    panel.get_by_role("textbox", name="Text").first.fill(STALLED)
    panel.get_by_role("button", name="Speak", exact=True).click()
    frame.wait_for_function("tapped.length > 0")
    assert engines["voxtral-tts"].in_flight == 1
    panel.get_by_role("button", name="Stop", exact=True).click()
    wait_until(lambda: engines["voxtral-tts"].requests[0].aborted)

    page.reload()
    expect(panel.locator(".vb-state[data-state]")).to_be_visible()
    inside.get_by_role("tab", name="Library", exact=True).click()
    expect(panel.get_by_text(STALLED).first).to_be_visible()
    assert not [problem for problem in problems if not problem.endswith("/favicon.ico")]


@pytest.mark.parametrize("prefix", ["/booth", "/kept"])
def test_the_api_streams_and_gradio_client_speaks_under_a_prefix(proxy, engines, prefix, tmp_path):
    root = f"http://127.0.0.1:{proxy}{prefix}"
    body = {"model": "gepard", "input": STALLED, "response_format": "pcm"}
    with httpx.stream("POST", root + SPEECH, json=body, trust_env=False, timeout=60) as response:
        chunks = response.iter_bytes()
        assert next(chunks)
        assert engines["gepard"].in_flight == 1
    wait_until(lambda: engines["gepard"].requests[0].aborted)
    failing = body | {"input": STALLED.replace("STALLMID", "FAILMID")}
    with pytest.raises(httpx.RemoteProtocolError):
        httpx.post(root + SPEECH, json=failing, trust_env=False, timeout=60)
    client = Client(root, verbose=False, download_files=tmp_path)
    assert decoded(Path(client.predict("Hello there.", api_name="/gepard")).read_bytes())[0] > 0.2
