"""Workbooks, Word documents, JSON, web pages and subtitles, wherever a table or a text goes."""

import io
import json
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.plans.plan_input import load_as
from voicebooth.listening.reports.ratings import read_ratings
from voicebooth.studio.lines.reading import list_in, read_list
from voicebooth.studio.script.text_files import read_document
from voicebooth.studio.script.text_files.saved import decode_text

ONE, TWO = '"Well," she said, | no.', "Zoë paid.\n\nThen she left."
RIGHT = [("a1", ONE), ("a2", TWO)]
RECORDS = [{"id": name, "text": text} for name, text in RIGHT]


def workbook(*sheets, change=lambda book: None):
    book = Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def lines(data):
    listed = list_in(data.encode() if isinstance(data, str) else data, "The list")
    return [(line.id, line.text) for line in listed.lines]


@pytest.mark.parametrize(
    "data",
    [
        workbook([("id", "text"), *RIGHT]),
        workbook(
            [("Our lines",), (), (None, "Text", "ID"), (None, ONE, "a1"), (), (None, TWO, "a2")]
        ),
        workbook([("Read me first",)], [("id", "text"), *RIGHT], []),
        workbook([("Clave", "Frase"), *RIGHT]),
        workbook([("Act one",), *RIGHT]),
        json.dumps(RECORDS, indent=2),
        json.dumps({"title": "Ours", "lines": RECORDS}).encode("utf-16"),
        json.dumps(dict(RIGHT)),
        json.dumps({name: {"Text": text} for name, text in RIGHT}),
        json.dumps(RIGHT),
        "\r\n\r\n".join(map(json.dumps, RECORDS)),
    ],
    ids=lambda _: "",
)
def test_a_list_gives_the_same_lines_in_any_format(data):
    assert lines(data) == RIGHT


@pytest.mark.parametrize(
    "text",
    [
        "Key,Line\nGREET_01,Hello there.\nGREET_02,Good night.",
        "Nr;Satz\n1;Hello there.\n2;Good night.",
        "编号\t句子\na1\tHello there.\na2\tGood night.",
        "id,speaker,texto\n1,Ann,Hello there.\n2,Bo,Good night.",
        "\x1b[1mid,text\x1b[0m\n1,\x1b[32mHello there.\x1b[0m\n2,Good night.",
        '["Hello there.", "Good night."]',
        "1\r\n00:00:01,000 --> 00:00:03,000\r\nHello\r\nthere.\r\n\r\n"
        "2\r\n0:00:04,000 --> 0:00:05,000\r\nGood night.",
        "0:00:01.000,0:00:03.000\nHello there.\n\n0:00:03.100,0:00:05.000\nGood night.",
        workbook([("id;text",), ("1;Hello there.",), ("2;Good night.",)]),
    ],
    ids=lambda _: "",
)
def test_no_header_timecode_or_brace_is_spoken(text):
    assert [words for _, words in lines(text)] == ["Hello there.", "Good night."]


def test_a_cell_is_read_as_the_workbook_shows_it():
    def with_formats(book):
        for cell, form in {"A2": "000", "B2": "0%", "B3": '"$"0.00', "B5": '0"%"'}.items():
            book.active[cell].number_format = form

    rows = [("id", "text", "seed"), (7, 0.5, 12.0), (8, 12.5), (9, date(2027, 5, 3)), (10, 5)]
    data = workbook(rows, change=with_formats)
    assert lines(data) == [("007", "50%"), ("8", "$12.5"), ("9", "2027-05-03"), ("10", "5%")]
    assert list_in(data, "The list").lines[0].seed == 12


def test_a_manifests_settings_are_a_lines_settings():
    row = {
        "id": 3,
        "text": "Hi.",
        "seed": 7,
        "tags": ["x"],
        "settings": {"speed": 1.25, "emo_vector": [0.5, 0]},
    }
    [line] = list_in(json.dumps(row).encode(), "The list").lines
    assert (line.id, line.seed, line.settings) == ("3", 7, {"speed": "1.25", "emo_vector": "0.5,0"})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (workbook([("text",), ("One.",)], [("text",), ("Two.",)]), "several sheets"),
        (workbook([("text",)])[:-40], "is damaged"),
        (
            workbook([("text",)], change=lambda book: book.active.cell(2**20, 2**14, "Far")),
            "100 columns",
        ),
        ('[{"id": "a", "text": "One."},\n{"id": "b" "text": "Two."}]', "not valid JSON at line 2"),
        ('// Exported\n[{"text": "One."}]', "not valid JSON at line 1"),
        ("{'id': 'a', 'text': 'One.'}", "not valid JSON"),
        ('{"a": "One.", "a": "Two."}', "`a` twice"),
        ('[{"frase": "Hola."}]', "no `text` column"),
        ('{"a": ' * 100_000, "nested too deeply"),
        ("Clave,Frase\nsaludo,Hola a todos.\nadios,Buenas noches.", "may be a header"),
        ('text,id\n"We sailed.,a1\nIt held.",a2', "Row 2 opens a quotation mark"),
        ("<html><table><tr><td>a1</td></tr></table></html>", "is a web page"),
        ("id,text\na1,¿Qué tal?".encode("cp1252"), "older encoding.*UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_list_that_is_unclear_is_refused_with_the_cause(data, cause):
    with pytest.raises((InvalidInput, TooLarge), match=cause):
        lines(data)


def test_ratings_come_from_a_workbook_or_json():
    rows = [("listener", "item", "system", "score"), ("Zoë", 1, "Old", 3), ("Zoë", 1, "New", 4.5)]
    as_json = json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]).encode()
    for data in (workbook(rows), as_json):
        found = read_ratings(data).frame.to_numpy().tolist()
        assert found == [["Zoë", "1", "Old", 3], ["Zoë", "1", "New", 4.5]]


