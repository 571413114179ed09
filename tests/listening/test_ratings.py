import pytest

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.listening.methods import SINGLE, Method
from voicebooth.listening.reports import ratings
from voicebooth.listening.reports.analysis import analyse
from voicebooth.listening.reports.ratings import read_ratings
from voicebooth.studio.lines.tables import write_csv

CLEAN = "listener,item,system,score\nZoë,s1,Old,3\nZoë,s1,New,4.5\nJosé,s2,New,5\n"
ROWS = [["Zoë", "s1", "Old", 3], ["Zoë", "s1", "New", 4.5], ["José", "s2", "New", 5]]
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons, decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "quoted decimal comma": CLEAN.replace("4.5", '"4,5"').encode(),
    "title and sep line": f"sep=,\nScore, by listener,,\n,,,\n{CLEAN}".encode(),
    "empty rows and columns": CLEAN.replace("\n", ",,\n\n,,,,,\n").encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "capitals in the header": CLEAN.replace("listener,item", "Listener,ITEM").encode(),
    "two files joined": CLEAN.replace("José", "listener,item,system,score\nJosé").encode(),
    "columns moved and added": (
        "note,score,system,item,listener\nx,3,Old,s1,Zoë\n,4.5,New,s1,Zoë\n,5,New,s2,José".encode()
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(form):
    assert read_ratings(SAVED[form], Method.MOS).frame.to_numpy().tolist() == ROWS


def test_webmushra_is_read_whatever_its_questionnaire_columns_are_called():
    found = read_ratings(
        b"session_test_id,listener,score,session_uuid,trial_id,rating_stimulus,rating_score,"
        b"rating_time,rating_comment\n"
        b't,Ann,7,u-1,one,reference,100,900,"hiss, then\na click"\n'
        b"t,Ann,7,u-1,one,C1,4,900,\n"
    )
    assert found.method is Method.MUSHRA
    assert found.frame.to_numpy().tolist() == [
        ["u-1", "one", "reference", 100],
        ["u-1", "one", "C1", 4],
    ]


def test_cmos_takes_signs_as_people_type_them():
    found = read_ratings("listener,item,System A,System B,score\na,1,x,y,+2\na,2,y,x,−1\n".encode())
    assert (found.method, list(found.frame["score"])) == (Method.CMOS, [2, -1])


def test_names_that_look_like_numbers_or_blanks_stay_names():
    found = read_ratings(b"listener,item,system,score\n007,1.10,NA,3\n7,1.1,None,4\n")
    assert found.frame.to_numpy().tolist() == [["007", "1.10", "NA", 3], ["7", "1.1", "None", 4]]


def test_a_name_typed_in_another_case_is_the_same_name_and_the_report_says_so():
    found = read_ratings(CLEAN.encode() + b"Ann,s1,NEW,2\n")
    assert set(found.frame["system"]) == {"Old", "New"}
    assert "“NEW” and “New”" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (f"{CLEAN}Zoë,s1,Old,2\n", "more than once, first in row 5"),
        ("listener,item,system_a,system_b,score\na,1,x,x,2\n", "with itself, such as row 2"),
        (
            "session_test_id,session_uuid,trial_id,rating_stimulus,rating_score\n"
            "t1,u,1,C1,50\nt2,v,1,C1,50\n",
            "holds 2 webMUSHRA tests",
        ),
    ],
)
def test_what_may_not_be_meant_is_noted(text, note):
    assert note in read_ratings(text.encode()).notes[-1]


