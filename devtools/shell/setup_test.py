"""The set-up of ./dev, on a machine whose curl and installer are stand-ins."""

import hashlib
import os
import shutil
import subprocess

import pytest

TOOLS = "bash cat chmod cut dirname flock grep mkdir mv rm sha256sum touch uname"

# Makes the prefix, and fails halfway if $HOME/interrupt exists.
INSTALLER = """#!/bin/sh
echo "$4" >> "$HOME/installs"
echo "the installer's chatter"
mkdir "$4" && touch "$4/half" && [ ! -e "$HOME/interrupt" ]
"""

CURL = """#!/bin/sh
while [ "$1" != --output ]; do shift; done
case $3 in *.sha256) cat "$HOME/checksum" ;; *) cat "$HOME/release" ;; esac > "$2"
"""


@pytest.fixture
def home(tmp_path):
    home = tmp_path / "a home"
    (home / "bin").mkdir(parents=True)
    for tool in TOOLS.split():
        (home / "bin" / tool).symlink_to(shutil.which(tool))
    (home / "bin/curl").write_text(CURL)
    (home / "bin/curl").chmod(0o755)
    (home / "release").write_text(INSTALLER)
    (home / "checksum").write_text(hashlib.sha256(INSTALLER.encode()).hexdigest())
    return home


def dev_env(home):
    environment = {"HOME": str(home), "PATH": str(home / "bin")}
    return subprocess.run(
        [os.path.abspath("dev"), "env"], env=environment, capture_output=True, text=True
    )


def installs(home):
    return (home / "installs").read_text().splitlines()


def test_a_second_run_installs_nothing(home):
    first = dev_env(home)
    assert first.returncode == 0, first.stderr
    assert len(installs(home)) == 4 and "chatter" not in first.stderr
    assert dev_env(home).stdout == first.stdout and len(installs(home)) == 4
    found = subprocess.run(
        ["bash", "-c", first.stdout + "command -v bazel"], capture_output=True, text=True
    )
    assert found.stdout.startswith(str(home))


def test_an_interrupted_install_mends_itself(home):
    (home / "interrupt").touch()
    result = dev_env(home)
    assert result.returncode == 1 and "run the command again" in result.stderr
    assert "chatter" in result.stderr
    (home / "interrupt").unlink()
    assert dev_env(home).returncode == 0
    assert len(installs(home)) == 5 and installs(home)[0] == installs(home)[1]


def test_a_micromamba_with_another_checksum_is_never_run(home):
    (home / "checksum").write_text("0" * 64)
    result = dev_env(home)
    assert result.returncode == 1 and "checksum" in result.stderr
    assert (
        not (home / "installs").exists() and not (home / ".cache/headrace-dev/micromamba").exists()
    )


def test_an_installer_on_the_path_is_used(home):
    (home / "bin/curl").unlink()
    (home / "bin/conda").write_text(INSTALLER)
    (home / "bin/conda").chmod(0o755)
    assert dev_env(home).returncode == 0 and len(installs(home)) == 4
