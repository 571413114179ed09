"""The Gepard tab."""

from engines.models.gepard import GepardRequest
from studio.studio import Studio
from ui.form import Form
from ui.model_tab import model_tab, seed_box


def build(studio: Studio) -> Form:
    with model_tab("Gepard", [GepardRequest.model], studio.pool) as form:
        seed_box(form)
    return form
