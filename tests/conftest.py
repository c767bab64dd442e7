import pytest

import seasmoke.device  # noqa: F401  (it takes the kernels' folder before that is replaced)
from seasmoke import caching


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    """No test meets a warm-up or a mesh that another has kept."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(caching, "cache_folder", lambda: folder)
    monkeypatch.setattr(caching, "_spent", [])
    return folder
