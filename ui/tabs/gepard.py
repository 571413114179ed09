"""The Gepard tab."""

from voicebooth.extend import Form, Studio, model_tab, seed_box


def build(studio: Studio) -> Form:
    with model_tab("Gepard", ["gepard"], studio.pool) as form:
        seed_box(form)
    return form
