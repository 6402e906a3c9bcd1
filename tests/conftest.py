import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    if "CROSSWARD_DATA" not in os.environ:
        pytest.skip("set CROSSWARD_DATA to the folder with physionet2019/ and yaib-sepsis-demo/")
    return Path(os.environ["CROSSWARD_DATA"]).resolve()
