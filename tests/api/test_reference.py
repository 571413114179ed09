import json
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.api.asking import SPEECH
from tests.support.served_models import MODELS
from voicebooth.api.speech.body import SpeechBody
from voicebooth.models import request_type

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(0, 2) | st.floats() | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.just("id"), inner),
)


@pytest.mark.parametrize("examples", [5, pytest.param(50, marks=pytest.mark.sweep)])
def test_schemathesis_finds_no_server_error(public, tmp_path, examples):
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis as s; s()", "run"]
    command += [f"{public.url}/openapi.json", f"--url={public.url}", "--seed=1", "--no-color"]
    command += ["--checks=not_a_server_error", f"--max-examples={examples}"]
    command += [f"--header=Authorization: Bearer {public.key}"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)
    print(run.stdout)
    assert run.returncode == 0, run.stderr
    assert "Tested: 11" in run.stdout


@settings(max_examples=200)
@given(st.sampled_from(sorted(MODELS)), st.data())
def test_a_request_with_one_odd_setting_is_spoken_or_refused(public, model, data):
    """Most of schemathesis's requests name no model that exists, and get no further than that."""
    name = data.draw(st.sampled_from(sorted(request_type(model).model_fields.keys() - {"text"})))
    setting = {name: data.draw(VALUES)}
    body = {"model": model, "input": "Hi.", "voice": "alloy", "response_format": "pcm"}
    body |= setting if name in SpeechBody.model_fields else {"extra_params": setting}
    assert public.http.post(SPEECH, content=json.dumps(body)).status_code in (200, 400)


def test_the_description_covers_the_public_routes(public):
    spec = public.http.get("/openapi.json").json()
    assert spec["paths"].keys() == {
        "/health",
        "/metrics",
        "/v1/models",
        "/v1/models/{model}",
        "/v1/audio/voices",
        "/v1/audio/voices/{name}",
        "/v1/audio/speech",
        "/v1/audio/pronunciations",
    }
    body = spec["paths"]["/v1/audio/speech"]["post"]["requestBody"]
    assert "ref_audio" in body["content"]["application/json"]["schema"]["properties"]


def test_the_page_takes_everything_from_this_server(public):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', public.http.get("/docs").text)
    assert len(addresses) == 4
    for address in addresses:
        assert not re.match(r"/|\w+:", address)
        assert public.http.get(f"/{address}").is_success
