"""A finished evaluation of tones, laid out as the page's are, without running any scorer."""

import hashlib

from tests.listening import rig
from voicebooth.listening.plans.plan import Lineup
from voicebooth.listening.scores.comparing import sheet_of
from voicebooth.listening.scores.result import REPORT, RESULT, Evaluation, ScoredClip, Summary
from voicebooth.listening.scores.store import Evaluations

NAMES = ("Walrus", "Quokka")


def evaluated(database, sentences, replaced=None, **plan):
    """`replaced` gives a line's file, by its id, in place of each system's own tone."""
    systems = [{"name": name, "model": "piper"} for name in NAMES]
    lineup = Lineup.model_validate({"sentences": sentences, "systems": systems} | plan)
    stored, clips = Evaluations(database).add(lineup), []
    for name in NAMES:
        (stored.folder / name).mkdir(parents=True)
        for item in lineup.sentences:
            data = (replaced or {}).get(item.id) or rig.clip(**rig.SOURCES[name])
            (stored.folder / name / f"{item.id}.wav").write_bytes(data)
            digest = hashlib.sha256(data).hexdigest()
            clips.append(ScoredClip(system=name, item=item.id, sha256=digest))
    told = {"title": lineup.title, "verdict": [], "notes": []}
    summary = Summary(**dict(sheet_of(clips, NAMES, {})) | told)
    folders = {name: name for name in NAMES}
    result = Evaluation(summary=summary, plan=lineup, folders=folders, clips=clips)
    (stored.folder / REPORT).write_text("<style></style><article></article>")
    (stored.folder / RESULT).write_text(result.model_dump_json(), encoding="utf-8")
    return stored
