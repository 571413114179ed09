import struct
import zipfile

import pytest

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.listening.plans.folders import Folder
from voicebooth.listening.plans.items import SETS, parse_sentences, sentence_set
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.plans.plan_input import load_as
from voicebooth.studio.lines.tables import read_text

SYSTEMS = "systems: [{name: x, model: piper}, {name: y, model: piper}]\n"
PLAN = f"sentences: everyday\n{SYSTEMS}"


def read_sentences(data):
    return parse_sentences(read_text(data, "The file"))


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "plan.yaml").write_text(text, encoding="utf-8")
        return load_as(Plan, tmp_path / "plan.yaml")

    return load


def zipped(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize("name", SETS)
def test_each_set_has_the_advised_number_of_sentences(name):
    assert len({item.text for item in sentence_set(name)}) == 20


def test_words_that_yaml_would_convert_stay_as_typed(load):
    plan = load(f"Method: MOS\ntitle: 2026\nsentences: {{007: No, 8: 12:30}}\nseed: 3\n{SYSTEMS}")
    assert (plan.method, plan.title, plan.seed) == ("mos", "2026", 3)
    assert [(item.id, item.text) for item in plan.sentences] == [("007", "No"), ("8", "12:30")]


def test_files_are_found_beside_the_plan_and_can_name_the_items(load, tmp_path):
    zipped(tmp_path / "a.zip", {"take/one.wav": "", "take/two.wav": ""})
    zipped(tmp_path / "b.zip", {"ONE.flac": "", "three.mp3": ""})
    plan = load("systems: [{name: a, folder: a.zip}, {name: b, folder: b.zip}]")
    assert [item.id for item in plan.sentences] == ["one", "three", "two"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{PLAN}metod: mos", "does not use `metod`"),
        (f"{PLAN}method: abx", "`method` is not valid"),
        (f"{PLAN}method: mushra", "needs a true recording"),
        (f"{PLAN}question: likeness", "needs a reference"),
        (f"{PLAN}question: naturalnes", "is not one of naturalness"),
        (f"{PLAN}sentences: hard", "Line 3 of the plan repeats `sentences`"),
        (SYSTEMS, "needs `sentences`"),
        (f"{SYSTEMS}sentences: evryday", "one of the sets everyday"),
        (f"{SYSTEMS}sentences: gone.txt", "gone.txt cannot be read"),
        (f"{SYSTEMS}sentences:\n- Note: this", "Put quotes round any that has a colon"),
        (f"{SYSTEMS}sentences: [Hi., Hi.]", "is there twice"),
        (f"{SYSTEMS}sentences: {{1: A., 01: B.}}", "two sentences have the id"),
        (PLAN.replace("name: y", "name: X"), "two systems are named"),
        (PLAN.replace("name: y", "name: Reference"), "would mark a reference"),
        (PLAN.replace(", {name: y, model: piper}", ""), "cmos takes 2 to 6 systems"),
        (PLAN.replace("y, model: piper", "y"), "either a model or a folder"),
        ("a:\n\tb: c", "not valid YAML at line 2"),
        ("", "A plan is a list of keys"),
    ],
)
def test_a_faulty_plan_is_refused_with_its_cause(load, text, message):
    with pytest.raises(InvalidInput, match=message):
        load(text)


@pytest.mark.parametrize(
    "text",
    [
        "[" * 100_000,
        "a: &a [*a]",
        "k0: &k0 [x]\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]\n" for n in range(12)),
    ],
    ids=["deep", "circular", "multiplying"],
)
def test_a_plan_that_would_expand_without_bound_is_refused(load, text):
    with pytest.raises(TooLarge, match="levels deep"):
        load(text)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("Well, hello.\r\n\r\n  Café; tea?  \r\n", ["01", "02"]),
        ("text\nWell, hello.\nCafé; tea?\n", ["01", "02"]),
        ("a|Well, hello.|well hello\nb|Café; tea?|cafe tea\n", ["a", "b"]),
        ("a\tWell, hello.\nb\tCafé; tea?\n", ["a", "b"]),
        ('Our list;\nID;Text\na;Well, hello.\n;\nb;"Café; tea?"\n', ["a", "b"]),
        ('sentence,file\n"Well, hello.",a.wav\nCafé; tea?,b.wav\n', ["a.wav", "b.wav"]),
    ],
)
def test_sentences_are_read_as_lines_or_as_a_table(text, ids):
    found = [(item.id, item.text) for item in read_sentences(text.encode())]
    assert found == list(zip(ids, ["Well, hello.", "Café; tea?"], strict=True))


