import struct
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.listening.plans.items import as_typed, named, parse_sentences
from voicebooth.studio.lines.archive import Files
from voicebooth.studio.lines.reading import MOST_LINES, parse_list, read_list

ONE, TWO = "Well, hello there.", 'She said "no" to 1,000 of them.'
QUOTED_TWO = '"She said ""no"" to 1,000 of them."'


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "list.txt").write_text(text, encoding="utf-8")
        return read_list(tmp_path / "list.txt")

    return read


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (f"{ONE}\n\n\t{TWO}\n", ["01", "02"]),
        (f'"{ONE}"\n{QUOTED_TWO}', ["01", "02"]),
        (f"a1,{ONE}\na2,{TWO}", ["a1", "a2"]),
        (f'a1,"{ONE}",,\n,,\na2,{QUOTED_TWO},,', ["a1", "a2"]),
        (f"a1; {ONE}\na2; {TWO}", ["a1", "a2"]),
        (f"intro,{ONE}\noutro,{TWO}", ["intro", "outro"]),
        (f"1, {ONE}\n2, {TWO}", ["1", "2"]),
        (f'"a1"|"{ONE}"\n"a2"|{QUOTED_TWO}', ["a1", "a2"]),
        (f"a1\t\t{ONE}\na2\t{TWO}\t", ["a1", "a2"]),
        (f"p225_001 {ONE}\np226_014 {TWO}", ["p225_001", "p226_014"]),
        (f"p225_001\xa0{ONE}\np226_014\u3000{TWO}", ["p225_001", "p226_014"]),
        (f"{ONE}|a1\n{TWO}|a2", ["a1", "a2"]),
        (f'"{ONE}",a1\n{QUOTED_TWO},a2', ["a1", "a2"]),
        (f"sep=|\nOur list||\na1|{ONE}\na2|{TWO}", ["a1", "a2"]),
        (f"Our list\n a1 , {ONE}\na2,{TWO}", ["a1", "a2"]),
        (f"{ONE}|a1.wav\n{TWO}|a2.wav", ["a1.wav", "a2.wav"]),
        (f"wavs/a1.wav|0|{ONE}\nwavs\\a2.wav|12|{TWO}", ["a1.wav", "a2.wav"]),
        (f"wavs/a1.wav|{ONE}|0\nwavs/a2.wav|{TWO}|12", ["a1.wav", "a2.wav"]),
        (f"a1.wav|Mary Ann|{ONE}\na2.wav|Bo|{TWO}", ["a1.wav", "a2.wav"]),
        (f"x/ann/1.wav|ann|EN|{ONE}\nx/bo/1.wav|bo|EN|{TWO}", ["ann_1.wav", "bo_1.wav"]),
        (f'a1|{ONE}|{ONE}\na2|{TWO}|She said "no" to one thousand of them.', ["a1", "a2"]),
        (f'a1.wav,7,"{ONE}"\na2.wav,7,{QUOTED_TWO}', ["a1.wav", "a2.wav"]),
        (f'text,notes\n"{ONE}",short\n{QUOTED_TWO},', ["01", "02"]),
        (f"Set B\npath|speaker|text\nw/a1.wav|0|{ONE}\nw/a2.wav|1|{TWO}", ["a1.wav", "a2.wav"]),
        (f"file\ttranscript\na1\t{ONE}\na2\t{TWO}", ["a1", "a2"]),
    ],
)
def test_the_words_to_speak_are_found_however_a_list_is_laid_out(read, text, ids):
    lines = read(text).lines
    assert [(line.id, line.text) for line in lines] == list(zip(ids, [ONE, TWO], strict=True))
    assert all(line.is_plain for line in lines)


@pytest.mark.parametrize(
    "lines",
    [
        ["Well, hello.", "Yes, of course."],
        ["1,000 people came.", "2,500 more stayed at home."],
        ["1984, he said, was a bad year."],
        ["你好,世界。", "谢谢,再见。"],
        ["A4 paper is cheap.", "B12 is a vitamin."],
        ["It is late.", "Text", "More words."],
        ["Open", "Save", "Text", "Image"],
        ["Call, text, or email us", "We will answer."],
        ["Chapter one", "It was late,very late", "One\ttab strayed in."],
        ['"Go," he said, "now"'],
        ["Slowly,", "softly,", "she left."],
        ["3,", "2,", "1,", "Lift off!"],
    ],
)
def test_sentences_that_look_a_little_like_a_table_are_kept_whole(read, lines):
    assert [line.text for line in read("\n".join(lines)).lines] == lines


def test_a_line_that_says_text_is_no_header_and_phones_are_no_text(read):
    assert len(read("a1|Good morning.\na2|Text\na3|Call me.").lines) == 3
    assert (
        read("a1|今天天气很好。|jin1 tian1 tian1 qi4 hen3 hao3").lines[0].text == "今天天气很好。"
    )


