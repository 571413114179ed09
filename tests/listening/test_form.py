"""The owner's form and drafts, in a browser."""

import re

from playwright.sync_api import expect

from tests.listening import rig
from tests.listening.browsing import rows_of, upload
from voicebooth.facts import example_clip_path, example_voices


def hand_over(booth, text, systems):
    booth.page.evaluate(
        "(detail) => document.dispatchEvent(new CustomEvent('voicebooth:make-test', {detail}))",
        {"sentences": [text], "systems": systems},
    )


def test_a_comparison_fills_in_the_form_and_the_one_before_can_be_had_back(booth, app):
    sound = example_clip_path(example_voices()["piper-lj"]).read_bytes()
    clip = app.http.post("/api/clips?label=aunt.flac", content=sound).json()
    booth.tab("Listening tests").button("New test").click()
    booth.box("Title").fill("Half done")
    clone = {"ref_audio": clip["id"], "ref_text": "What she says."}
    sad = {"ref_audio": "piper-lj", "emo_vector": [0, 0, 0.5, 0, 0, 0, 0, 0]}
    systems = [
        {
            "name": "Slow",
            "model": "piper",
            "settings": {"voice": "en_US-john-medium", "speed": 0.8},
        },
        {"name": "Sad", "model": "indextts-2", "settings": sad, "seed": 0},
        {"name": "Aunt · seed 22", "model": "breeze-tts-2", "settings": clone, "seed": 22},
    ]
    hand_over(booth, "Either |\nor.", systems)
    expect(booth.box("Sentences")).to_have_value(re.compile(r'^"Either \| or\."\n'))
    booth.reload()
    slow, saved, cloned = (rows_of(booth).nth(place) for place in range(3))
    expect(cloned.get_by_label("Voice").locator(":checked")).to_have_text(clip["label"])
    expect(saved.get_by_label("Voice")).to_have_value("piper-lj")
    expect(slow.get_by_label("Seed")).to_be_hidden()
    form = booth.panel.get_by_role("form")
    assert form.evaluate("(form) => form.plan()")["systems"] == [
        systems[0] | {"settings": {"voice": "en_US-john-medium"}, "setting_lines": "speed=0.8"},
        systems[1]
        | {
            "settings": {"ref_audio": "piper-lj"},
            "setting_lines": "emo_vector=[0,0,0.5,0,0,0,0,0]",
        },
        systems[2]
        | {"settings": {"ref_audio": clip["id"]}, "setting_lines": "ref_text=What she says."},
    ]

    voice = cloned.get_by_label("Voice")
    voice.select_option("piper-lj")
    label = voice.locator(":checked").inner_text().split(",")[0]
    name = cloned.get_by_label("Name", exact=True).input_value()
    assert re.fullmatch(f"Breeze.* {re.escape(label)} seed 22", name)
    expect(cloned.get_by_label("Settings")).to_have_value("")
    slow.get_by_label("Name", exact=True).fill("Mine")
    slow.get_by_label("Voice").select_option(index=1)
    expect(slow.get_by_label("Name", exact=True)).to_have_value("Mine")

    upload(booth.panel.get_by_role("group", name="Sentences"), "set.zip", rig.seed_tts_zip())
    expect(form).to_contain_text("2 lines from set.zip, each with its own voice")
    booth.choose("Likeness")
    plan = form.evaluate("(form) => form.plan()")
    assert (plan["reference"], "sentences" in plan) == ({"listed": "prompt"}, False)
    booth.choose("MUSHRA")
    assert form.evaluate("(form) => form.plan()")["reference"] == {"listed": "true"}
    booth.button("Remove this list").click()
    expect(booth.box("Sentences")).to_have_value(re.compile('^"Either'))
    expect(form.get_by_label("Reference").locator(":checked")).to_contain_text("(zip)")

    booth.button("Go back to it").click()
    expect(booth.box("Title")).to_have_value("Half done")
    expect(booth.panel.get_by_role("list", name="Forms set aside")).to_contain_text("Mine, Sad")


