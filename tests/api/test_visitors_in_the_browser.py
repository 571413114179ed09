import importlib
import json
import os
import pkgutil
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.api.asking import VOICE_FILE, decoded, save_voice, speak
from tests.support.browser import Booth
from voicebooth import api
from voicebooth.page.client_api import routes as client_routes

CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}
AWKWARD = 'It\'s "$HOME" `id` \\n, Zoë said 🙂.\nJSON\n$(exit 1) %s {x}'
# A request with the page's identity. Not by `fetch`, which answers two of Gradio's routes itself.
_FROM_THE_PAGE = """async ([method, path, json]) => {
    const { currentKey } = await import(new URL("assets-vb/identity.js", location));
    const request = new XMLHttpRequest();
    request.open(method, path);
    request.setRequestHeader("X-Voicebooth-Key", currentKey());
    if (json) request.setRequestHeader("Content-Type", "application/json");
    request.send(json && JSON.stringify(json));
    await new Promise((resolve) => (request.onloadend = resolve));
    return [request.status, request.responseText];
}"""


def asker(booth):
    return lambda *request: booth.page.evaluate(_FROM_THE_PAGE, list(request))


def key_of(booth):
    return json.loads(booth.page.evaluate("localStorage['voicebooth:visitor-key']"))


def clone_an_upload(booth):
    booth.tab("IndexTTS")
    booth.panel.get_by_label("Upload: Voice to clone").set_input_files(VOICE_FILE)
    with booth.page.expect_response("**/api/clips?*"):
        booth.button("Yes, I may use it").click()
    expect(booth.button("Save as a voice")).to_be_visible()


def belongings(client, word):
    """Make one of everything, and give the names by which it could be asked for."""
    take = speak(client, f"{word} is private.").headers["x-voicebooth-take"]
    voice = save_voice(client, word, f"{word} again.").json()["id"]
    upload = client.post("/gradio_api/upload", files={"files": VOICE_FILE.read_bytes()}).json()[0]
    call = {"data": [word]}
    done = client.post("/gradio_api/call/gepard", json=call).json()["event_id"]
    result = re.search(r'"path": "(.+?)"', client.get(f"/gradio_api/call/gepard/{done}").text)[1]
    event = client.post("/gradio_api/call/gepard", json=call).json()["event_id"]
    names = {"take_id": take, "clip_id": voice, "word": word}
    return names | {"upload": upload, "path": result, "event_id": event}


def every_route():
    names = [module.name for module in pkgutil.walk_packages(api.__path__, "voicebooth.api.")]
    modules = [*map(importlib.import_module, names), client_routes]
    routes = [
        route for module in modules if hasattr(module, "router") for route in module.router.routes
    ]
    return [(method, route.path_format) for route in routes for method in route.methods]


def try_every_route(ask, theirs):
    """A route that names one of their things, or is the owner's, must refuse. None may tell."""
    body = {"starred": {"starred": True}, "export": {"format": "wav"}, "chosen": {"version": 0}}
    body |= {"stretch": {"start_s": 0}, "{name}": {"action": "unload"}}
    body |= {"name": {"name": "Mine"}, "preview": {"text": "Mine."}, "update": {"text": "Mine."}}
    blanks = {"position": 0, "name": "gepard", "model": "gepard", "test_id": "x", "number": 0}
    blanks |= {"token": "x", "link": "x", "clip": 0, "evaluation_id": "x"}
    for method, route in every_route():
        if (method, route) == ("DELETE", "/api/me"):
            continue
        path = route.format(**blanks, **theirs)
        path += f"?start=0&count=9&session_hash={theirs['event_id']}"
        status, text = ask(
            method, path, None if method == "GET" else body.get(route.split("/")[-1], {})
        )
        if route.startswith(("/api/listening", "/api/engines/", "/metrics")):
            assert status == 403, route
        elif re.search(r"\{(take_id|clip_id|path|event_id)\}|queue/data", route):
            assert status == 404, route
        assert status < 500, route
        assert not re.search(
            "|".join([theirs["word"], theirs["take_id"], theirs["clip_id"]]), text
        ), route


def try_their_things_in_requests(ask, theirs):
    for voice in (theirs["clip_id"], theirs["word"]):
        for settings in (
            {"voice": voice},
            {"ref_audio": voice},
            {"voice": "piper-lj", "emo_audio": voice},
        ):
            order = {"model": "indextts-2", "text": "Hello.", "settings": settings}
            assert ask("POST", "/api/takes", order)[0] == 400
        for fields in ({"input": "Hello.", "voice": voice}, {"input": f"[voice {voice}] Hello."}):
            assert ask("POST", "/v1/audio/speech", {"model": "indextts-2", **fields})[0] == 400
        assert ask("POST", "/api/voices", {"clip": voice, "name": "Taken"})[0] == 404
    assert "no such take" in ask("POST", "/api/compare/clips", {"takes": [theirs["take_id"]]})[1]
    event = {"session_hash": theirs["event_id"], "event_id": theirs["event_id"]}
    assert ask("POST", "/gradio_api/cancel", event)[0] == 404
    calls = [(tab, {"voice": theirs["clip_id"]}) for tab in ("voxtral", "gepard", "piper")]
    for given in ({"voice": theirs["clip_id"]}, {"ref_audio": {"path": theirs["upload"]}}):
        calls += [("indextts", given | {"consent": True}), ("breeze", given | {"consent": True})]
    for tab, given in calls:
        begun = json.loads(ask("POST", f"/gradio_api/call/v2/{tab}", {"text": "Hi.", **given})[1])
        outcome = ask("GET", f"/gradio_api/call/{tab}/{begun['event_id']}", None)[1]
        assert re.search(r"event: error\n.*(has no `voice`|opens no path)", outcome)


