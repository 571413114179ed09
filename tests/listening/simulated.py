"""Simulated ratings, with effects of the listener and the sentence on each system."""

import numpy as np
import pandas as pd

from voicebooth.listening.methods import Method
from voicebooth.listening.plans.assignment import Design
from voicebooth.listening.reports.ratings import Ratings

# The centre of the scale, and the spread of a listener's, a sentence's and one rating's effect.
SCALES = {
    Method.CMOS: (0, 0.3, 0.3, 0.8),
    Method.MOS: (3, 0.3, 0.3, 0.6),
    Method.MUSHRA: (50, 7, 7, 11),
}


def layout(method, systems, listeners, items, trials, seed=0):
    """Who rates what, as the product assigns it: rows of listener, item and system numbers."""
    design = Design(
        method, list(map(str, range(systems))), list(map(str, range(items))), trials, seed
    )
    rows = []
    for listener in range(listeners):
        for trial in design.rated(listener):
            shown = [int(name) for name in trial.versions if name.isdigit()]
            heard = [shown] if method is Method.CMOS else [[system] for system in shown]
            rows += [(listener, int(trial.item), *versions) for versions in heard]
    return np.array(rows)


def scores(method, rows, rng, runs=1, advantages=0, tastes_cancel=False):
    """One row of whole scores a run. With no advantage, every true mean is the scale's centre.

    With `tastes_cancel`, these very listeners, taken together, like every system equally.
    """
    centre, by_listener, by_item, noise = SCALES[method]
    listeners, items, systems = rows[:, 0].max() + 1, rows[:, 1].max() + 1, rows[:, 2:].max() + 1

    def effects(count, spread):
        shared = rng.normal(0, spread, (runs, count, 1))
        return shared + rng.normal(0, spread, (runs, count, systems))

    tastes, fits = effects(listeners, by_listener), effects(items, by_item)
    if tastes_cancel:
        tastes -= tastes.mean(axis=1, keepdims=True)
    quality = np.zeros(systems) + advantages

    def heard(system):
        return quality[system] + tastes[:, rows[:, 0], system] + fits[:, rows[:, 1], system]

    felt = heard(rows[:, 3]) - heard(rows[:, 2]) if method is Method.CMOS else heard(rows[:, 2])
    felt = centre + felt + rng.normal(0, noise, felt.shape)
    return np.rint(felt).clip(method.facts.low, method.facts.high)


def as_ratings(method, rows, given):
    frame = pd.DataFrame(rows.astype(str), columns=method.columns[:-1])
    return Ratings(method, frame.assign(score=given))


def ratings(method, advantages, listeners=12, items=20, trials=300, seed=0):
    rows = layout(method, len(advantages), listeners, items, trials)
    given = scores(method, rows, np.random.default_rng(seed), advantages=np.array(advantages))
    return as_ratings(method, rows, given[0])


EMOTIONS = np.array(["angry", "calm", "happy", "sad"])


def emotion_lines(counts, shared=True):
    """Rows of a sentence and an emotion: so many sentences for each, which they share or not."""
    asked = np.repeat(np.arange(len(counts)), counts)
    own = np.concatenate([np.arange(count) for count in counts])
    return np.column_stack([own if shared else np.arange(len(asked)), asked])


def named_emotions(lines, rows, rng, clarities, tastes=None):
    """Answers that lean by listener, sentence and clip, and towards the first emotion.

    A system's clarity draws them to the right one. With none, the answer does not depend on what
    was asked for. `tastes` are each listener's own part in each system's clarity, if not drawn.
    """
    listener, item, system = rows.T
    (sentence, asked), count = lines[item].T, lines[:, 1].max() + 1
    listeners, sentences, systems = listener.max() + 1, sentence.max() + 1, len(clarities)
    pull = rng.normal(0, 0.6, (listeners, count))[listener] + (np.arange(count) == 0)
    pull += rng.normal(0, 0.6, (sentences, count))[sentence]
    pull += rng.normal(0, 0.6, (len(lines), systems, count))[item, system]
    tastes = rng.normal(0, 0.3, (listeners, systems)) if tastes is None else tastes
    fits = rng.normal(0, 0.3, (sentences, systems))
    clarity = np.array(clarities)[system] * (1 + tastes[listener, system] + fits[sentence, system])
    pull[np.arange(len(rows)), asked] += clarity
    heard = (pull + rng.gumbel(size=pull.shape)).argmax(1)
    columns = [each.astype(str) for each in (listener, item, sentence, system)]
    given = zip(Method.EMOTION.columns, [*columns, EMOTIONS[asked], EMOTIONS[heard]], strict=True)
    return Ratings(Method.EMOTION, pd.DataFrame(dict(given)))
