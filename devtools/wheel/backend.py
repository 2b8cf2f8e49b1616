"""The build backend of `pip install`: it has ./dev build a wheel for the calling interpreter."""

import io
import os
import runpy
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    version = runpy.run_path(str(Path(__file__).with_name("version.py")))["VERSION"]
    name = f"headrace-{version}"
    files = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]
    facts = f"Metadata-Version: 2.1\nName: headrace\nVersion: {version}\n".encode()
    Path(sdist_directory).mkdir(parents=True, exist_ok=True)
    with tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive:
        for file in files:
            archive.add(file, f"{name}/{file}")
        member = tarfile.TarInfo(f"{name}/PKG-INFO")
        member.size = len(facts)
        archive.addfile(member, io.BytesIO(facts))
    return f"{name}.tar.gz"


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
