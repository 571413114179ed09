"""The route that looks for the watermark in a file. The file is not kept."""

import shutil
from functools import partial

from fastapi import APIRouter, Request

from voicebooth.api.dependencies import Asker, TheStudio
from voicebooth.api.leaving import while_connected
from voicebooth.api.uploads import uploaded_file
from voicebooth.studio.watermark.detector import Detection, detect_in_file
from voicebooth.studio.workers import WithImports

router = APIRouter(prefix="/api", include_in_schema=False)


@router.post("/detect")
async def detect(request: Request, person: Asker, studio: TheStudio) -> Detection:
    limits, path = studio.settings, studio.scratch.temporary_folder() / "upload"
    job = WithImports(("av",), partial(detect_in_file, path, limits.recording_s_for(person)))
    try:
        async with (
            uploaded_file(request, limits.upload_mb_for(person), path),
            while_connected(request),
        ):
            return await studio.workers.run(person, job)
    finally:
        shutil.rmtree(path.parent, ignore_errors=True)
