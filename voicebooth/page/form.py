"""A model tab's controls, and the description of them from which the page builds an order.

No event here reaches Python. `static/forms/form.js` reads the controls, shows those that apply,
and posts the order straight to our streaming route: Gradio's queue would delay the first sound.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, cast

import gradio as gr
from gradio.components import Component

from voicebooth.facts import example_voices
from voicebooth.models.request import SpeechRequest
from voicebooth.page.elements import element

When = Mapping[str, Sequence[str]]


class Form:
    """A `setting` is sent under its name. Any other control only steers the form."""

    def __init__(self, name: str, engines: Mapping[str, str]) -> None:
        self.name = name
        # The name of each engine that the tab can speak through, and its model's id.
        self.engines = engines
        self.extras: dict[str, Any] = {}
        self._fields: list[dict[str, Any]] = []
        self._components: list[Component] = []
        self._sections: list[When] = []
        self._when: When = {}

    @contextmanager
    def only(self, **when: Sequence[str]) -> Iterator[None]:
        """What is made inside is shown and sent only while each named control has a given value."""
        outer, self._when = self._when, {**self._when, **when}
        self._sections.append(self._when)
        with gr.Column(elem_classes=f"vb-{self.name}-{len(self._sections) - 1}", min_width=0):
            yield
        self._when = outer

    def control(self, name: str, component: Component, **facts: Any) -> None:
        # By this class the scripts find it, to give it its draft.
        component.elem_classes = [*(component.elem_classes or ()), f"vb-of-{self.name}--{name}"]
        index = len(self._components)
        self._field(name, component.value, index=index, label=component.label, **facts)
        if choices := getattr(component, "choices", None):
            self._fields[-1]["choices"] = {value: title for title, value in choices}
        self._components.append(component)

    def setting(self, name: str, component: Component, **facts: Any) -> None:
        self.control(name, component, setting=name, **facts)

    def mode(self, name: str, label: str, choices: Mapping[str, str]) -> None:
        """A choice between sets of settings. Examples and old takes select the one that fits."""
        options = [(title, value) for value, title in choices.items()]
        radio = gr.Radio(options, value=options[0][1], label=label, elem_classes="vb-choice")
        self.control(name, radio, modes=list(choices))

    def constant(self, name: str, value: object) -> None:
        self._field(name, value, setting=name)

    def slider(
        self,
        kind: type[SpeechRequest],
        name: str,
        label: str,
        info: str | None = None,
        follows: tuple[str, Mapping[str, float]] | None = None,
    ) -> None:
        """Its range and start are the request's. With `follows`, each mode has its own start."""
        field = kind.model_fields[name]
        span = cast(dict[str, Any], field.json_schema_extra)["slider"]
        start = next(iter(follows[1].values())) if follows else field.default
        slider = gr.Slider(
            span["low"], span["high"], start, step=span["step"], label=label, info=info
        )
        self.setting(name, slider, usual=field.default, follows=follows)

    def switch(self, kind: type[SpeechRequest], name: str, label: str, info: str) -> None:
        usual = kind.model_fields[name].default
        self.setting(name, gr.Checkbox(usual, label=label, info=info), usual=usual)

    def clip(self, name: str, label: str, transcript: str = "") -> None:
        """`transcript` names the control that holds what is said in the clip."""
        element("vb-clip", form=self.name, field=name, label=label)
        start = next(iter(example_voices()))
        self._field(name, start, setting=name, clip=label, label=label, transcript=transcript)

    def connect(self, speak: gr.Button, stop: gr.Button) -> None:
        def call(method: str) -> str:
            return f"(...values) => voicebooth.form({json.dumps(self.name)}).{method}(values)"

        inputs = self._components
        speak.click(None, inputs, js=call("speakClicked"))
        stop.click(None, js=call("stop"))
        gr.on([c.change for c in inputs], None, inputs, js=call("changed"))  # type: ignore[attr-defined]
        # The script sets controls by pressing this.
        fill = gr.Button(visible="hidden", elem_id=f"vb-{self.name}-fill")
        fill.click(None, None, inputs, js=call("pendingUpdates"))

    def settings_for(self, engine: str) -> list[str]:
        """Every setting that the form can send to that engine."""
        return [
            field["setting"]
            for field in self._fields
            if "setting" in field and engine in field["when"].get("model", [engine])
        ]

    def description(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "engines": self.engines,
            "fields": self._fields,
            "sections": self._sections,
            **self.extras,
        }

    def _field(self, name: str, start: object, **facts: Any) -> None:
        self._fields.append({"name": name, "start": start, "when": self._when, **facts})
