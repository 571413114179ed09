"""Our copy of an engine's log: recent lines only, and nothing that people said or sent."""

import re
from collections import deque

from voicebooth.runtime.gpu.causes import SEE_LOG, Cause, cause_in

_KEPT_LINES = 200
_LONGEST_LINE = 1000
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Quoting differs from line to line, so everything after such a field goes.
_PRIVATE_FIELD = re.compile(
    r"""(\b(?:extra_params|extra_args|additional_information|emo_audio|emo_text|ref_audio|ref_text
    |instructions|input|input_value|text|prompt|prompt_token_ids)['"]?\s*[:=]).*""",
    re.VERBOSE,
)
# Some forty lines of figures follow each request, and would soon push all else out.
_FIGURES = re.compile(r"\[stats\.py:\d+\]")
_STAGES_ERROR = re.compile(r"\[stage_engine_core_proc\.py:\d+\] (\w[\w.]*(?:Error|Exception)\b.*)")
_PRIVATE_VALUE = re.compile(r"data:\w+/\S+|[A-Za-z0-9+/]{120,}=*|\bhf_[A-Za-z0-9]{20,}")


class EngineLog:
    def __init__(self) -> None:
        self._lines: deque[str] = deque(maxlen=_KEPT_LINES)
        self._unfinished = b""
        # Noted as lines arrive, because tracebacks soon push the telling one out.
        self.causes: set[Cause] = set()
        # The error of which a stage died, in its own words.
        self.stages_error = ""

    def forget_causes(self) -> None:
        self.causes.clear()
        self.stages_error = ""

    def feed(self, output: bytes) -> None:
        *lines, unfinished = re.split(rb"[\r\n]", self._unfinished + output)
        self._unfinished = unfinished[:_LONGEST_LINE]
        for line in lines:
            self.add(line[:_LONGEST_LINE].decode(errors="replace"))

    def add(self, line: str) -> None:
        if _FIGURES.search(line):
            return
        line = _PRIVATE_FIELD.sub(r"\1 [removed]", _COLOURS.sub("", line))
        if line := _PRIVATE_VALUE.sub("[removed]", line).rstrip():
            self._lines.append(line)
            if cause := cause_in(line):
                self.causes.add(cause)
            if error := _STAGES_ERROR.search(line):
                self.stages_error = error[1]

    @property
    def crash_advice(self) -> str:
        """For the owner alone."""
        return f"A stage died of {self.stages_error}" if self.stages_error else SEE_LOG

    def tail(self, count: int = _KEPT_LINES) -> list[str]:
        return list(self._lines)[-count:]
