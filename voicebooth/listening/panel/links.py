"""The id that a paid panel puts in each listener's link."""

from urllib.parse import parse_qsl

import regex

from voicebooth.core.errors import InvalidInput
from voicebooth.listening.plans.plan import Plan

# Prolific's, Mechanical Turk's, and one for links that the owner writes.
ID_PARAMETERS = ("PROLIFIC_PID", "workerId", "listener")
MAX_ID_CHARS = 128

_ID = regex.compile(r"(?=.*\w)[\w .@+=:~'-]+")
_PLACEHOLDER = regex.compile(r"[{}\[\]<>%$]")
_TASK_NOT_ACCEPTED = ("assignmentid", "ASSIGNMENT_ID_NOT_AVAILABLE")


def id_in(query: str, plan: Plan) -> str | None:
    """None if the listener is to give a name. A link that should hold an id but cannot, fails."""
    given = [
        (name.casefold(), value.strip()) for name, value in parse_qsl(query, keep_blank_values=True)
    ]
    if _TASK_NOT_ACCEPTED in given:
        raise InvalidInput("Accept the task first, and then open its link again.")
    wanted = [
        name.casefold() for name in ([plan.listener_id] if plan.listener_id else ID_PARAMETERS)
    ]
    values = [value for parameter in wanted for name, value in given if name == parameter]
    if not values and not plan.listener_id:
        return None
    # A panel may add its own parameter after one that the owner left unfilled.
    unfilled = [v for v in values if _PLACEHOLDER.search(v) or v.casefold() in wanted]
    filled = [value for value in values if value and value not in unfilled]
    if filled:
        return _checked(filled[0])
    if unfilled:
        raise InvalidInput(
            "This link has a placeholder where your id should be. Open the test from the site "
            "that sent you, or tell whoever runs it."
        )
    raise InvalidInput(
        "This link does not hold your id. Open the test from the site that sent you, "
        "or tell whoever runs it."
    )


def _checked(listener_id: str) -> str:
    if len(listener_id) > MAX_ID_CHARS or not _ID.fullmatch(listener_id):
        raise InvalidInput(
            f"The id in this link is over {MAX_ID_CHARS} characters long, or has signs that an "
            "id cannot have. Tell whoever runs the test."
        )
    return listener_id
