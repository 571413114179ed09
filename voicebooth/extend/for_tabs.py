"""The part of `voicebooth.extend` that only tabs use."""

from voicebooth.page.elements import element, html
from voicebooth.page.form import Form
from voicebooth.page.handlers import asker, this_page
from voicebooth.page.model_tab import model_tab, seed_box
from voicebooth.studio.studio import Studio
