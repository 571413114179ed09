"""Whether a model keeps one voice from the first segment of a take to the last."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from voicebooth.core.audio import Audio
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.settings import Settings
from voicebooth.listening.scores.scorer import Scorer, Scorers, open_scorer
from voicebooth.listening.scores.worker import Question
from voicebooth.runtime.pool import EnginePool
from voicebooth.studio.order import Order
from voicebooth.studio.storage.bucket.keeper import open_library
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.base import CheckOptions, Spoken
from voicebooth.studio.synthesis.local import LocalSynthesizer

# Each is one segment. They are long, because the likeness of short clips is unsteady.
TAKE_TEXT = "\n\n".join(
    (
        "The ferry left the harbour a little after seven and turned north along the empty coast.",
        "Most of the passengers went below for breakfast while a few of us stayed out in the wind.",
        "By the middle of the morning we could see the island and the white houses above its bay.",
        "A man with a yellow dog was waiting on the pier to show us the way up to the old farm.",
    )
)
# Between one speaker's and two speakers' scores by Resemblyzer. The guide to `doctor` has them.
SAME_VOICE = 0.8


class VoiceCheck:
    def __init__(self, studio: Studio, scorer: Scorer | None) -> None:
        self._synthesizer = LocalSynthesizer(studio)
        self._scorer = scorer
        # The scorer's own trouble is no fault of a model's.
        self.problem = None if scorer else "Voices were not compared. For that, run `make score`."

    async def take(self, order: Order) -> tuple[Audio, Spoken]:
        """Made as a user's is, so later segments of a designed voice are cloned from the first."""
        order = order.model_copy(update={"unmarked": True})
        async with self._synthesizer.speak(order, CheckOptions(mend=False)) as sound:
            return sound.whole(), sound.facts

    async def likeness(self, audio: Audio, facts: Spoken) -> float | None:
        """That of the two segments which are least alike, if it can be told."""
        if not self._scorer or any(finding.kind == "silent" for finding in facts.findings):
            return None
        rate_hz = audio.rate_hz
        spans = (slice(round(c.start_s * rate_hz), round(c.end_s * rate_hz)) for c in facts.cues)
        clips = [Audio(audio.samples[span], rate_hz).wav() for span in spans]
        try:
            answers = [
                await self._scorer.ask(one, [Question("likeness", reference=other)])
                for one, other in combinations(clips, 2)
            ]
        except VoiceboothError as error:
            self.problem = f"Not every voice was compared. {error.message}"
            return None
        return min((float(answer["likeness"]) for answer in answers), default=None)


@asynccontextmanager
async def open_voice_check(settings: Settings, pool: EnginePool) -> AsyncIterator[VoiceCheck]:
    """With a library of its own, since the user's may be damaged."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        apart = settings.model_copy(update={"data_dir": folder, "bucket_dir": None})
        studio = Studio(apart, stack.enter_context(open_library(apart)), pool)
        stack.push_async_callback(studio.close)
        scorer = None
        if not Scorers.absence():
            scorers = Scorers(("likeness",), whisper="off", likeness="")
            scorer = await stack.enter_async_context(open_scorer(folder, scorers))
        yield VoiceCheck(studio, scorer)