def word_document(body):
    names = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml", f"<w:document {names}><w:body>{body}</w:body></w:document>"
        )
    return buffer.getvalue()


def test_a_word_document_gives_its_words_with_its_changes_accepted():
    def run(words, style=""):
        return f"<w:r><w:rPr>{style}</w:rPr><w:t>{words}</w:t></w:r>"

    raised = run("2", '<w:vertAlign w:val="superscript"/>')
    cells = "".join(f"<w:tc><w:p>{run(words)}</w:p></w:tc>" for words in ("Ann", "Hello."))
    body = (
        f"<w:p>{run('Un')}{run('real', '<w:b/>')}<w:del>{run(' old')}</w:del>"
        f"<w:ins>{run(' 5 m')}</w:ins>{raised}<w:r><w:br/></w:r>"
        f"{run('[pause 1s] &lt;sigh&gt;')}</w:p>"
        f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"
    )
    text = read_document(word_document(body), "script").text
    assert text == "Unreal 5 m²\n[pause 1s] <sigh>\n\nAnn, Hello."
    with pytest.raises(TooLarge, match="unpacks to over 20 MB"):
        read_document(word_document("<w:p/>" * 4_000_000), "script.docx")


def test_a_web_page_gives_what_a_reader_sees():
    page = (
        "<!DOCTYPE html><title>Tab</title><style>p{}</style><h1>Fish &amp; chips</h1>"
        "<p>Un<b>real</b>\n"
        '<sup><a href="#n">[1]</a></sup><img src=a>'
        "<div hidden><div>No</div>No</div><script>1<2</script>Yes"
    )
    document = read_document(page.encode(), "saved.txt")
    assert document.text == "Fish & chips\n\nUnreal\n\nYes"
    assert document.left_out == ["Left out: 1 image, 1 hidden part and 1 footnote mark."]


def test_markdown_keeps_the_markup_that_is_for_speech():
    source = 'H<sub>2</sub>O <break time="1s"/> [Niamh](/nˈiːv/) <sub alias="Doctor">Dr</sub>'
    assert read_document(source.encode(), "a.md").text == source.replace("<sub>2</sub>", "2")


@pytest.mark.parametrize(
    ("sentence", "read"),
    [
        ("Your order #42 is here.", None),
        ("Order # 42 is here.", None),
        ("#1 in town.", None),
        ('"Your order #42."  #quoted', "Your order #42."),
        ("It is in C#.  # A remark", "It is in C#."),
    ],
)
def test_no_sentence_of_a_plan_is_cut_at_a_hash(tmp_path, sentence, read):
    systems = "systems: [{name: A, model: piper}]\nmethod: mos #short"
    (plan := tmp_path / "plan.yaml").write_text(f"sentences:\n  - {sentence}\n{systems}")
    if read:
        assert load_as(Plan, plan).sentences[0].text == read
    else:
        with pytest.raises(InvalidInput, match=r"line 2 .* Put quotes round"):
            load_as(Plan, plan)


def test_every_outside_file_is_right(shared_data):
    files = shared_data / "files"
    for name in ("*header-*.csv", "*.srt", "*.json"):
        for path in files.glob(name):
            assert [len(line.text) in range(11, 25) for line in read_list(path).lines] == [True] * 2
    causes = {"quote-over-rows.tsv": "Row 2 opens a quotation"}
    for name, cause in (
        causes | dict.fromkeys(["mac-roman.csv", "windows-1252.csv"], "encoding")
    ).items():
        with pytest.raises(InvalidInput, match=cause):
            read_list(files / name)
    for name, words in (
        ("captions.sbv", "It closed in the spring. Nobody came."),
        ("page.html", "Hello there."),
    ):
        assert read_document((files / name).read_bytes(), name).text == words
    with pytest.raises(InvalidInput, match="Put quotes round"):
        load_as(Plan, files / "hash-in-sentence.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_terminals_colours_go_and_letters_with_the_same_bytes_stay(encoding):
    saved = "\x1b[1;32m甄嬛来了。\x1b[0m甄嬛测试了一下。".encode(encoding)
    assert decode_text(saved, "It") == "甄嬛来了。甄嬛测试了一下。"
