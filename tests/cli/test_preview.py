import json

from tests.support.app import run_command


def test_preview_needs_no_engine_or_voice_and_stores_nothing(tmp_path):
    def run(*arguments):
        done = run_command(tmp_path / "data", *arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done

    run("pronunciations", "add", "Niamh", "Neev")
    (tmp_path / "a.md").write_text("# [b]Niamh\n\n![A boat](boat.png)\n\nIt costs $5.")
    shown = run("preview", "--file", "a.md", "--model", "indextts-2")
    assert "It costs five dollars.\n     $5 → five dollars" in shown.stdout
    assert "image" in shown.stderr
    first, second = json.loads(run("preview", "--file", "a.md", "--json").stdout)["segments"]
    assert (first["text"], first["sent"]) == ("[b]Niamh", "[b]Neev")
    assert first["pronunciations"] == [{"word": "Niamh", "say": "Neev"}]
    assert second["language"] == "en"
    assert not list((tmp_path / "data").rglob("*.pcm"))


def test_loose_accents_are_no_change_and_any_locale_can_print_them(tmp_path):
    (tmp_path / "a.txt").write_text("A cafe\u0301 for $5.", encoding="utf-8")
    shown = run_command(
        tmp_path / "data", "preview", "--file=a.txt", cwd=tmp_path, PYTHONIOENCODING="ascii"
    )
    assert shown.stdout.splitlines()[1:] == [
        "   A café for five dollars.",
        "     $5 → five dollars",
    ]
