"""docs/reference/settings.md stays in step with the code. A failure shows the row to paste."""

import pytest

from tests.support.app import ROOT
from voicebooth.core.limits import DEEPEST_JSON, MOST_JSON_MARKS, READS_PER_WORK
from voicebooth.core.settings import Settings

PAGE = ROOT / "docs" / "reference" / "settings.md"


def row_of(name):
    field = Settings.model_fields[name]
    default = "see below" if field.default_factory else field.default
    if default in (None, "", []):
        default = "none"
    shown = default if isinstance(default, str) else str(default).lower()
    return f"| `VOICEBOOTH_{name.upper()}` | {shown} | {field.description} |"


def test_the_table_has_every_setting_with_its_default_and_no_other():
    lines = PAGE.read_text(encoding="utf-8").splitlines()
    rows = [line for line in lines if line.startswith("| `VOICEBOOTH_")]
    assert sorted(rows) == sorted(map(row_of, Settings.model_fields))


@pytest.mark.parametrize(
    "fact",
    [f"nested {DEEPEST_JSON} deep", f"{MOST_JSON_MARKS:,} values", f"{READS_PER_WORK} times"],
)
def test_the_fixed_limits_are_stated(fact):
    assert fact in PAGE.read_text(encoding="utf-8")
