from contextlib import closing

import pytest

from agrischolar.backtesting.prepare import prepare
from agrischolar.config.experiment import load_experiment
from agrischolar.results.folder import STORE
from agrischolar.results.store import Store
from tests.builders import run, short, write_experiment
from tests.tracking.copies import HOSTILE_REGION, store_copies


@pytest.fixture(scope="session")
def real_seasons(tmp_path_factory):
    """Of `pop`, which has no search, and of `guideline`."""
    folder = tmp_path_factory.mktemp("seasons")
    config = write_experiment(folder, short(3), variants=["pop", "guideline"])
    prepared = prepare(load_experiment(config))
    return {job.key.variant: (prepared.parameters(job), *run(job)) for job in prepared.jobs}


@pytest.fixture
def stored(real_seasons, tmp_path):
    """A folder with only a store: two regions, two years and both variants."""
    folder = tmp_path / "out"
    folder.mkdir()
    with closing(Store(folder / STORE)) as store:
        store_copies(store, real_seasons, ["plot", HOSTILE_REGION], [2001, 2002])
    return folder