def test_two_browsers_and_a_keyless_client_get_nothing_of_each_others_or_the_owners(
    browser, public
):
    def keyless(method, path, body):
        response = public.http.request(method, path, json=body)
        return response.status_code, response.text

    with (
        Booth(browser, public.url) as ada,
        Booth(browser, public.url) as bo,
        public.client(key_of(ada)) as adas_script,
        public.client(key_of(bo)) as bos_script,
    ):
        clients = {"ada": adas_script, "bo": bos_script, "owner": public.owner}
        things = {name: belongings(client, f"Xyzzy{name}") for name, client in clients.items()}
        for me, ask in (("ada", asker(ada)), ("bo", asker(bo)), ("keyless", keyless)):
            for name in things.keys() - {me}:
                try_every_route(ask, things[name])
                try_their_things_in_requests(ask, things[name])
        for name, client in clients.items():
            assert client.get("/api/takes/{take_id}".format(**things[name])).json()["text"]
            assert client.get("/gradio_api/file={path}".format(**things[name])).is_success
            assert (
                "complete"
                in client.get("/gradio_api/call/a/{event_id}".format(**things[name])).text
            )
            assert client.delete("/api/voices/{clip_id}".format(**things[name])).is_success


def test_keyless_gradio_clients_are_told_apart(public):
    with public.client() as one, public.client() as other:
        for client in (one, other):
            client.get("/config")
        event = one.post("/gradio_api/call/gepard", json={"data": ["Hello."]}).json()["event_id"]
        assert other.get(f"/gradio_api/call/gepard/{event}").status_code == 404
        path = re.search(r'"path": "(.+?)"', one.get(f"/gradio_api/call/gepard/{event}").text)[1]
        assert other.get(f"/gradio_api/file={path}").status_code == 404
        assert one.get(f"/gradio_api/file={path}").is_success


def test_gradios_own_routes_are_closed(public, bait):
    places = [bait.url, public.data_dir / "api-key", public.log_path, "serve.log"]
    paths = [
        f"/gradio_api/{way}{place}" for way in ("file=", "file/", "proxy=") for place in places
    ]
    paths += [f"/{folder}/%2e%2e/%2e%2e/__init__.py" for folder in ("assets", "static", "svelte")]
    paths += ["/monitoring", "/login", "/gradio_api/deep_link?session_hash=a"]
    own = ["heartbeat/a", "stream/a", "run/gepard", "api/gepard", "component_server", "reset"]
    own += ["process_recording", "vibe-code", "upload_progress", "queue/status", "startup-events"]
    for path in paths + [f"/gradio_api/{route}" for route in own]:
        for method in ("GET", "POST"):
            assert public.owner.request(method, path).status_code in (403, 404), path
    assert not bait.was_called()


def test_a_visitor_is_told_asked_and_can_delete_everything(browser, public):
    with Booth(browser, public.url) as booth, public.client(key_of(booth)) as script:
        expect(booth.page.get_by_text("deleted after 24 hours")).to_be_visible()
        uploads = []
        booth.page.on("request", lambda sent: "api/clips?" in sent.url and uploads.append(sent))
        booth.tab("IndexTTS").panel.get_by_label("Upload: Voice to clone").set_input_files(
            VOICE_FILE
        )
        booth.button("Cancel").click()
        clone_an_upload(booth)
        assert len(uploads) == 1
        clip = booth.speak("Hello there.")["settings"]["ref_audio"]
        booth.wait_until_made()
        assert len(script.get("/api/takes").json()) == 1
        booth.page.get_by_role("button", name="Delete my data now").click()
        with booth.page.expect_event("load"):
            booth.agree_to_delete()
        expect(booth.box("Text")).not_to_have_value("Hello there.")
        assert script.get("/api/takes").json() == []
        assert script.get(f"/api/clips/{clip}").status_code == 404


