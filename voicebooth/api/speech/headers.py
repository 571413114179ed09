"""What a reply's headers say about its speech. They are ASCII and short, whatever the text."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from voicebooth.studio.takes.take import Take

# By default, nginx has 4 KB for all of a reply's headers.
LONGEST_LIST = 1200


def naming(**facts: object) -> dict[str, str]:
    given = {name.title(): str(value) for name, value in facts.items() if value is not None}
    return {f"X-Voicebooth-{name}": quote(value) for name, value in given.items()}


def warning_headers(warnings: Sequence[str], left_out: Sequence[str]) -> dict[str, str]:
    headers = _listing("Warning", warnings) if warnings else {}
    return headers | ({"X-Voicebooth-Left-Out": ", ".join(left_out)} if left_out else {})


def finding_headers(findings: Sequence[dict[str, Any]]) -> dict[str, str]:
    """Sent even when there are none, so that a script can tell a sound take from an old server."""
    return _listing("Finding", findings)


def findings_of(take: Take) -> list[dict[str, Any]]:
    return [
        {"segment": part.position, "kind": finding.kind, "message": finding.message}
        for part in take.parts
        for finding in part.findings
    ]


def _listing(name: str, items: Sequence[object]) -> dict[str, str]:
    """As many as fit, in JSON, and how many there are in all."""
    shown: list[str] = []
    room = LONGEST_LIST - len("[]")
    for item in items:
        encoded = _shortened(item) if isinstance(item, str) else json.dumps(item)
        if (room := room - len(encoded) - len(",")) < 0:
            break
        shown.append(encoded)
    return {
        f"X-Voicebooth-{name}s": f"[{','.join(shown)}]",
        f"X-Voicebooth-{name}-Count": str(len(items)),
    }


def _shortened(message: str) -> str:
    """A message may quote the text, and one escaped character takes up to twelve bytes."""
    while len(encoded := json.dumps(message)) > LONGEST_LIST // 3:
        message = message[: len(message) * 3 // 4] + "…"
    return encoded
