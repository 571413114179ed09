"""`voicebooth detect`."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from voicebooth.cli.terminal import print_lines
from voicebooth.core.errors import InvalidInput
from voicebooth.studio.watermark.detector import detect_in_file


def detect(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Audio or video files.")],
    as_json: Annotated[bool, Option("--json", help="Print a list as JSON.")] = False,
) -> None:
    """Say whether each file bears the watermark. Finding none proves nothing."""
    rows = []
    for file in files:
        rows.append(row := {"file": str(file)} | _answer(file))
        if not as_json and "error" not in row:
            verdict = "marked" if row["marked"] else "no mark found"
            print_lines(f"{file}: {verdict} (confidence {row['confidence']:.2f})")
    if as_json:
        print(json.dumps(rows, indent=2))
    if failures := [f"{row['file']}: {row['error']}" for row in rows if "error" in row]:
        raise InvalidInput("\n".join(failures))


def _answer(file: Path) -> dict[str, Any]:
    try:
        return asdict(detect_in_file(file, longest_s=math.inf))
    except InvalidInput as error:
        reason = error.message
    except OSError as error:
        reason = f"{error.strerror or error}."
    return {"marked": None, "confidence": None, "error": reason}
