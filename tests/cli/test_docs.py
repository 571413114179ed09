import re
import shlex
import shutil

import pytest

from tests.support.app import ROOT, run_command
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.models import request_types

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    links = re.findall(r"\]\((?!http)([^)]+)", re.sub(r"`[^`\n]*`", "code", prose_of(page)))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_models_page_names_every_setting():
    page = (ROOT / "docs/reference/models.md").read_text(encoding="utf-8")
    settings = {name for kind in request_types().values() for name in kind.model_fields} - {"text"}
    assert [name for name in settings if f"`{name}`" not in page] == []


def test_the_command_line_page_runs_as_written(engines, tmp_path):
    (tmp_path / "chapter.md").write_text("# One\n\nIt was late.")
    (tmp_path / "lines.csv").write_text("id,text\na1,It was late.")
    shutil.copy(example_clip_path(example_voices()["piper-lj"]), tmp_path / "memo.m4a")
    attached = ",".join(f"{model}={engine.url}" for model, engine in engines.items())
    page = (ROOT / "docs/reference/command-line.md").read_text(encoding="utf-8")
    newest = None
    for line in re.findall(r"(?m)^voicebooth (.*)", page):
        arguments = [newest if word == "ID" else word for word in shlex.split(line)]
        done = run_command(tmp_path / "data", *arguments, cwd=tmp_path, engine=attached)
        assert done.returncode == 0, (line, done.stderr)
        if line == "takes list":
            newest = done.stdout.splitlines()[1].split()[0]
    assert (tmp_path / "one.vtt").read_text().startswith("WEBVTT")
