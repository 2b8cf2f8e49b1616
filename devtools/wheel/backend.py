"""The build backend of `pip install`: it has ./dev build a wheel for the calling interpreter."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


class UnsupportedOperation(Exception):
    """By this name, a frontend learns to build a wheel from the checkout instead."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("headrace builds wheels from a checkout")


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    # pip isolates a build through these, which would cripple the pinned Pythons.
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    with tempfile.TemporaryDirectory() as folder:
        command = ["bash", "dev", "package", "--python", sys.executable, "--out", folder]
        subprocess.run(command, env=env, check=True)
        (wheel,) = Path(folder).glob("*.whl")
        shutil.move(wheel, Path(wheel_directory, wheel.name))
    return wheel.name