def test_a_speakers_name_is_not_taken_for_chinese_text(read):
    found = read("a.wav|派蒙|ZH|今天天气很好\nb.wav|派蒙|ZH|我们出去走走吧")
    assert [line.text for line in found.lines] == ["今天天气很好", "我们出去走走吧"]
    assert "column 2, which begins with “派蒙”, is not used" in found.notes[0]


@pytest.mark.parametrize("mark", ["|", "\t", ",", ";"])
@pytest.mark.parametrize("truth", [[], ["wavs/u1.wav"]])
def test_a_seed_tts_line_speaks_its_text_in_its_prompts_voice(read, tmp_path, mark, truth):
    [line] = read(mark.join(["u1", "The prompt, read out.", "prompts/p.wav", ONE, *truth])).lines
    assert (line.id, line.text, line.transcript) == ("u1", ONE, "The prompt, read out.")
    assert line.reference == str(tmp_path / "prompts" / "p.wav")
    assert line.truth == (str(tmp_path / truth[0]) if truth else None)


def test_a_table_gives_each_line_its_own_voice_model_seed_and_settings(read, tmp_path):
    found = read(
        "ID;Text;Reference;Transcript;Model;Seed;Emotion;Speed;Emo audio;Voice;Emoton\n"
        "a;Hi.;refs\\ann.wav;Ann speaks.;indextts-2.5;1.234;sad;1,25;cross.wav;;x\n"
        "b;Bye.;;;;1.000;;;Ann;Bo;\n"
        "c;;;;;;;;;;\n"
    )
    a, b, c = found.lines
    assert a.model_dump() == {
        "id": "a",
        "text": "Hi.",
        "model": "indextts-2.5",
        "seed": 1234,
        "settings": {"emotion": "sad", "speed": "1.25"},
        "recordings": {
            "ref_audio": str(tmp_path / "refs" / "ann.wav"),
            "emo_audio": str(tmp_path / "cross.wav"),
        },
        "transcript": "Ann speaks.",
        "columns": {"emoton": "x"},
    }
    assert b.settings == {"emo_audio": "Ann", "voice": "Bo"}
    assert "“1.000” is not a whole number" in b.fault
    assert "no text" in c.fault
    assert found.notes == ["The list's column `emoton` is not used."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a|Ann|Hello\nb|Bo|Goodbye", "could be the text"),
        ("a|The prompt.|prompts/no-ending|Come in, all of you.", "could be the text"),
        ("2020, a bad year.\n2021, a better one.", "its id or its first word"),
        ("Hi there.\na1|Hello.\na2|Bye.", "“Hi there.” does not"),
        ("a1,Hello.\nAnd more\na2,Bye.", "“And more” does not"),
        ("u.wav|Hello.|p.wav|Said.|u1\nv.wav|Bye.|q.wav|Told.|u2", "looks like Seed-TTS"),
        (
            'u1|Said.|p.wav|Hi.\nu2|"Two\nlines."|q.wav|Ho.\nu3|Told.|r.wav|Hey.',
            "“u2” has a line break",
        ),
        ("Hello there.|p.wav|Said, or told.|u1", "does not look like ids"),
        ("1|Hello.\n01|Bye.", "both have the id"),
        ("id,text\n,Hello.", "has no id"),
        ('id|text\na1|"Hello, he said.\na2|Second line.', "Row 2 opens a quotation mark"),
        ("text,\nHello, world", "more cells"),
        ("ann.wav|This is what Ann says in it.|Please close the window now.", "could be the text"),
        ("id,reference,transcript,words\na,ann.wav,Her words.,Hello.", "no `text` column"),
        ("id,voice,words\na,Ann,Hello.", "no `text` column"),
        ("id,text,Text\na,Hi.,Ho.", "two `text` columns"),
        ("id,text\n,\n", "no sentences"),
    ],
)
def test_a_list_that_could_be_misread_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text)


def test_a_list_of_too_many_lines_is_refused():
    with pytest.raises(TooLarge, match="50,000 lines"):
        parse_list("id,text\n" + "".join(f"{n},Hi.\n" for n in range(MOST_LINES + 1)))


def test_a_zip_holds_a_list_and_its_recordings(tmp_path):
    files = {
        "en/meta.lst": "u1|Said.|..\\Prompts\\P.wav|Hello.",
        "prompts/p.wav": "sound",
        "README.txt": "About this set.",
        "__MACOSX/en/._meta.lst": "",
    }
    [line] = read_list(zipped(tmp_path / "set.zip", files), confined=True).lines
    assert Files().read(line.reference) == b"sound"


