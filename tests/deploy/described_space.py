"""A server with the image's variables on a Space, over a described 24 GB card.

A plain folder stands for the bucket.
"""

import shutil

from tests.deploy.rehearsal import image_environment
from tests.runtime.gpu.described_machine import DescribedMachine
from tests.support.app import App
from tests.support.waiting import wait_until

# Each GPU model, its tab and its first example.
FIRST_EXAMPLES = {
    "breeze-tts-2": ("Breeze", "Late-night radio"),
    "indextts-2": ("IndexTTS", "Good news"),
    "indextts-2.5": ("IndexTTS", "En español, on 2.5"),
    "voxtral-tts": ("Voxtral", "Welcome aboard"),
    "gepard": ("Gepard", "Front desk"),
}


class DescribedSpace(App):
    def __init__(self, folder, **settings):
        self.machine = DescribedMachine(folder / "machine")
        self.disk = folder / "opt/local"
        image = image_environment(folder)
        # The hub's cache stays where it is, since Piper's voices are in it.
        variables = self.machine.environment | {n: image[n] for n in image if "VOICEBOOTH_" in n}
        variables |= {"SPACE_ID": "you/booth"}
        variables |= {"VOICEBOOTH_HOST": "127.0.0.1", "VOICEBOOTH_PUBLIC": "true"}
        super().__init__(folder, **variables, **{"showcase": "true"} | settings)

    def wait_for_showcase(self):
        def is_made(model):
            return all(piece["take"] for piece in self.http.get(f"api/showcase/{model}").json())

        for model in (*FIRST_EXAMPLES, "piper"):
            wait_until(lambda model=model: is_made(model), timeout_s=240, poll_s=1)

    def restart_with_an_empty_disk(self):
        self.stop()
        shutil.rmtree(self.disk)
        self.start()
