"""The settings at the top of a Markdown file, told from a first scene between two rules."""

import re

_FENCED = re.compile(r"(?s)\s*+(---|\+\+\+)[^\S\n]*+(\n.*?)??\n(?:\1|\.\.\.)[^\S\n]*+(?:\n|\Z)")
# Shapes of lines, since much front matter is not valid YAML: `title: Dune: Part Two`.
_SETTING = re.compile(r"[\"']?(\w[\w .:/-]{0,40}?)[\"']?[^\S\n]*+(?::(?!\S)|[=：])(.*)")
_CONTINUATION = re.compile(r"\s|[-#\[\]{}]|\"\"\"|$")
_USUAL_KEYS = re.compile(
    r"(?i)(?:sub)?title|authors?|date|tags|categor(?:y|ies)|description|summary|layout|slug|draft"
    r"|keywords|aliases|lang(?:uage)?|created|updated|status|标题|作者|日期|标签"
)
_SENTENCE_END = re.compile(r"[.!?…。！？]\s*$")


def after_front_matter(source: str) -> str | None:
    """The rest of the file, or `None` if it has no front matter."""
    if not (fenced := _FENCED.match(source)):
        return None
    lines = (fenced[2] or "").split("\n")
    settings = [_SETTING.match(line) for line in lines if not _CONTINUATION.match(line)]
    if all(settings) and any(map(_is_not_dialogue, filter(None, settings))):
        return source[fenced.end() :]
    return None


def _is_not_dialogue(setting: re.Match[str]) -> bool:
    key, value = setting.groups()
    return bool(_USUAL_KEYS.fullmatch(key)) or (
        key[0].islower() and not _SENTENCE_END.search(value)
    )
