"""Which listeners are left out of the results, and why. Their ratings stay stored."""

import pandas as pd

from voicebooth.listening.methods import Method, is_mid_anchor, role_of
from voicebooth.listening.reports.ratings import Ratings

_NEAR_PERFECT = 90
_MOST_ITEMS_MISSED = 0.15
_MOST_LISTENERS_FOOLED = 0.25


def screen(ratings: Ratings) -> dict[str, str]:
    """The reason for each listener who is dropped, in the order in which they first appear."""
    findings = [ratings.excluded]
    if ratings.method is Method.MUSHRA:
        findings += [_missed_reference(ratings.frame), _overrated_anchor(ratings.frame)]
    reasons = {
        listener: "; ".join(found[listener] for found in findings if listener in found)
        for listener in ratings.frame["listener"].unique()
    }
    return {listener: reason for listener, reason in reasons.items() if reason}


def _missed_reference(frame: pd.DataFrame) -> dict[str, str]:
    names = [name for name in frame["system"].unique() if role_of(name) == "reference"]
    rated = frame[frame["system"].isin(names)]
    return _too_often(
        rated.assign(missed=rated["score"] < _NEAR_PERFECT),
        f"scored the hidden reference under {_NEAR_PERFECT}",
    )


def _overrated_anchor(frame: pd.DataFrame) -> dict[str, str]:
    names = [name for name in frame["system"].unique() if is_mid_anchor(name)]
    rated = frame[frame["system"].isin(names)]
    rated = rated.assign(missed=rated["score"] > _NEAR_PERFECT)
    # Where many listeners are fooled, the anchor was not degraded enough on that item.
    fair = rated.groupby("item")["missed"].transform("mean") <= _MOST_LISTENERS_FOOLED
    return _too_often(rated[fair], f"scored the 7 kHz anchor over {_NEAR_PERFECT}")


def _too_often(rated: pd.DataFrame, what: str) -> dict[str, str]:
    counts = rated.groupby("listener")["missed"].agg(["sum", "size"])
    return {
        str(listener): f"{what} on {missed} of {total} items"
        for listener, missed, total in counts.itertuples()
        if missed / total > _MOST_ITEMS_MISSED
    }
