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