@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [
        ("Gaë Sâsü-Vuçlövâ", "utf-8"),
        ("今天又晚了。", "gbk"),
    ],
)
def test_a_short_file_keeps_its_letters(sentence, encoding):
    assert read_sentences(f"id,text\na1,{sentence}\n".encode(encoding))[0].text == sentence


@pytest.mark.parametrize("line", ["I <read|R EH1 D> it.", "take 1|I <read|R EH1 D> it."])
def test_pronunciation_markup_is_not_a_separator(line):
    assert read_sentences(line.encode())[0].text == "I <read|R EH1 D> it."


def test_a_sentence_is_not_mistaken_for_a_header():
    assert len(read_sentences(b"Call, text, or write.\nWe will answer.")) == 2


def test_files_match_items_whatever_their_case_padding_ending_or_folder(tmp_path):
    files = {"x/7.WAV": "a", "x\\Intro.m4a": "b", "__MACOSX/x/._7.WAV": "c", "x/7.txt": "d"}
    folder = Folder(zipped(tmp_path / "a.zip", files))
    assert (folder.read("07"), folder.read("intro.wav")) == (b"a", b"b")


def test_two_files_for_one_item_are_not_guessed_between(tmp_path):
    with pytest.raises(InvalidInput, match=r"Both a/1\.wav and b/01\.wav"):
        Folder(zipped(tmp_path / "a.zip", {"a/1.wav": "", "b/01.wav": ""})).read("1")


def test_a_zip_that_would_unpack_too_far_is_refused_from_its_index(tmp_path):
    data = bytearray(zipped(tmp_path / "a.zip", {"1.wav": "x"}).read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 3_000_000_000)
    (tmp_path / "a.zip").write_bytes(data)
    with pytest.raises(TooLarge, match="would unpack to 3,000 MB; the limit is 500 MB"):
        Folder(tmp_path / "a.zip")


def test_a_zip_that_understates_its_size_is_not_expanded_past_it(tmp_path):
    data = bytearray(zipped(tmp_path / "a.zip", {"1.wav": bytes(5_000_000)}).read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 10)
    (tmp_path / "a.zip").write_bytes(data)
    with pytest.raises(InvalidInput, match="damaged"):
        Folder(tmp_path / "a.zip").read("1")


def test_what_is_not_a_usable_zip_is_refused(tmp_path):
    (tmp_path / "a.zip").write_text("hello")
    for path, message in [
        (tmp_path / "a.zip", "not a zip"),
        (tmp_path / "gone", "no folder or zip"),
        (zipped(tmp_path / "b.zip", {"notes.txt": ""}), "no audio files"),
        (zipped(tmp_path / "c.zip", {"1.wav": ""}, zipfile.ZIP_BZIP2), "unusual compression"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            Folder(path)


def test_a_list_in_a_systems_settings_is_a_sweep(load):
    plan = load(
        "method: mos\nsentences: everyday\nsystems:\n"
        "- {name: B, model: breeze-tts-2, seed: [1, 2],\n"
        "   settings: {guidance_scale: [1, 4], top_k: 9}}\n"
        "- {name: One, model: indextts-2, settings: {emo_vector: [1, 0, 0, 0, 0, 0, 0, 0]}}\n"
        "- {name: I, model: indextts-2, settings: {emo_vector: [[1, 0], [0, 1]]}}\n"
    )
    assert [(system.name, system.seed, system.settings) for system in plan.systems[:4]] == [
        (f"B (seed {seed}, guidance_scale {scale})", seed, {"guidance_scale": scale, "top_k": "9"})
        for seed in (1, 2)
        for scale in "14"
    ]
    names = [system.name for system in plan.systems[4:]]
    assert names == ["One", "I (emo_vector [1, 0])", "I (emo_vector [0, 1])"]
    lists = ", ".join(f"{name}: {[*range(100)]}" for name in "abc")
    with pytest.raises(TooLarge, match="make 1,000,000 systems"):
        load(f"sentences: everyday\nsystems: [{{name: x, model: piper, settings: {{{lists}}}}}]")


def test_a_seed_tts_list_gives_a_test_its_texts_and_its_references(load, tmp_path):
    (tmp_path / "meta.lst").write_text("a|One.|p.wav|Hello.|a.wav\nb|Two.|q.wav|Hello.|b.wav\n")
    for extra, wanted in [("question: likeness", "q.wav"), ("method: mushra", "b.wav")]:
        plan = load(f"sentences: meta.lst\n{SYSTEMS}{extra}")
        assert [item.text for item in plan.sentences] == ["Hello.", "Hello."]
        assert plan.reference.listed_for(plan.sentences[1]) == str(tmp_path / wanted)
