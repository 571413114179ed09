"""The Pronunciations tab."""

from difflib import SequenceMatcher
from html import escape
from typing import Any

import gradio as gr

from voicebooth.extend import Pronunciation, Studio, asker, html

MOST_SHOWN = 200

Updates = dict[Any, Any]

_HEADING = (
    '<div class="vb-heading"><h2>Pronunciations</h2></div>'
    '<p class="vb-muted">Every model says these words your way. Nobody else sees your list.</p>'
)
_HINT = "Ordinary words, pinyin such as xuan4, or [[ phonemes ]] for Piper"
_EMPTY = "Your list is empty. If a model says a word wrongly, add it and spell it as it sounds."
_BACK_TO_WORD = "() => document.querySelector('#vb-listed-word input').focus()"


def build(studio: Studio) -> None:
    with gr.Tab("Pronunciations", id="pronunciations") as tab:
        editor = _Editor(studio)
    editor.connect(tab)


class _Editor:
    """Its methods are the handlers. They keep no state, so two open pages cannot disagree."""

    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        html(_HEADING)
        with gr.Row(elem_classes="vb-columns"):
            with gr.Column(scale=2, min_width=290):
                self.word = gr.Textbox(
                    label="Word", placeholder="Niamh", max_lines=1, elem_id="vb-listed-word"
                )
                self.say = gr.Textbox(
                    label="Say it as", placeholder="Neev", info=_HINT, max_lines=1
                )
                with gr.Row(elem_classes="vb-actions"):
                    self.adding = gr.Button("Add", variant="primary", scale=2, min_width=0)
                    self.removing = gr.Button("Remove", interactive=False, scale=1, min_width=0)
                self.outcome = _notice()
                # The word of the entry that the boxes were filled from.
                self.chosen = gr.Textbox(visible="hidden")
            with gr.Column(scale=3, min_width=290, elem_classes=["vb-panel", "vb-words"]):
                self.search = gr.Textbox(
                    label="Find",
                    max_lines=1,
                    placeholder="Part of a word, and Enter",
                    visible=False,
                )
                self.count = _notice("Loading your list")
                with gr.Row(max_height="55vh"):
                    self.entries = gr.Radio(
                        [],
                        label="Your list",
                        show_label=False,
                        interactive=True,
                        elem_classes="vb-choice",
                    )
                html("<vb-pronunciation-table></vb-pronunciation-table>")
                # That element presses it after an import.
                self.refresh = gr.Button(visible="hidden", elem_id="vb-show-pronunciations")

    def connect(self, tab: gr.Tab) -> None:
        boxes = [self.word, self.say]
        everything = [*boxes, self.adding, self.removing, self.outcome, self.chosen]
        everything += [self.search, self.count, self.entries]
        quietly: dict[str, Any] = {"outputs": everything, "show_progress": "hidden"}
        gr.on(
            [tab.select, self.search.submit, self.refresh.click], self.show, self.search, **quietly
        )
        self.entries.select(self.choose, self.search, trigger_mode="always_last", **quietly)
        self.removing.click(self.remove, [self.chosen, self.search], **quietly)
        added = gr.on(
            [self.adding.click, self.word.submit, self.say.submit],
            self.add,
            [*boxes, self.chosen],
            **quietly,
        )
        added.success(None, js=_BACK_TO_WORD)

    def show(self, search: str | None) -> Updates:
        found = self._studio.pronunciations.find(asker(), search or "")
        shown = [(_titled(entry), entry.word) for entry in found[:MOST_SHOWN]]
        return {
            self.entries: gr.update(choices=shown, value=None),
            self.search: gr.update(visible=bool(found or search)),
            self.count: _counted(len(found), is_searched=bool(search)),
        }

    def choose(self, search: str | None, chosen: gr.SelectData) -> Updates:
        entry = next(
            (e for e in self._studio.pronunciations.of(asker()) if e.word == chosen.value), None
        )
        if not entry:
            return self.show(search) | self._told("That word is no longer in your list.")
        return self._filled(entry.word, entry.say) | self._told("", entry.word)

    def add(self, word: str | None, say: str | None, chosen: str | None) -> Updates:
        if not (word or say):
            # As after the first half of a double click.
            return self.show("") | {self.search: gr.update(value="")}
        entry, old = self._studio.pronunciations.add(asker(), word or "", say or "")
        before = f" It was {_quoted(old.say)}." if old and old != entry else ""
        for was in self._studio.pronunciations.of(asker()):
            if was.word == chosen != entry.word and _is_correction(was, entry):
                self._studio.pronunciations.remove(asker(), was.word)
                before += f" That replaces {_quoted(was.word)}."
        told = self._told(f"{_quoted(entry.word)} is now said as {_quoted(entry.say)}.{before}")
        unsearched = {self.search: gr.update(value="", visible=True)}
        return self.show("") | unsearched | self._filled("", "") | told

    def remove(self, word: str | None, search: str | None) -> Updates:
        entry = self._studio.pronunciations.remove(asker(), word or "")
        told = self._told(f"Removed {_quoted(entry.word)}. To put it back, press Add.")
        return self.show(search) | self._filled(entry.word, entry.say) | told

    def _filled(self, word: str, say: str) -> Updates:
        return {self.word: word, self.say: say}

    def _told(self, outcome: str, chosen: str = "") -> Updates:
        return {
            self.chosen: chosen,
            self.outcome: outcome,
            self.adding: "Save" if chosen else "Add",
            self.removing: gr.update(interactive=bool(chosen)),
        }


def _is_correction(old: Pronunciation, new: Pronunciation) -> bool:
    """As against another entry, typed over the one that was chosen."""
    alike = SequenceMatcher(None, old.word.casefold(), new.word.casefold()).ratio()
    return old.say == new.say or alike > 0.7


def _notice(text: str = "") -> gr.HTML:
    """Its value is HTML, so what a person typed goes in through `_quoted`."""
    template = '<p class="vb-notice" role="status">${value}</p>'
    return gr.HTML(text, html_template=template, js_on_load=None, apply_default_css=False)


def _quoted(text: str) -> str:
    return f"“<bdi>{escape(text)}</bdi>”"


def _titled(entry: Pronunciation) -> str:
    # Each side is isolated, or two Arabic words would change places around the arrow.
    return f"\u2068{entry.word}\u2069 → \u2068{entry.say}\u2069"


def _counted(found: int, *, is_searched: bool) -> str:
    if not found:
        return "No entry holds that. Empty the box and press Enter." if is_searched else _EMPTY
    count = f"{found:,} {'entry' if found == 1 else 'entries'}{' found' if is_searched else ''}."
    if found > MOST_SHOWN:
        return f"{count} These are the first {MOST_SHOWN}, and Find reaches the others."
    return f"{count} Choose one to change or remove it."
