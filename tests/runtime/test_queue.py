import random
from contextlib import ExitStack

import pytest

from voicebooth.core.people import Person
from voicebooth.runtime.queue import FairQueue

ANN, BOB, CAT = Person("ann"), Person("bob"), Person("cat")


class Line:
    """A queue whose tickets can be given up in any order."""

    def __init__(self, places):
        self.queue, self.held = FairQueue("Model", places), {}

    def join(self, person, weight=1):
        stack = ExitStack()
        ticket = stack.enter_context(self.queue.join(person, weight))
        self.held[ticket] = stack
        return ticket

    def leave(self, ticket):
        self.held.pop(ticket).close()

    @property
    def admitted(self):
        return [ticket for ticket in self.held if ticket.admitted.is_set()]


def test_people_take_turns_and_are_told_their_true_place():
    line = Line(places=1)
    _, *waiting = [line.join(person) for person in (ANN, ANN, ANN, ANN, BOB, BOB, CAT)]
    told = sorted(waiting, key=line.queue.place)
    assert [line.queue.place(ticket) for ticket in told] == [1, 2, 3, 4, 5, 6]
    assert [ticket.person_id for ticket in told] == ["ann", "bob", "cat", "ann", "bob", "ann"]
    for expected in told:
        line.leave(line.admitted[0])
        assert line.admitted == [expected]


def test_a_heavy_request_takes_two_places_and_is_not_overtaken():
    line = Line(places=2)
    first, heavy, light = line.join(ANN), line.join(BOB, 2), line.join(CAT)
    assert line.admitted == [first]
    line.leave(first)
    assert line.admitted == [heavy]
    line.leave(heavy)
    assert line.admitted == [light]


@pytest.mark.parametrize("seed", range(10))
def test_places_are_never_exceeded_or_lost(seed):
    rng = random.Random(seed)
    places = rng.randint(1, 4)
    line = Line(places)
    for _ in range(300):
        if line.held and rng.random() < 0.48:
            line.leave(rng.choice(list(line.held)))
        else:
            line.join(rng.choice([ANN, BOB, CAT]), rng.choice([1, 2]))
        assert sum(ticket.weight for ticket in line.admitted) <= places
        assert bool(line.admitted) == bool(line.held)
        assert line.queue.waiting + line.queue.speaking == len(line.held)