@pytest.mark.parametrize(
    ("text", "method", "message"),
    [
        (f"Title\n\n{CLEAN}Ann,s1,Old,6\n", None, "Row 7: the score 6 is off the mos scale"),
        (f"{CLEAN}Ann,s1,Old,101\n", Method.MUSHRA, "Row 5: the score 101 is off the mushra"),
        (f"{CLEAN}Ann,s1,Old,nan\n", None, "Row 5: the score “nan” is not a number"),
        (f"{CLEAN}Ann,s1,Old,\n", None, "Row 5 has nothing under `score`"),
        (f"{CLEAN}Ann,s1,Old,4,5\n", None, "Row 5 has more cells than the header"),
        (f'{CLEAN}Ann,s1,Old,4\nBo,"s1,Old,4\nCy,s1,Old,4\n', None, "Row 6"),
        (CLEAN.replace("item", "clip"), None, "no `item` column"),
        (CLEAN.replace("system", "model"), None, "no `system` column"),
        ("session_uuid,trial_id,rating_stimulus\nu,t,C1\n", None, "no `rating_score` column"),
        ("listener,item,system_a,score\na,1,x,2\n", None, "no `system_b` column"),
        (CLEAN, Method.CMOS, "no `system_a` column"),
        ("listener,item,system_a,system_b,score\na,1,x,y,2\n", Method.MOS, "it is cmos, not mos"),
        ("listener,item,system,score,Score\na,1,x,2,3\n", None, "two `score` columns"),
        ("listener,item,system,score\n", None, "no ratings under it"),
        ("", None, "No header row"),
        ("PK\x03\x04", None, "as CSV or .xlsx"),
    ],
)
def test_a_fault_is_named_by_its_row_or_column(text, method, message):
    with pytest.raises(InvalidInput, match=message):
        read_ratings(text.encode(), method)


def test_too_many_ratings_or_systems_are_refused(monkeypatch):
    many = "".join(f"a,1,clip{n}.wav,3\n" for n in range(61))
    with pytest.raises(TooLarge, match="names 61 systems"):
        read_ratings(f"listener,item,system,score\n{many}".encode())
    monkeypatch.setattr(ratings, "MAX_RATINGS", 2)
    with pytest.raises(TooLarge, match="up to 2 ratings"):
        read_ratings(CLEAN.encode())


def test_an_export_holds_no_formula_and_reads_back_unchanged():
    names = ["=1+1", "+cmd", "-2", "@SUM(A1)", "'=x", "'plain", 'a,"b"', "a;=1", "李雷"]
    exported = write_csv(SINGLE, [(name, "01", "x", 3) for name in names])

    lines = exported.decode("utf-8-sig").splitlines()[1:]
    assert not [line for line in lines if line.lstrip('"')[0] in "=+-@"]
    # Where the list separator is a semicolon, a spreadsheet would split an unquoted cell there.
    assert '"a;=1","01","x",3' in lines
    assert list(read_ratings(exported).frame["listener"]) == names


def rated(scores=(3, 4), systems=("x", "y"), excluded=("", "")):
    rows = (
        f"{listener},1,{system},{score},{cell}\n"
        for listener, cell in zip("ab", excluded, strict=True)
        for system, score in zip(systems, scores, strict=True)
    )
    return read_ratings(f"listener,item,system,score,excluded\n{''.join(rows)}".encode())


@pytest.mark.parametrize(
    ("name", "role"),
    [
        *((name, "system") for name in ("Anchorwoman", "anchorage-2", "Anchor News", "anchor_v2")),
        *((name, "anchor") for name in ("Anchor", "anchor35", "Anchor 3.5 kHz", "anchor_low")),
    ],
)
def test_only_an_anchors_name_makes_an_anchor(name, role):
    found = rated((80, 20), ("x", name))
    assert {system.name: system.role for system in analyse(found, "t").systems}[name] == role
    assert (name in "".join(found.notes)) == (name in ("Anchor News", "anchor_v2"))


@pytest.mark.parametrize("scores", [(5, 7), (6, 9), (7, 10)])
def test_a_short_scale_is_not_taken_for_mushras(scores):
    message = f"from {scores[0]} to {scores[1]}, which fits neither"
    with pytest.raises(InvalidInput, match=message):
        rated(scores)
    rows = "".join(f"u,t,C{score},{score}\n" for score in scores)
    with pytest.raises(InvalidInput, match=message):
        read_ratings(f"session_uuid,trial_id,rating_stimulus,rating_score\n{rows}".encode())


@pytest.mark.parametrize("no", ["NA", "N", "n/a", "#N/A", "NaN", "None", "null", "F", "0.0", "-"])
def test_a_no_or_a_blank_under_excluded_keeps_the_listener(no):
    assert rated(excluded=(no, "✓")).excluded == {"b": "✓"}


def test_a_column_that_would_exclude_everyone_needs_real_reasons():
    with pytest.raises(InvalidInput, match="“keep” under `excluded`"):
        rated(excluded=("keep", "drop"))
    assert len(rated(excluded=("failed two checks",) * 2).excluded) == 2
