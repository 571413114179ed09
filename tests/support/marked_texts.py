"""Texts full of Markdown, each with the words that should be heard."""

from hypothesis import strategies as st

from voicebooth.facts import get_preset
from voicebooth.studio.script.reading import read_script

_WORDS = ["harbour", "Señor", "it's", "1987", "5*3*2", "snake_case", "C#", "Note:", "end.", "雨"]
_INLINE = [
    *("{}", "*{}*", "**{}**", "***{}***", "_{}_", "__{}__", "~~{}~~", "`{}`", "**_{}_**"),
    *("[{}](https://example.com/a_(b))", '[{}](notes.md "Title")'),
]
_BLOCKS = [
    *("{}", "# {}", "## {} ##", "{}\n===", "> {}", "> > {}", "- {}", "* [x] {}", "> - {}"),
    *("~~~\n\n{}", "---\n\n{}", "* * *\n\n{}", "| {} |\n|:--|"),
]


def _marked(shapes, parts, joint):
    def fill(shape, found):
        text = shape.format(joint.join(source for source, _ in found))
        return text, [word for _, words in found for word in words]

    return st.builds(fill, st.sampled_from(shapes), st.lists(parts, min_size=1, max_size=5))


def marked_texts():
    words = st.sampled_from([(word, [word]) for word in _WORDS])
    return _marked(["{}"], _marked(_BLOCKS, _marked(_INLINE, words, " "), " "), "\n\n")


def spoken_segments(text, model="breeze-tts-2", pace=1):
    script = read_script(text, get_preset(model), languages=("en", "zh"), pace=pace)
    return [segment.text for segment in script.segments()]
