"""Every English text that can reach a listener's page has its Chinese."""

import ast
import re
from html.parser import HTMLParser

import pytest
from pydantic import ValidationError

from tests.support.app import ROOT
from voicebooth.api.routes.listener import Joining
from voicebooth.core.errors import explain_invalid
from voicebooth.listening.methods import Method
from voicebooth.listening.plans.questions import QUESTIONS, TOLD_QUESTIONS

PAGE = ROOT / "voicebooth/listening/panel/page"
STRING = re.compile(r'//.*|"((?:[^"\\\n]|\\.)*)"|`([^`]*)`')
NOT_SHOWN = {"Content-Type", "English"}
NOT_FOR_LISTENERS = {"A test can be previewed once it is frozen.", "There is no such file."}


def read(path):
    return path.read_text(encoding="utf-8")


def strings_in(script):
    for quoted, template in STRING.findall(script):
        yield from strings_in(" ".join(re.findall(r"\$\{(.*?)\}", template))) if template else ()
        if text := quoted or re.sub(r"\$\{.*?\}", "{}", template):
            yield text


def in_scripts():
    """Whatever is given to `say`, and any other string that reads like words."""
    for script in (read(path) for path in PAGE.glob("*.js") if path.name != "chinese.js"):
        yield from re.findall(r'\bsay\(\s*"([^"]+)"', script)
        yield from (s for s in strings_in(script) if re.search(r"^[A-Z][a-z]|[a-z] | [a-z]", s))


def in_html():
    texts, parser = [], HTMLParser()
    parser.handle_data = texts.append
    parser.handle_starttag = lambda _, attributes: texts.extend(
        value for name, value in attributes if name in ("aria-label", "placeholder", "title", "alt")
    )
    parser.feed(read(PAGE / "listen.html"))
    return [" ".join(text.split()) for text in texts if re.search("[A-Za-z]", text)]


def sentences_in(path, function=None):
    """The whole sentences among a module's strings, other than its docstrings."""
    tree = ast.parse(read(ROOT / path))
    if function:
        (tree,) = (node for node in ast.walk(tree) if getattr(node, "name", "") == function)
    nodes = [tree]
    for node in nodes:
        if isinstance(node, ast.JoinedStr | ast.Constant):
            parts = getattr(node, "values", [node])
            text = "".join(str(p.value) if isinstance(p, ast.Constant) else "{}" for p in parts)
            yield from re.findall(r"^[A-Z][a-z]* .*[.?]$", text)
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            nodes += ast.iter_child_nodes(node)


def from_the_app():
    for path in (ROOT / "voicebooth/listening/panel").glob("*.py"):
        yield from sentences_in(path)
    yield from sentences_in("voicebooth/api/routes/listener.py")
    yield from sentences_in("voicebooth/listening/store.py", "by_link")
    yield from sentences_in("voicebooth/core/errors.py", "writing_to_disk")
    yield from (s for s in sentences_in("voicebooth/api/middleware/logs.py") if "failed" in s)
    with pytest.raises(ValidationError) as blank:
        Joining(name=" ")
    yield re.sub(r"\d+", "{}", explain_invalid(blank.value, "Your answer").message)
    yield from (question for asked in QUESTIONS.values() for question in asked.values())
    yield from TOLD_QUESTIONS.values()
    yield from (label for method in Method for label in method.facts.labels)


def test_every_text_has_a_translation_and_every_translation_a_text():
    strings = list(strings_in(read(PAGE / "chinese.js")))
    chinese = dict(zip(strings[::2], strings[1::2], strict=True))
    english = {*in_scripts(), *in_html(), *from_the_app()} - NOT_SHOWN - NOT_FOR_LISTENERS

    assert english == set(chinese)
    for text, translated in chinese.items():
        assert re.search("[一-鿿]", translated), text
        assert not re.search("[a-z]", translated), text
        assert translated.count("{}") == text.count("{}"), text
