"""Where Maegeri keeps its files. Apart from `environment`, which a simulation need not wait to import."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    return Path(os.environ.get("MAEGERI_HOME") or platformdirs.user_data_path("maegeri")).expanduser()


def kernel_cache() -> Path:
    return home() / "kernels"
