import io
import zipfile

import numpy as np
import pytest

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.studio.script.text_files import LARGEST_TEXT_FILE_BYTES, read_document

ENGLISH = "“It’s late,” said Zoë — and the café was closed.\n\nShe paid £5 and went home."
SPANISH = "El último tren sale mañana. ¿Vendrás conmigo a la estación? Sí, allí estaré."
FRENCH = "Le garçon a préféré rester près de la fenêtre, où il a déjà lu tout l’été."
GERMAN = "Die Fähre fährt früh über den Fluss, und draußen ist es schön."
CHINESE = "今天早上下了一场大雨，路上的行人很少。我们决定留在家里看书！"
JAPANESE = "駅までの道を教えてください。「まっすぐ行って、右です。」と彼は言った。"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((ENGLISH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        ("We met at the café and then we all walked home together in the rain.", "cp1252"),
        ("Последний паром уходит на закате, так что у нас ещё есть время.", "cp1251"),
        (CHINESE, "gb18030"),
        (CHINESE, "utf-16"),
        (JAPANESE, "shift_jis"),
        ("Hi", "ascii"),
        ("See [[Meeting notes]] first.\x00\u200b" + " And then the rest." * 9, "utf-8"),
    ],
    ids=lambda value: value[:9],
)
def test_a_file_gives_the_same_text_however_it_was_saved(text, encoding, line_end):
    data = (text + "\n").replace("\n", line_end).encode(encoding)
    assert read_document(data, "chapter.txt").text == text


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman"])
@pytest.mark.parametrize("text", [ENGLISH, SPANISH, FRENCH, GERMAN, "¿Qué tal?", "It costs £5."])
def test_a_short_file_in_an_older_encoding_is_refused_and_not_guessed_at(text, encoding):
    with pytest.raises(InvalidInput, match="Save it again as UTF-8"):
        read_document(text.encode(encoding), "chapter.txt")


@pytest.mark.parametrize(
    ("source", "spoken"),
    [
        ("Title\n=====\n\n> *Quoted* `code` ~~old~~", "Title\n\nQuoted code old"),
        ("---\ntitle: Notes\ntags: [a]\n---\nBody.", "Body."),
        ("See ![a chart](c.png)<https://example.com>[this][1].\n\n[1]: https://a.b", "See this."),
        ("One.\n\n```py\nprint(1)\n```\n\n    Indented prose.", "One.\n\nIndented prose."),
        ("| Name | Age |\n|---|---|\n| Ann | 7 |", "Name, Age\n\nAnn, 7"),
        ("<!-- no -->\n\n<p>Fish &amp; <b>chips</b></p>", "Fish & chips"),
        ("- [x] done[^1]\n\n[^1]: Really.", "done\n\nReally."),
        ("[voice Ann]: Hello", "[voice Ann]: Hello"),
        ("[voice en_US-john_x] Oh.[pause 1s](sigh)", "[voice en_US-john_x] Oh.[pause 1s](sigh)"),
        ("Read [voice notes](https://example.com/a).", "Read voice notes."),
        ("I will <read|R EH1 D> it. [笑]", "I will <read|R EH1 D> it. [笑]"),
    ],
)
def test_markdown_gives_its_words_and_keeps_our_tags(source, spoken):
    assert read_document(source.encode(), "NOTES.MD").text == spoken


def test_a_txt_file_is_not_read_as_markdown():
    assert read_document(b"a <b> `c`", "a.txt").text == "a <b> `c`"


def docx():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<w:t>Hello</w:t>")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (docx(), "Word document"),
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (b"{\\rtf1\\ansi Hello}", "rich text"),
        (np.random.default_rng(0).bytes(4000), "not text"),
        (Audio.silence(0.1, 8000).wav(), "not text"),
        (b"", "no text"),
        (b"\xef\xbb\xbf \r\n", "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_refused_with_its_cause(data, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_document(data, "chapter.txt")


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(TooLarge, match="1 MB"):
        read_document(b"a" * (LARGEST_TEXT_FILE_BYTES + 1), "book.txt")


def spreadsheet():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"id,text\n1,Hello", "lines.csv"),
        (b"id\ttext\n1\tHello", "LINES.TSV"),
        (b"id;text\n1;Hello", "lines.csv.txt"),
        (b"\xd0\xcf\x11\xe0", "lines.xls"),
        (spreadsheet(), "lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_is_refused_with_what_to_do_instead(data, name):
    with pytest.raises(InvalidInput, match=r"is a table.*as one text.*copy the column"):
        read_document(data, name)


def test_a_file_of_nothing_but_code_says_so():
    with pytest.raises(InvalidInput, match=r"no text.*Left out: 1 code block\."):
        read_document(b"```\nx = 1\n```", "a.md")