def test_signing_in_and_out_holds_in_every_window_and_a_wrong_key_says_so(browser, public):
    def header(page):
        return expect(page.locator("vb-header"))

    def footer(page):
        return expect(page.locator("vb-footer"))

    def owners_tab(page):
        return expect(page.get_by_role("tab", name="Listening tests"))

    with Booth(browser, f"{public.url}/#key={public.key}") as booth:
        page, other = booth.page, booth.context.new_page()
        footer(page).to_contain_text("Signed in as the owner")
        footer(page).not_to_contain_text("deleted after")
        owners_tab(page).to_be_visible()
        assert public.key not in page.url
        booth.box("Text").fill("The owner's secret.")
        other.goto(f"{public.url}/#key=wrong")
        header(other).to_contain_text("sign-in link is not the owner's")
        footer(other).to_contain_text("Signed in as the owner")

        page.get_by_role("button", name="Sign out").click()
        for each in (page, other):
            footer(each).to_contain_text("deleted after")
            expect(each.get_by_role("tab", name="Library")).to_be_visible()
            owners_tab(each).to_have_count(0)
            assert "secret" not in each.evaluate("JSON.stringify([localStorage, sessionStorage])")
        other.close()
        page.get_by_role("button", name="Owner sign-in").click()
        page.get_by_label("Owner's key").fill("wrong")
        page.get_by_label("Owner's key").press("Enter")
        footer(page).to_contain_text("That is not the owner's key.")
        page.evaluate("(key) => (location.hash = `key=${key}`)", public.key)
        footer(page).to_contain_text("Signed in as the owner")


def test_a_visitor_starts_on_a_shared_voice_and_keeps_a_recording_that_was_refused(browser, public):
    voice = save_voice(public.owner, "Real speaker").json()["id"]
    public.owner.patch(f"/api/voices/{voice}", json={"shared": True})
    with Booth(browser, f"{public.url}/#tab=indextts") as booth:
        chosen = booth.panel.locator("vb-clip option:checked").first
        expect(chosen).to_have_text("Real speaker (shared)")
        booth.upload(VOICE_FILE)
        booth.button("Speak").click()
        expect(booth.player).to_contain_text("Answer the question under “Voice to clone” first.")
        busy = {"error": {"message": "Try again in 9 s."}}
        booth.page.route(
            "**/api/clips?*", lambda call: call.fulfill(status=429, json=busy), times=1
        )
        booth.button("Yes, I may use it").click()
        expect(booth.panel).to_contain_text("Try again in 9 s.")
        booth.button("Send it again").click()
        booth.button("Yes, I may use it").click()
        expect(chosen).to_have_text(VOICE_FILE.name)
    public.owner.delete(f"/api/voices/{voice}")


def test_the_reference_plays_the_speech_that_it_makes(browser, public):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{public.url}/docs")
        page.locator(".opblock-summary", has_text="/v1/audio/speech").click()
        page.locator("textarea").fill('{"model": "gepard", "input": "Hello there."}')
        page.get_by_role("button", name="Execute").click()
        page.wait_for_function("document.querySelector('audio')?.duration > 0.3")


def copied(booth, language):
    booth.page.evaluate("navigator.clipboard.writeText('')")
    booth.button(f"Copy as {language}").click()
    booth.page.wait_for_function("navigator.clipboard.readText()")
    expect(booth.panel.locator("vb-copy").get_by_text("Copied.")).to_be_visible()
    return booth.page.evaluate("navigator.clipboard.readText()")


def run_snippet(snippet, language, folder):
    if not shutil.which("curl"):
        pytest.skip("curl is not installed.")
    program = ["sh", "-c"] if language == "curl" else [sys.executable, "-c"]
    direct = os.environ | {"no_proxy": "127.0.0.1"}
    subprocess.run([*program, snippet], cwd=folder, env=direct, check=True, capture_output=True)
    assert decoded((folder / "speech.wav").read_bytes())[0] > 0.5
    (folder / "speech.wav").unlink()


def test_copied_snippets_ask_for_just_what_speak_does(browser, public, engines, tmp_path):
    def asked():
        bodies = [request.body for engine in engines.values() for request in engine.requests]
        for engine in engines.values():
            engine.requests.clear()
        return sorted(json.dumps(body | {"seed": None}) for body in bodies)

    with Booth(browser, public.url, **CLIPBOARD) as booth:
        for tab in ("Breeze", "Voxtral", "Gepard", "Piper"):
            booth.tab(tab).speak(AWKWARD)
            booth.wait_until_made()
            by_the_page, snippet = asked(), copied(booth, "curl")
            assert key_of(booth) in snippet
            run_snippet(snippet, "curl", tmp_path)
            assert asked() == by_the_page

        clone_an_upload(booth)
        booth.choose("Sliders")
        booth.speak(AWKWARD)
        booth.wait_until_made()
        by_the_page = asked()
        assert "emo_vector" in by_the_page[0]
        for language in ("curl", "Python"):
            run_snippet(copied(booth, language), language, tmp_path)
            assert asked() == by_the_page
        expect(booth.panel.get_by_text("It holds your key")).to_be_visible()

        booth.box("Text").fill("[pause never] Refused.")
        with pytest.raises(subprocess.CalledProcessError) as refused:
            run_snippet(copied(booth, "curl"), "curl", tmp_path)
        assert b"gives no length" in refused.value.stderr
        assert not (tmp_path / "speech.wav").exists()
