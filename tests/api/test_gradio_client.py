from pathlib import Path

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from tests.api.asking import VOICE_FILE, decoded, refusal
from tests.support.app import events_of
from tests.support.served_models import TAB_OF
from tests.support.waiting import wait_until

TABS = {model: f"/{tab.lower()}" for model, tab in TAB_OF.items()}


@pytest.fixture(scope="module")
def _client(_public, tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    return Client(_public.url, verbose=False, download_files=folder)


@pytest.fixture
def client(_client, engines):
    return _client


@pytest.mark.parametrize("model", TABS)
def test_it_speaks_on_every_model(client, engines, model):
    path = Path(client.predict("Good morning to you.", model=model, api_name=TABS[model]))
    duration_s, peak = decoded(path.read_bytes())
    assert duration_s > 0.5
    assert peak > 0.05
    assert path.suffix == ".wav"
    assert [name for name, engine in engines.items() if engine.requests] in ([model], [])
    assert model == "piper" or engines[model].requests


def test_only_the_model_tabs_have_endpoints(client):
    listed = client.view_api(print_info=False, return_format="dict")
    assert listed["named_endpoints"].keys() == set(TABS.values())
    assert not listed["unnamed_endpoints"]


def test_an_uploaded_voice_needs_consent_and_then_arrives_with_its_settings(client, engines):
    given = {"ref_audio": handle_file(VOICE_FILE), "ref_text": "Words.", "seed": 3, "top_k": 9}
    with pytest.raises(AppError, match="consent"):
        client.predict("Hello.", **given, api_name="/breeze")
    client.predict("Hello.", **given, consent=True, api_name="/breeze")
    (request,) = engines["breeze-tts-2"].requests
    assert (request.body["ref_text"], request.body["seed"]) == ("Words.", 3)
    assert request.body["extra_params"]["top_k"] == 9
    assert request.body["ref_audio"].startswith("data:audio/wav")


def test_errors_are_told_in_words(client):
    with pytest.raises(AppError, match="does not use `speed`"):
        client.predict("Hello.", speed=1.5, model="indextts-2", api_name="/indextts")
    with pytest.raises(AppError, match="Gepard"):
        client.predict("FAILMID is where this sentence breaks off.", api_name="/gepard")


def test_calls_run_side_by_side_and_one_can_be_cancelled(client, engines):
    stuck = client.submit("STALLNOW", api_name="/voxtral")
    wait_until(lambda: engines["voxtral-tts"].requests)
    assert Path(client.predict("Meanwhile.", api_name="/gepard")).exists()
    stuck.cancel()
    wait_until(lambda: engines["voxtral-tts"].requests[0].aborted)


def test_a_file_given_as_a_path_or_url_is_not_opened(client, engines, bait):
    for place in (handle_file(bait.url), {"path": str(VOICE_FILE)}, str(VOICE_FILE), bait.url):
        with pytest.raises(AppError, match="opens no path or URL"):
            client.predict("Hello.", ref_audio=place, consent=True, api_name="/indextts")
    with pytest.raises(AppError, match="`input`"):
        client.predict(handle_file(bait.url), api_name="/gepard")
    assert not bait.was_called()


def test_the_two_step_calls_for_curl_work(public):
    for route, body in (("call", {"data": ["Hello."]}), ("call/v2", {"text": "Hello."})):
        event = public.http.post(f"/gradio_api/{route}/gepard", json=body).json()["event_id"]
        *_, (file,) = events_of(public.http.get(f"/gradio_api/{route}/gepard/{event}"))
        assert decoded(public.http.get(file["url"]).content)[0] > 0.2
    unknown = public.http.post("/gradio_api/call/v2/gepard", json={"text": "a", "colour": "red"})
    assert "colour" in refusal(unknown, 400)["message"]
