import pytest

from tests.promises.library import RELEASES


@pytest.fixture(scope="session", params=sorted(path.name for path in RELEASES.glob("[0-9a-f]*")))
def release(request):
    """The folder of each frozen release."""
    return RELEASES / request.param
