"""A user's program from each release still prints what it printed then."""

import os
import subprocess
import sys


def test_each_released_program_prints_the_same(data_path, tmp_path):
    programs = sorted(data_path("../released").resolve().glob("*/program.py"))
    assert programs
    for program in programs:
        environment = os.environ | {"HEADRACE_CACHE": str(tmp_path)}
        result = subprocess.run(
            [sys.executable, program], env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        assert result.stdout == program.with_name("expected.txt").read_text(), program
