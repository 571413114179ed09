import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.api.asking import decoded
from tests.support.app import ROOT

PAGE = (ROOT / "docs" / "reference" / "api.md").read_text(encoding="utf-8")
ADDRESS = "http://127.0.0.1:7860"
EXAMPLES = [found for found in re.findall(r"(?s)```(\w+)\n(.*?)```", PAGE) if ADDRESS in found[1]]


@pytest.mark.parametrize(("language", "code"), EXAMPLES, ids=["openai", "curl", "gradio_client"])
def test_an_example_in_the_docs_makes_speech(app, tmp_path, language, code):
    if language == "sh" and not shutil.which("curl"):
        pytest.skip("curl is not installed.")
    program = "sh" if language == "sh" else sys.executable
    local = {"no_proxy": "127.0.0.1", "GRADIO_TEMP_DIR": str(tmp_path)}
    command = [program, "-c", code.replace(ADDRESS, app.url)]
    subprocess.run(command, cwd=tmp_path, env=os.environ | local, check=True)
    (speech,) = [path for path in tmp_path.rglob("*") if path.suffix in (".mp3", ".wav")]
    assert decoded(speech.read_bytes())[0] > 0.3
