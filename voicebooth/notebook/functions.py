"""The four functions. Each does what the command of its name does."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput
from voicebooth.core.settings import Settings, load_settings, only_here
from voicebooth.listening import results
from voicebooth.listening.limits import MAX_RATINGS_FILE_MB
from voicebooth.listening.methods import Method
from voicebooth.listening.plans.plan import Lineup
from voicebooth.listening.plans.plan_input import load_as, parse_as
from voicebooth.listening.reports.report_html import render_html
from voicebooth.listening.scores.evaluating import evaluate_into
from voicebooth.listening.scores.scorer import Scorers
from voicebooth.listening.store import Store
from voicebooth.notebook.blocking import wait_for
from voicebooth.notebook.results import EvaluationResult, ListeningResult, Speech
from voicebooth.studio.audio.finish import Finish
from voicebooth.studio.batch import BatchResult, Options, Source, batch_into
from voicebooth.studio.batch.defaults import with_defaults
from voicebooth.studio.lines.line import Line
from voicebooth.studio.lines.reading import lines_of, read_list
from voicebooth.studio.lines.tables import read_file
from voicebooth.studio.storage.bucket.keeper import open_library
from voicebooth.studio.storage.files import protect_inputs
from voicebooth.studio.synthesis.base import CheckOptions, OnProgress, OnWait
from voicebooth.studio.synthesis.one_line import speaking
from voicebooth.studio.synthesis.opening import open_synthesizer
from voicebooth.studio.synthesis.orders import Orders, line_from
from voicebooth.studio.takes.export import AUDIO_FORMATS, format_to_write

File = str | PathLike[str]


def say(
    text: str,
    output: File | None = None,
    *,
    model: str = "piper",
    voice: str | None = None,
    reference: File | None = None,
    transcript: str = "",
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    loudness: float | None = None,
    rate: int | None = None,
    consent: bool = False,
    progress: OnProgress | None = None,
    **app_settings: Any,
) -> Speech:
    """Speak a text, and write it to `output` if that is given. No take is kept."""
    line = line_from(text, model, voice, reference, transcript, seed, settings or {})
    finish, chosen = Finish(loudness, rate), _settings(app_settings)
    if path := Path(output) if output else None:
        finish.check_format(format_to_write(path, AUDIO_FORMATS))
        protect_inputs([path], line.recordings.values(), chosen.data_dir)
    opening = open_synthesizer(chosen, _waits(progress), consent=consent)

    async def run() -> Speech:
        async with opening as speaker, speaking(speaker, chosen, line, CheckOptions()) as sound:
            if path:
                sound.write(path, format_to_write(path, AUDIO_FORMATS), finish)
            blocks, notes = finish.applied(sound.blocks, sound.facts.rate_hz)
            audio = Audio.joined([*blocks])
            sound.facts.warnings += notes
            return Speech(audio.samples, audio.rate_hz, sound.facts)

    return wait_for(run())


def batch(
    lines: File | Mapping[str, str] | Iterable[str],
    folder: File,
    *,
    model: str = "piper",
    voice: str | None = None,
    reference: File | None = None,
    transcript: str = "",
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    format: str = "wav",
    overwrite: bool = False,
    loudness: float | None = None,
    rate: int | None = None,
    consent: bool = False,
    progress: OnProgress | None = None,
    **app_settings: Any,
) -> BatchResult:
    """Speak a list's file, some sentences, or a mapping of id to sentence, into `folder`.

    A line that fails raises nothing, and is among the result's `failed`.
    """
    defaults = line_from("", model, voice, reference, transcript, seed, settings or {})
    source = Source(Path(lines) if isinstance(lines, str | PathLike) else None, overwrite)
    options, listed = Options(format, Finish(loudness, rate), source=source), _lines(lines)
    opening = open_synthesizer(_settings(app_settings), _waits(progress), consent=consent)

    async def run() -> BatchResult:
        async with opening as synthesizer, Orders(synthesizer) as orders:
            await orders.model(model)
            fill = partial(with_defaults, orders, defaults)
            return await batch_into(Path(folder), orders, fill, listed, options, progress or _quiet)

    return wait_for(run())


def evaluate(
    plan: File | Mapping[str, Any],
    folder: File,
    *,
    baseline: str | None = None,
    skip: Collection[str] = (),
    reuse: bool = False,
    consent: bool = False,
    progress: OnProgress | None = None,
    **app_settings: Any,
) -> EvaluationResult:
    """Score the systems of a plan, which is a YAML file or the same keys as a mapping."""
    chosen = _settings(app_settings)
    is_file = isinstance(plan, str | PathLike)
    lineup = load_as(Lineup, Path(str(plan))) if is_file else parse_as(Lineup, _plain(plan), Path())
    scorers = Scorers.of(chosen, [skip] if isinstance(skip, str) else skip)
    told = progress or _quiet, _waits(progress)
    run = evaluate_into(
        chosen,
        lineup,
        Path(folder),
        scorers,
        *told,
        consent=consent,
        reuse=reuse,
        baseline=baseline,
    )
    return EvaluationResult(Path(folder).absolute(), wait_for(run).summary)


def report(
    test: str | None = None,
    *,
    ratings: File | None = None,
    method: str | None = None,
    **app_settings: Any,
) -> ListeningResult:
    """The verdict on a listening test, by its id, or on a file of `ratings`."""
    if test and not (ratings or method):
        with open_library(only_here(_settings(app_settings))) as database:
            store = Store(database)
            found = store.get(test)
            summary = results.report_of(store, found)
            return ListeningResult(summary, render_html(summary, partial(store.frozen_clip, found)))
    if test or not ratings or (method and method.lower() not in [*Method]):
        raise InvalidInput(
            f"Give either a test's id, or `ratings` with a `method` from {', '.join(Method)}."
        )
    data, title = read_file(Path(ratings), MAX_RATINGS_FILE_MB), Path(ratings).stem
    summary = results.report_on_file(data, title, Method(method.lower()) if method else None)
    return ListeningResult(summary, render_html(summary))


def _settings(given: dict[str, Any]) -> Settings:
    for name in given.keys() - Settings.model_fields.keys():
        raise TypeError(f"There is no argument `{name}`. A model's own go in `settings`.")
    return load_settings(**given)


def _lines(lines: File | Mapping[str, str] | Iterable[str]) -> list[Line]:
    if isinstance(lines, str | PathLike):
        listed = read_list(Path(lines))
        for note in listed.notes:
            warnings.warn(note, stacklevel=3)
        return listed.lines
    if isinstance(lines, Mapping):
        return lines_of(
            ({"id": str(name), "text": _text(text)} for name, text in lines.items()), str
        )
    return lines_of(({"text": _text(text)} for text in lines), str)


def _text(cell: object) -> str:
    """A column of pandas has NaN for an empty cell, and may have numbers."""
    return "" if cell is None or cell != cell else str(cell)


def _plain(value: object) -> object:
    """As YAML would give it."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    return str(value) if isinstance(value, PathLike) else value


def _quiet(*_: object) -> None:
    """For a caller who wants no news."""


def _waits(progress: OnProgress | None) -> OnWait:
    return lambda reason: (progress or _quiet)(reason, 0, 0)
