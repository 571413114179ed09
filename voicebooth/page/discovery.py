"""Finding the tabs, in ui/tabs/ and in extensions, and checking them against the models."""

import json
from inspect import signature
from types import ModuleType
from typing import cast

import gradio as gr

from voicebooth.core.errors import VoiceboothError
from voicebooth.core.extensions import BadExtension, modules_in
from voicebooth.facts import all_presets
from voicebooth.models import request_type
from voicebooth.page.form import Form
from voicebooth.page.gradio_internals import children_of
from voicebooth.studio.studio import Studio

_NEW_MODEL, _NEW_PLAIN = "any other model's tab", "any other tab"
_ORDER = (
    *("breeze", "indextts", "voxtral", "gepard", _NEW_MODEL, "piper"),
    *("compare", "library", "pronunciations", "listening", "engines", _NEW_PLAIN),
)


def build_tabs(tabs: gr.Tabs, studio: Studio) -> list[Form]:
    """Fill `tabs`, and return the forms of the models' tabs, in the page's order."""
    places: dict[object, int] = {}
    forms: dict[Form, int] = {}
    for module in modules_in("ui/tabs"):
        with tabs:
            form = _build(module, studio)
        name = module.__name__.rpartition(".")[2]
        # Only now is it known whether this is a model's tab, so the tabs are sorted afterwards.
        place = _ORDER.index(name if name in _ORDER else _NEW_MODEL if form else _NEW_PLAIN)
        made = [child for child in children_of(tabs) if child not in places]
        if not made or not all(isinstance(child, gr.Tab) for child in made):
            raise BadExtension(f"`build` in {module.__file__} must put all it makes in a `gr.Tab`.")
        places |= dict.fromkeys(made, place)
        if form:
            _check_settings(form, module)
            forms[form] = place
    children_of(tabs).sort(key=places.__getitem__)
    _check_one_tab_each(list(forms))
    for tab in children_of(tabs):
        _give_an_address(cast(gr.Tab, tab))
    return sorted(forms, key=forms.__getitem__)


def _give_an_address(tab: gr.Tab) -> None:
    if tab.id is None:
        tab.id = str(tab.label)
    tab.select(None, js=f"() => voicebooth.opened({json.dumps(str(tab.id))})")


def _build(module: ModuleType, studio: Studio) -> Form | None:
    if not callable(build := getattr(module, "build", None)):
        raise BadExtension(
            f"{module.__file__} has no function `build`. Add one or, if it is not a tab, begin "
            "the file's name with an underscore."
        )
    try:
        form = build(studio) if signature(build).parameters else build()
    except VoiceboothError as error:
        raise BadExtension(f"`build` in {module.__file__} failed: {error.message}") from error
    if form is not None and not isinstance(form, Form):
        raise BadExtension(f"`build` in {module.__file__} must return its `Form`, or nothing.")
    return form


def _check_settings(form: Form, module: ModuleType) -> None:
    for engine, model in form.engines.items():
        kind = request_type(model)
        for setting in form.settings_for(engine):
            if not kind.accepts(setting):
                raise BadExtension(
                    f"{module.__file__} sends the setting `{setting}`, which is not a field of "
                    f"{kind.__name__}. Add the field, or use `form.control` if it is not a setting."
                )


def _check_one_tab_each(forms: list[Form]) -> None:
    names = [form.name for form in forms]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise BadExtension(f"Two models' tabs are called {twice}. Rename one.")
    for model in all_presets():
        homes = [form.name for form in forms if model in form.engines.values()]
        if not homes:
            raise BadExtension(
                f"The preset {model} has no tab. Add a module to ui/tabs/ whose `build(studio)` "
                f"returns the form of `model_tab(LABEL, [{model!r}], studio.pool)`."
            )
        if len(homes) > 1:
            raise BadExtension(f"The tabs {' and '.join(homes)} are both for {model}. Keep one.")
