import pytest

from tests.cluster.rig import Driver, Rig


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    rig = Rig(tmp_path_factory.mktemp("undisturbed"))
    arguments = ("backtest", rig.config(rig.folder), "--out", rig.folder / "out", "--workers", 1)
    with Driver(rig.folder, *arguments) as driver:
        driver.end()
    return rig


@pytest.fixture
def rig(undisturbed):
    undisturbed.reset()
    yield undisturbed
    undisturbed.reset()
