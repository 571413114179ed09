import re
import shlex

import pytest

from tests.support.app import ROOT
from voicebooth.cli.main import main


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["pronunciations", *arguments])
        return ended.value.code, *capsys.readouterr()

    return run


def test_the_guides_commands_run_as_written(run):
    guide = (ROOT / "docs/guides/pronunciations.md").read_text(encoding="utf-8")
    lines = re.findall(r"(?m)^voicebooth pronunciations (.*)", guide)
    codes, results, told = zip(*(run(*shlex.split(line)) for line in lines), strict=True)
    assert set(codes) == {0}
    assert re.search(r"Niamh +Neev *\nSt John +Sinjun", "".join(results))
    assert told[-1] == "Removed “St John”, which was said as “Sinjun”.\n"
    assert "St John" not in run("list")[1]


def test_a_replaced_entry_is_named_and_brackets_are_listed_as_typed(run):
    run("add", "--", "-ise", "eyes")
    assert "It was “eyes”." in run("add", "--", "-ise", "[[ aɪz ]] [bold]")[2]
    assert "[[ aɪz ]] [bold]" in run("list", "ISE")[1]


def test_a_refusal_ends_the_command_with_its_reason(run):
    assert "not closed" in run("add", "Niamh", "[[ niv")[0]
    assert "not in your pronunciation list" in run("remove", "Niamh")[0]


def test_a_list_goes_out_to_a_table_and_comes_back_whole_or_not_at_all(run, tmp_path):
    table, entries = tmp_path / "words.csv", {"=1": "is one", "Zoë, Jr": '"Zo-ee"'}
    for word, say in entries.items():
        run("add", word, say)
    listed = run("list")[1]
    run("export", "-o", str(table))
    assert "'=1" in table.read_text(encoding="utf-8-sig")
    run("remove", "=1")
    run("add", "Zoë, Jr", "Zo")
    for outcome in ("Added 1, replaced 1, and had 0", "Added 0, replaced 0, and had 2"):
        assert outcome in run("import", str(table))[2]
    for content, cause in (
        ("Word;Say it as\nNew;Noo\nNiamh;[[ open", "Row 3: The way to say it"),
        ("word,say\nNew,Noo\nNew,Nyoo", "Row 3 says “New” in a second way"),
        ("New,Noo", "needs a header"),
    ):
        table.write_text(content)
        assert cause in run("import", str(table))[0]
    assert run("list")[1] == listed