@pytest.mark.parametrize(
    "name", ["../own.wav", "a/../../own.wav", "..\\own.wav", "C:\\own.wav", ""]
)
def test_an_uploaded_list_can_name_nothing_outside_its_zip(tmp_path, name):
    (tmp_path / "own.wav").write_text("private")
    text = f"id,text,reference\na,Hello.,{name or tmp_path / 'own.wav'}"
    with pytest.raises(InvalidInput, match="outside its zip"):
        read_list(zipped(tmp_path / "set.zip", {"list.csv": text}))
    with pytest.raises(InvalidInput, match="in a zip"):
        parse_list(text)


def test_a_zip_with_two_lists_or_a_vast_index_is_refused(tmp_path):
    path = zipped(tmp_path / "set.zip", {"a.lst": "Hi.", "b.csv": "Ho."})
    with pytest.raises(InvalidInput, match=r"two lists, a\.lst and b\.csv"):
        read_list(path)
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\x05\x06") + 12, 25_000_000)
    path.write_bytes(data)
    with pytest.raises(TooLarge, match="may hold 20,000 files"):
        read_list(path)


@settings(max_examples=200)
@given(
    st.lists(
        st.text('ab1 |",;<>.', min_size=1).map(str.split).map(" ".join).filter(bool), min_size=1
    )
)
def test_sentences_come_back_from_the_box_as_they_went_in(texts):
    items = named((f"s{number}", text) for number, text in enumerate(texts))
    assert parse_sentences(as_typed(items)) == items


@pytest.mark.parametrize("text", ["Well,\xa0no.\nYes;\xa0go.", "12\xa0men came.\n14\xa0men left."])
def test_a_no_break_space_makes_no_id_of_a_first_word(text):
    assert [line.text for line in parse_list(text).lines] == text.split("\n")


def test_a_line_break_in_quotes_is_refused_and_a_quotation_over_two_lines_is_not():
    with pytest.raises(InvalidInput, match="“a1” has a line break inside its quotes"):
        parse_list('a1|"It cost\n5 pounds."|It cost five pounds.\na2|Did it?|Did it?')
    lines = parse_list('a1|"It cost five pounds,\na2|or so I heard."').lines
    assert [line.text for line in lines] == ['"It cost five pounds,', 'or so I heard."']


@pytest.mark.parametrize("mark", ["|", "\t", ",", ";"])
@pytest.mark.parametrize("ids", [["a1", "a2", "a3"], ["1", "2", "3"]])
@pytest.mark.parametrize("texts", [[ONE, "", ""], ["", "", ONE], [ONE, "Hello.", ""]])
def test_a_line_whose_text_is_not_filled_in_is_faulty_and_no_id_is_spoken(mark, ids, texts):
    rows = list(zip(ids, texts, strict=True))
    lines = parse_list("\n".join(map(mark.join, rows))).lines
    assert [(line.id, line.text) for line in lines] == rows
    assert [bool(line.fault) for line in lines] == [not text for text in texts]


@pytest.mark.parametrize("mark", ["|", "\t", ",", ";"])
@pytest.mark.parametrize("speaker", ["3", "Ann"])
def test_a_speaker_is_not_spoken_for_want_of_a_text(mark, speaker):
    def listed(cell):
        return "".join(f"{name}.wav{mark}{cell}{mark}\n" for name in ("a1", "a2"))

    with pytest.raises(InvalidInput, match=f"last column is empty, and “{speaker}” may be a speak"):
        parse_list(listed(speaker))
    assert [line.text for line in parse_list(listed(ONE)).lines] == [ONE, ONE]


@pytest.mark.parametrize("form", ["{} {}", "{}|{}", "{}\t{}"])
@pytest.mark.parametrize("header", ["", "id\ttext\n"])
def test_a_chats_code_fence_and_a_terminals_colours_are_no_part_of_a_list(form, header):
    row = ("{}\t{}" if header else form).format
    one, two = row("p_1", f"\x1b[1;32m{ONE}\x1b[m\x1b[K"), row("\x1b[32mp_2", f"{TWO}\x1b[0m")
    found = parse_list(f"```csv\r\n{header}{one}\r\n{two}\r\n```\r\n")
    assert [(line.id, line.text) for line in found.lines] == [("p_1", ONE), ("p_2", TWO)]
    assert not found.notes


@pytest.mark.parametrize("line", ["Hi.\n", "a|b\r", "Hi.\u2028", "text\n"])
def test_a_huge_list_is_refused_before_it_is_parsed(line):
    text = line * 250_000
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge, match="A list may have"):
            parse_list(text)
        assert tracemalloc.get_traced_memory()[1] < 2 * len(text)
    finally:
        tracemalloc.stop()


def test_one_wide_line_cannot_multiply_the_cells_of_all_the_others():
    with pytest.raises(TooLarge, match="100 columns"):
        parse_list("".join(f"{n}|Hi.\n" for n in range(500)) + "a|" * 2000)
