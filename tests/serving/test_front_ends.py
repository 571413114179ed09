"""Our requests, as they reach the engine, go through vLLM-Omni's text front ends for IndexTTS."""

import json
import subprocess
from pathlib import Path

import pytest
import regex

from tests.support.readings import is_read_as
from tests.support.real_engine.launch import look_up
from tests.support.speaking import hear_from, make_request

pytestmark = pytest.mark.engine

PROBE = Path(__file__).parents[1] / "support/real_engine/probes/front_ends.py"
# A text, its language, and what must come out.
CASES = [
    ("“Don’t,” she said; it’s Zoë’s café…", "en", "don't.*she said it's zo.'s caf"),
    ("Flight 25 departs Los Angeles soon.", "en", "flight twenty five departs"),
    ("Print 20 copies on A4 paper.", "en", "twenty copies on a ?four"),
    ("3, 2, 1!", "en", "three two one"),
    ("It costs £12.50 (plus 5%).", "en", "twelve pounds fifty pence.*five percent"),
    ("雨停了。", "zh", "雨停了"),
    ("这座塔有1300年历史，请拨打119。", "zh", "一千三百年历史.*幺幺九"),
    ("請做出你的xuan3 ze2。", "zh", "请做出你的xvan3 ze2"),
    ("我们用 Python 写了2个程序。", "zhen", "python写了两个"),
    ("Tengo 21 peces en casa.", "es", "veintiún peces"),
    ("りんごを3個ください。", "ja", "三個"),
    ("عندي 3 كتب في البيت.", "ar", "ثلاث"),
]
SCRIPTS = {"en": "Latin", "es": "Latin", "ar": "Arabic"}


def squeezed(text):
    """Both front ends put spaces between Chinese and Japanese words."""
    return regex.sub(r" ?([\p{Han}\p{Hiragana}]) ?", r"\1", text)


@pytest.fixture
def through_the_front_end(real_engines, warm_vllm, tmp_path):
    async def run(model, texts, **fields):
        engine, arrived = real_engines[model], []
        for text in texts:
            assert (await hear_from(engine, make_request(model, text, **fields))).finished
            names = ("text", "lang", "text_normalization")
            arrived.append({n: look_up(engine.requests[-1], f"information.{n}.0") for n in names})
        (tmp_path / "in.json").write_text(json.dumps({"model": model, "requests": arrived}))
        command = [*warm_vllm.command, "python", PROBE.read_text(encoding="utf-8")]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert (tmp_path / "out.json").exists(), done.stderr.decode()[-4000:]
        return zip(arrived, json.loads((tmp_path / "out.json").read_text()), strict=True)

    return run


async def test_indextts_2_meets_no_unknown_token(through_the_front_end):
    cases = [case for case in CASES if case[1] in ("en", "zh", "zhen")]
    results = await through_the_front_end("indextts-2", [text for text, *_ in cases])
    for (_, _, pattern), (_, out) in zip(cases, results, strict=True):
        assert out["unknown"] == 0, out
        assert is_read_as(squeezed(out["words"]), pattern), out


async def test_indextts_25_reads_each_text_in_its_own_language(through_the_front_end):
    results = await through_the_front_end("indextts-2.5", [text for text, *_ in CASES])
    for (_, language, pattern), (arrived, out) in zip(CASES, results, strict=True):
        assert arrived["lang"] == language
        assert is_read_as(squeezed(out["words"]), pattern), out
        if script := SCRIPTS.get(language):
            assert not regex.search(rf"\d|(?!\p{{{script}}})\p{{L}}", out["words"]), out


async def test_without_our_reading_indextts_2_meets_unknown_tokens(through_the_front_end):
    results = await through_the_front_end("indextts-2", ["“Don’t.”", "雨停了。"], reading="off")
    assert all(out["unknown"] for _, out in results)


async def test_without_our_reading_indextts_25_says_chinese_numerals(through_the_front_end):
    [(arrived, out)] = await through_the_front_end("indextts-2.5", ["3, 2, 1!"], reading="off")
    assert (arrived["lang"], out["words"][0]) == ("en", "三")
