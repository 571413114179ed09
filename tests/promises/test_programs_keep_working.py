"""A program written against a release works in every later one."""

import asyncio

import pytest

from tests.promises import offers


def released(release, name):
    return (release / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def require(release, name, offered):
    if lost := list(offers.lost(released(release, name), offered)):
        pytest.fail(
            "\n".join([f"Programs written for {release.name} break:", *lost]), pytrace=False
        )


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in offers.settings():
            patch.delenv(name, raising=False)
        return asyncio.run(offers.routes_and_endpoints(tmp_path_factory.mktemp("served")))


def test_every_released_command_and_flag_is_accepted(release):
    require(release, "commands", offers.commands())


def test_every_released_setting_is_read(release):
    require(release, "settings", offers.settings())


def test_every_released_route_is_served(release, served):
    require(release, "routes", served[0])


def test_every_released_client_endpoint_takes_its_parameters_in_order(release, served):
    require(release, "endpoints", served[1])


@pytest.mark.parametrize(
    ("before", "now", "complaint"),
    [
        ("say --voice VALUE", "say --voice", "is gone"),
        ("GET /takes/{id}", "POST /takes/{id}", "is gone"),
        ("f(a)", "f", "can no longer be called"),
        ("f(a)", "f(a) async", "between plain and async"),
        ("f(a, b=...)", "f(a)", "no longer takes `b` by name"),
        ("f(a)", "f(a, /)", "no longer takes `a` by name"),
        ("f(a, b)", "f(a, *, b)", "no longer takes `b` in place 2"),
        ("f(a=...)", "f(new=..., a=...)", "no longer takes `a` in place 1"),
        ("f(*texts)", "f(text=...)", "any number of `texts`"),
        ("f(a)", "f(a, *, new)", "now requires `new`"),
        ("f(a=...)", "f(a)", "now requires `a`"),
    ],
)
def test_a_change_that_breaks_a_caller_is_named(before, now, complaint):
    [found] = offers.lost([before], [now])
    assert before in found
    assert complaint in found


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ("GET /takes/{id}", "GET /takes/{take_id}"),
        ("f(a)", "f(a=..., new=..., *, newer=...)"),
        ("f(a, /)", "f(renamed)"),
        ("f(*, a, b)", "f(b, a)"),
    ],
)
def test_a_change_that_no_caller_notices_is_allowed(before, now):
    assert list(offers.lost([before], [now])) == []
