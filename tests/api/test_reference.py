import re
import subprocess
import sys


def test_schemathesis_finds_no_server_error(public, tmp_path):
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis as s; s()", "run"]
    command += [f"{public.url}/openapi.json", f"--url={public.url}", "--seed=1", "--no-color"]
    command += ["--checks=not_a_server_error", "--max-examples=50"]
    command += [f"--header=Authorization: Bearer {public.key}"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)
    print(run.stdout)
    assert run.returncode == 0, run.stderr
    assert "Tested: 6" in run.stdout


def test_the_description_covers_the_public_routes(public):
    spec = public.http.get("/openapi.json").json()
    assert spec["paths"].keys() == {
        "/health",
        "/metrics",
        "/v1/models",
        "/v1/models/{model}",
        "/v1/audio/voices",
        "/v1/audio/speech",
    }
    body = spec["paths"]["/v1/audio/speech"]["post"]["requestBody"]
    assert "ref_audio" in body["content"]["application/json"]["schema"]["properties"]


def test_the_page_takes_everything_from_this_server(public):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', public.http.get("/docs").text)
    assert len(addresses) == 3
    for address in addresses:
        assert not re.match(r"/|\w+:", address)
        assert public.http.get(f"/{address}").is_success
