"""A Markdown parser that takes for prose whatever a writer more likely meant as prose.

CommonMark has no errors, so a scene break opens a code block and a line of dialogue defines a link.
Each rule here declines such a case, or else hands over to markdown-it's own rule.
"""

import re

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from voicebooth.studio.script import html_tags
from voicebooth.studio.script.marks import ADDRESS, FOOTNOTE_MARK, TABLE_RULE, VERBATIM, cells
from voicebooth.studio.script.ssml import SSML_TAG
from voicebooth.studio.script.tags import TAG

# markdown-it drops the rest of a file at a depth of 20.
_DEEPEST = 16
_INTERRUPTS = ["paragraph", "reference", "blockquote", "list"]
# In round brackets after a label, a bare path or file name is an address too.
_LINK_TARGET = re.compile(rf"{ADDRESS}|$|#|[\w%.-]++/|[^#]*\w\.[A-Za-z]\w{{1,3}}(?:#|$)")
_DEFINITION = re.compile(rf"\[(?!\^)[^\[\]]+\]:\s*<?{ADDRESS}")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)[ \t]*([^`]*)")
_LANGUAGE = re.compile(r"[a-z][\w+#.-]*(?: .*[={].*)?|\{.*\}")
_CODE_LINE = re.compile(r"[{}]\s*$|\w\(.*[):;]\s*$|\w ?[-+:]?= ?\S|^\s*(?:\$ |//|#!|</?\w+>)| --\w")
_HIDDEN_START = re.compile(r"(?i)(?<!`)<(?:!--|script\b|style\b|svg\b)")
_COMMENT_START = re.compile("<!--")
_WIKI_LINK = re.compile(r"(!?)\[\[(?:([^\[\]|\n]{1,200})\|)?([^\[\]\n]{1,200})\]\](?!\()")
# As in 5*3*2, (a+b)*c, 2**8 and *.txt.
_OPERATOR = re.compile(r"(?<=[^\W_]|[)%])\*++(?=[^\W_]|[($€£]|[-.]\d)|(?<!\S)\*(?=\.\w)")
_NAME = re.compile(r"__\w{1,40}__(?=\.\w|\()")


class ProseParser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark")
        # Indented lines are more often prose than code.
        self.enable("strikethrough").disable(["code", "html_block"])
        blocks, inlines = self.block.ruler, self.inline.ruler
        blocks.before("fence", "too_deep", _too_deep)
        blocks.before("fence", "rows", _rows, {"alt": ["paragraph", "reference"]})
        blocks.before("lheading", "hidden", _hidden_lines, {"alt": ["paragraph", "reference"]})
        blocks.at("fence", _fence, {"alt": _INTERRUPTS})
        blocks.at("blockquote", _quotation, {"alt": _INTERRUPTS})
        blocks.at("reference", _definition)
        inlines.before("strikethrough", "as_typed", _as_typed)
        inlines.before("link", "notes", _wiki_link_or_footnote)
        inlines.before("autolink", "ssml", _ssml)
        inlines.after("link", "tag", _our_tag)
        inlines.at("html_inline", _html)

    def validateLink(self, url: str) -> bool:
        return bool(_LINK_TARGET.match(url))


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _push_words(state: StateBlock, source: str) -> None:
    token = state.push("inline", "", 0)
    token.content, token.children = source, []


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level > _DEEPEST and rules_block.paragraph(state, start, end, silent)


def _quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    is_comparison = re.match(r">[\d=]", _line(state, start))
    return not is_comparison and rules_block.blockquote(state, start, end, silent)


def _definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    has_address = _DEFINITION.match(state.src, state.bMarks[start] + state.tShift[start])
    return bool(has_address) and rules_block.reference(state, start, end, silent)


def _rows(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table. markdown-it's own rule drops the cells that have no heading."""
    if start + 1 >= end or not TABLE_RULE.fullmatch(_line(state, start + 1)):
        return False
    if "|" not in _line(state, start):
        return False
    if not silent:
        state.line = start
        while state.line < end and "|" in (row := _line(state, state.line)):
            state.push("tr_open", "tr", 1)
            for cell in [] if TABLE_RULE.fullmatch(row) else cells(row):
                _push_words(state, cell)
            state.push("tr_close", "tr", -1)
            state.line += 1
    return True


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Code, if it is closed and is not a scene between two `~~~`."""
    if not (opening := _FENCE.fullmatch(_line(state, start).rstrip())):
        return False
    marks, label = opening.groups()
    if silent:
        return True
    names_language = bool(_LANGUAGE.fullmatch(label))
    # Only the next fence is looked at, so one that was left open cannot borrow a later one's end.
    following = re.compile(rf"(?m)^[ \t>]*+({marks[:8]}{marks[0]}*+)(.*)")
    closing = following.search(state.src, state.eMarks[start])
    if closing and len(closing[1]) >= len(marks) and not closing[2].strip():
        body = state.src[state.eMarks[start] : closing.start()]
        if marks[0] == "`" or names_language or (not label and _looks_like_code(body)):
            return rules_block.fence(state, start, end, silent)
    if not names_language:
        _push_words(state, label.strip("~ "))
    state.line = start + 1
    return True


def _looks_like_code(body: str) -> bool:
    lines = [line[:200] for line in body.split("\n") if line.strip()]
    return 2 * sum(bool(_CODE_LINE.search(line)) for line in lines) > len(lines)


def _hidden_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keeps the lines of a comment or a script in one block, even past a blank one."""
    last, reach = start, state.bMarks[start]
    while opening := _HIDDEN_START.search(state.src, reach, state.eMarks[last]):
        hidden = html_tags.HIDDEN.match(state.src, opening.start())
        reach = (hidden or opening).end()
        while last + 1 < end and state.eMarks[last] < reach:
            last += 1
    if last > start and not silent:
        _push_words(state, state.getLines(start, last + 1, state.blkIndent, False))
        state.line = last + 1
    return last > start


def _take(state: StateInline, match: re.Match[str], silent: bool, kind: str, words: str) -> bool:
    if not silent:
        state.push(kind, "", 0).content = words
    state.pos = match.end()
    return True


def _as_typed(state: StateInline, silent: bool) -> bool:
    for pattern in (VERBATIM, _OPERATOR, _NAME):
        match = pattern.match(state.src, state.pos, state.posMax)
        if match and not (pattern is _OPERATOR and _ends_emphasis(state, match)):
            return _take(state, match, silent, "text", match[0])
    return False


def _ends_emphasis(state: StateInline, stars: re.Match[str]) -> bool:
    """As in `**Step**2` and `*un*real`, but not in `*it is 5*3 now*`."""
    around = state.src[max(0, stars.start() - 1) : stars.end() + 1]
    if not state.delimiters or (around[0].isdigit() and around[-1].isdigit()):
        return False
    last = state.delimiters[-1]
    is_open = last.marker == ord("*") and not last.close and last.length == len(stars[0])
    return is_open and (last.length > 1 or " " not in state.pending[-80:])


def _ssml(state: StateInline, silent: bool) -> bool:
    """It looks like HTML, and is kept to be followed. `<sub>` with no alias is HTML's."""
    match = SSML_TAG.match(state.src, state.pos, state.posMax)
    if not match or (
        match[0] == "</sub>" and "<sub alias" not in state.src[max(0, state.pos - 500) : state.pos]
    ):
        return False
    return _take(state, match, silent, "text", match[0])


def _our_tag(state: StateInline, silent: bool) -> bool:
    match = None if silent else TAG.match(state.src, state.pos, state.posMax)
    return bool(match and match[3] and _take(state, match, silent, "text", match[0]))


def _wiki_link_or_footnote(state: StateInline, silent: bool) -> bool:
    # Asked silently, a rule that takes a bracket would spoil the link around it.
    if silent:
        return False
    if mark := FOOTNOTE_MARK.match(state.src, state.pos, state.posMax):
        return _take(state, mark, silent, "footnote_mark", "")
    if not (link := _WIKI_LINK.match(state.src, state.pos, state.posMax)):
        return False
    if link[1] and re.search(r"\.\w{3,4}$", link[2] or link[3]):
        return _take(state, link, silent, "image", "")
    return _take(state, link, silent, "wiki_alias" if link[2] else "text", link[1] + link[3])


def _html(state: StateInline, silent: bool) -> bool:
    if hidden := html_tags.HIDDEN.match(state.src, state.pos, state.posMax):
        kind = "comment" if hidden["comment"] else "script" if hidden["code"] else "html"
        return _take(state, hidden, silent, kind, "")
    if unclosed := _COMMENT_START.match(state.src, state.pos, state.posMax):
        return _take(state, unclosed, silent, "text", "")
    tag = html_tags.TAG.match(state.src, state.pos, state.posMax)
    if not (tag and html_tags.is_html(tag, state.env["closed_elements"])):
        return False
    kind = "image" if tag["name"].lower() == "img" else "html"
    return _take(state, tag, silent, kind, html_tags.gap_for(tag))
