"""Making takes in a studio, and reading them back."""

import base64
import io

import numpy as np
import soundfile

from voicebooth.core.people import OWNER
from voicebooth.studio.order import Order
from voicebooth.studio.takes.timeline import Timeline


def start(studio, model, text, seed=None, person=OWNER, **settings):
    return studio.start(person, Order(model=model, text=text, settings=settings, seed=seed))


async def make(studio, model, text, **options):
    return await start(studio, model, text, **options).wait()


def resume(studio, take_id, person=OWNER):
    return studio.resume(person, studio.take(person, take_id, verify=True))


def samples_of(studio, take, start=0):
    pcm = b"".join(audio.pcm16() for audio in Timeline(take, studio.takes).audio(start))
    return np.frombuffer(pcm, "<i2")


def sent_clip(data_url):
    """The 16-bit samples and the rate of a clip as an engine received it."""
    return soundfile.read(io.BytesIO(base64.b64decode(data_url.partition(",")[2])), dtype="int16")


def give_words(studio, position, number, words):
    """As 70907ab stored a version that was made from edited words."""
    with studio.database.writing() as db:
        query = "UPDATE versions SET text = ? WHERE position = ? AND number = ?"
        db.execute(query, (words, position, number))
