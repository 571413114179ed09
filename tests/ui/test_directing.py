"""A scene is pasted, cast, spoken, changed line by line and exported."""

import io
import re
import zipfile

import numpy as np
import soundfile
from playwright.sync_api import expect

SCENE = """MARA (angry): Don't you dare.
TOM: I only wanted
to look.

MARA (laughs): Then look from the door.
TOM: It is teh same from here."""
CONVERTED = """async ([text, hasEmotions]) => {
    const script = await import(new URL("assets-vb/forms/screenplay.js", location));
    const names = script.charactersIn(text);
    const cast = Object.fromEntries(names.map((name) => [name, name.toLowerCase()]));
    return names.length ? script.withTags(text, cast, hasEmotions).text : null;
}"""


def stems(booth):
    with zipfile.ZipFile(booth.download("Lines and tracks").path()) as archive:
        return {
            name: soundfile.read(io.BytesIO(archive.read(name)), dtype="int16")[0]
            for name in archive.namelist()
            if name.endswith(".wav")
        }


def lines(booth):
    return booth.player.get_by_role("list", name="Segments").get_by_role("listitem")


def test_a_scene_is_cast_spoken_changed_in_one_line_given_another_and_exported(booth, app):
    box = booth.tab("Piper").box("Text")
    box.fill(SCENE)
    booth.button("Cast it").click()
    booth.panel.get_by_role("combobox", name="TOM").select_option("en_US-john-medium")
    booth.button("Turn it into tags").click()
    expect(booth.panel).to_contain_text("directions were left out: angry")
    expect(box).to_have_value(re.compile(r"^\[voice en_US-ljspeech-medium\] Don't you dare\.\n"))
    expect(booth.button("Cast it")).to_have_count(0)
    booth.speak()
    booth.wait_until_made()
    expect(lines(booth)).to_have_count(4)
    spoken, first = box.input_value(), list(stems(booth).values())

    booth.button("Edit segment 4").click()
    booth.box("Words of segment 4").fill("It is the same from here.")
    booth.reload()
    expect(booth.box("Words of segment 4")).to_have_value("It is the same from here.")
    booth.button("Update this line").dblclick()
    expect(box).to_have_value(mended := spoken.replace("teh", "the"))
    expect(booth.button("Edit segment 4")).to_be_visible()

    box.fill(f"[voice en_US-john-medium] May I? [pause 1s]\n{mended}")
    expect(booth.player).to_contain_text("Update makes 1 line, and keeps 4.")
    expect(booth.player.get_by_label("Lines that Update will make")).to_contain_text("May I?")
    booth.button("Update").dblclick()
    expect(booth.button("Edit segment 5")).to_be_visible()
    expect(booth.button("Update")).to_be_hidden()

    # Piper never says a line twice alike. A line that is no longer first fades in over 5 ms.
    now = stems(booth)
    sounds, tracks = list(now.values())[:5], [now[name] for name in now if "tracks/" in name]
    assert [np.array_equal(a[111:], b[111:]) for a, b in zip(first, sounds[1:], strict=False)] == [
        True
    ] * 3 + [False]
    mix = soundfile.read(booth.download("WAV").path(), dtype="int16")[0]
    assert (len(tracks), np.array_equal(sum(tracks), mix)) == (2, True)
    assert "<v John, American>May I?" in booth.download("WebVTT captions").path().read_text()
    take_id = app.http.get("/api/takes").json()[0]["id"]
    assert len(list((app.data_dir / "takes" / take_id).iterdir())) == 4 + 2

    booth.button("Name it").click()
    booth.box("Name for this take").fill("Scene one")
    booth.button("Save").click()
    expect(booth.panel.get_by_label("Recent takes")).to_contain_text("Scene one")
    assert booth.download("WAV").suggested_filename == "scene-one.wav"
    for text in (mended, spoken):
        booth.button("Undo the update").dblclick()
        expect(box).to_have_value(text)
    expect(booth.button("Undo the update")).to_have_count(0)
    assert all(map(np.array_equal, first, stems(booth).values()))


def test_scripts_are_known_in_their_usual_forms_and_prose_is_not(booth):
    forms = {
        "MARA (angry): Don't you dare.": "[voice mara] [emotion angry] Don't you dare.",
        "[S1] Hi. [S2] (sighs) Oh.": "[voice s1] Hi.\n[voice s2] (sighs) Oh.",
        "**Ann:** (very cold) Go.\nBo: At 10:30?\n\nHe left.": (
            '[voice ann] [emotion "very cold"] Go.\n[voice bo] [emotion default] At 10:30?\n\n'
            "[voice default] He left."
        ),
        "MARA (V.O.)\n(beat)\nWait.\n\nTOM\nNo.": "[pause] [voice mara] Wait.\n\n[voice tom] No.",
        "甲：你好。\n乙（怒）：走。": '[voice 甲] 你好。\n[voice 乙] [emotion "怒"] 走。',
        "MARA\nI did.\n(quietly)\nTwice.\n\nTOM:\n\nOh.\nMARA: (laughs)": (
            '[voice mara] I did.\n[voice mara] [emotion "quietly"] Twice.\n\n'
            "[voice tom] [emotion default] Oh.\n[voice mara] (laughs)"
        ),
        "INTRODUCTION\nIt is about bees.\n\nMETHODS\nWe counted.": None,
        "Step 1: Boil water.\nStep 2: Add pasta.": None,
        "Note: this is prose.\n\nIt goes on. See https://a.org at 10:30.": None,
        "[voice Ann] Hello: there.\n[voice Bo] Bye.": None,
    }
    assert {text: booth.page.evaluate(CONVERTED, [text, True]) for text in forms} == forms
    booth.tab("IndexTTS").button("[emotion happy]").click()
    expect(booth.box("Text")).to_have_value(re.compile(r"\[emotion happy\] $"))


def test_a_take_of_one_line_is_given_a_voice_and_an_emotion_with_its_pencil(booth, engines):
    booth.tab("IndexTTS").speak("Only this.")
    booth.wait_until_made()
    expect(booth.button("Remake segment 1")).to_be_visible()
    booth.button("Edit segment 1").click()
    booth.player.get_by_label("Voice of segment 1").select_option("piper-john")
    booth.player.get_by_label("Emotion of segment 1").fill("sad")
    booth.player.get_by_label("Strength of segment 1").fill("0.3")
    booth.button("Update this line").click()
    expect(booth.box("Text")).to_have_value("[voice piper-john] [emotion sad 0.3] Only this.")
    expect(booth.button("Undo the update")).to_be_visible()
    first, second = (request.body for request in engines["indextts-2"].requests)
    assert (second["extra_params"]["emo_alpha"], second["ref_audio"] != first["ref_audio"]) == (
        0.3,
        True,
    )