def test_a_form_outlasts_a_reload_and_its_draft_is_heard_and_edited(booth, app):
    panel = booth.tab("Listening tests").panel
    booth.button("New test").click()
    booth.box("Title").fill("Edited draft")
    booth.choose("MUSHRA")
    rows_of(booth).last.get_by_role("button", name="Remove").click()
    row, reference = rows_of(booth).first, panel.get_by_role("group", name="Reference")
    row.get_by_label("Source").select_option(label="Clips made elsewhere (zip)")
    upload(row, "Walrus.zip", rig.zip_of("Walrus", 2, s1=rig.CLIPPED))
    upload(reference, "true.zip", rig.zip_of("recorded", 2))
    panel.get_by_text("For a paid panel").click()
    booth.box("each listener's id").fill("PID")
    booth.box("Completion code").fill("C0DE")
    panel.get_by_label("Language of").select_option("Chinese")
    expect(panel.get_by_text(".zip: 2 clips")).to_have_count(2)
    booth.box("Sentences").fill("s1|One.\ns2|Two.")
    booth.reload()
    expect(reference).to_contain_text("true.zip: 2 clips")
    with booth.page.expect_response(lambda answer: answer.request.method == "POST") as made:
        booth.button("Make the clips").click()
    path = f"/api/listening/tests/{made.value.json()['id']}"

    booth.button("Leave out").click()
    expect(panel.get_by_text("Left out for every system: sentence s1.")).to_be_visible()
    panel.get_by_text("Hear every clip").click()
    with booth.page.expect_response(f"**{path}/clips/*") as heard:
        booth.button("Hear reference, sentence s2").click()
    assert heard.value.ok
    panel.get_by_role("list", name="Every clip").get_by_role("button", name="Put back").click()
    expect(panel.get_by_text("Doubtful: Walrus, sentence s1.")).to_be_visible()

    booth.button("Edit").click()
    upload(row, "Mended.zip", rig.zip_of("Walrus", 2))
    expect(row).to_contain_text("Mended.zip")
    booth.button("New test").click()
    expect(booth.box("Title")).to_have_value("")
    panel.get_by_role("button", name="Edited draft").click()
    booth.button("Edit").click()
    expect(row).to_contain_text("Mended.zip")
    booth.reload()
    expect(row).to_contain_text("Mended.zip")
    booth.button("Save and make the clips").click()
    expect(panel.get_by_text("All 4 clips are made, and none is doubtful.")).to_be_visible()
    plan = app.http.get(f"{path}/plan").json()
    kept = [plan[key] for key in ("title", "method", "listener_id", "completion", "language")]
    assert kept == ["Edited draft", "mushra", "PID", "C0DE", "zh"]
    app.http.delete(path).raise_for_status()


def test_a_wrong_value_in_a_folded_or_hidden_field_does_not_leave_the_buttons_dead(booth):
    panel = booth.tab("Listening tests").panel
    booth.button("New test").click()
    row, trials = rows_of(booth).first, panel.get_by_label("Most trials")
    row.get_by_label("Source").select_option("gepard")
    row.get_by_label("Seed").fill("-1")
    row.get_by_label("Source").select_option(label="Clips made elsewhere (zip)")
    row.get_by_label("Name", exact=True).fill("Mine")
    panel.get_by_text("Length").click()
    trials.fill("0")
    panel.get_by_text("Length").click()
    booth.button("Make the clips").click()
    expect(trials).to_be_focused()
    trials.fill("5")
    booth.button("Make the clips").click()
    expect(panel.get_by_text("Choose a zip for “Mine”.")).to_be_visible()


def test_a_test_that_is_deleted_elsewhere_no_longer_looks_open(booth, app):
    other, shown = (rig.open_test(app.http, method) for method in ("mos", "cmos"))
    panel = booth.tab("Listening tests").panel
    expect(booth.button("Copy link")).to_be_visible()
    app.http.delete(f"/api/listening/tests/{shown['id']}").raise_for_status()
    expect(panel.get_by_text("has been deleted")).to_be_visible()
    expect(booth.button("Copy link")).to_have_count(0)
    expect(panel.get_by_role("button", name="Marsupials")).to_have_count(1)
    app.http.delete(f"/api/listening/tests/{other['id']}").raise_for_status()
    booth.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(panel.get_by_role("button", name="Marsupials")).to_have_count(0)


def test_a_refusal_names_the_line_as_well_as_the_system(booth):
    panel = booth.tab("Listening tests").panel
    booth.button("New test").click()
    status = panel.get_by_role("form").locator("> [role=status]")
    booth.box("Sentences").fill("a|One.\nb|Two [pause 900s] three.")
    booth.button("Make the clips").click()
    expect(status).to_contain_text("”, sentence b: [pause 900s] is too long.")


def test_a_listeners_id_is_refused_in_words(booth):
    panel = booth.tab("Listening tests").panel
    booth.button("New test").click()
    panel.get_by_text("For a paid panel").click()
    booth.box("each listener's id").fill("?PID=")
    booth.button("Make the clips").click()
    status = panel.get_by_role("form").locator("> [role=status]")
    expect(status).to_contain_text("letters, digits")


def test_a_clip_that_has_no_sentence_is_named_until_it_gets_one(booth, app):
    panel = booth.tab("Listening tests").panel
    booth.button("New test").click()
    for place, (name, clips) in enumerate({"Walrus": 3, "Quokka": 2}.items()):
        row = rows_of(booth).nth(place)
        row.get_by_label("Source").select_option(label="Clips made elsewhere (zip)")
        upload(row, f"{name}.zip", rig.zip_of(name, clips))
        expect(row).to_contain_text(f"{name}.zip:")
    booth.box("Sentences").fill("s1|One.\ns2|Two.")
    booth.button("Make the clips").click()
    expect(panel.get_by_text("1 clip of “Walrus” (s3)")).to_be_visible()
    booth.button("Edit").click()
    upload(rows_of(booth).first, "Mended.zip", rig.zip_of("Walrus", 2))
    expect(rows_of(booth).first).to_contain_text("Mended.zip:")
    booth.button("Save and make the clips").click()
    expect(booth.button("Freeze and open")).to_be_visible()
    expect(panel.get_by_text("(s3)")).to_have_count(0)
