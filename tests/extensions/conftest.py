import re

import pytest

from tests.support.app import ROOT

_FILE = re.compile(r"^`([\w./]+)`\n\n```\w+\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="session")
def write_the_guides_model():
    """Puts the files of the guide to adding a model in a folder."""
    guide = (ROOT / "docs/guides/add-a-model.md").read_text(encoding="utf-8")

    def write(folder):
        for path, content in _FILE.findall(guide):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(content, encoding="utf-8")
        return folder

    return write
