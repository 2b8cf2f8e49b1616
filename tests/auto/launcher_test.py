"""`python -m headrace.auto` runs a program as `python` does, and its workers inherit it."""

import re
import signal
import subprocess
import sys
import textwrap

import pytest

from tests.support.python import run_python

AUTO = ["-m", "headrace.auto"]
FACTS = """
    import atexit, sys, __main__
    names = {k: v for k, v in vars(__main__).items() if k.startswith("__")}
    print(sys.argv, sys.path[:2])
    print({k: v if type(v) is str else type(v) for k, v in sorted(names.items())})
    print({"numpy", "PIL", "torch"} & set(sys.modules))
    atexit.register(lambda: print(sys.modules["__main__"] is __main__))
"""
TRAIN = """
    import sys, zlib, torch
    from PIL import Image
    from torchvision import transforms as T

    class Photos(torch.utils.data.Dataset):
        steps = T.Compose([T.RandomResizedCrop(64), T.ToTensor()])

        def __len__(self):
            return 12

        def __getitem__(self, index):
            image = Image.open(sys.argv[1]).convert("RGB")
            if index == 5:
                image = image.convert("HSV").convert("RGB")
            return self.steps(image)

    if __name__ == "__main__":
        torch.manual_seed(0)
        for method in sys.argv[2:]:
            loader = torch.utils.data.DataLoader(
                Photos(), 3, num_workers=1, multiprocessing_context=method
            )
            print([zlib.crc32(batch.numpy()) for batch in loader])
"""


@pytest.fixture
def run(tmp_path):
    def run(*arguments, program=""):
        (tmp_path / "folder").mkdir(exist_ok=True)
        for name in ("main", "__main__"):
            (tmp_path / f"folder/{name}.py").write_text(textwrap.dedent(program))
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=250)
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.fixture
def photo(data_path):
    return min(data_path("photos").glob("*/*.jpg")).resolve()


@pytest.mark.parametrize(
    "start", [["folder/main.py"], ["-m", "folder.main"], ["folder"], ["-c", textwrap.dedent(FACTS)]]
)
def test_a_program_sees_what_it_would(start, run):
    ours, plain = (run(*way, *start, "--report", "x", program=FACTS) for way in (AUTO, []))
    assert ours == plain and "set()\nTrue" in plain[1]


@pytest.mark.parametrize(
    ("program", "status"),
    [
        ("raise SystemExit(7)", 7),
        ("raise SystemExit('why')", 1),
        ("def f():\n  1 / 0\nf()", 1),
        ("def (", 1),
        ("import signal; signal.raise_signal(2)", -signal.SIGINT),
    ],
)
def test_it_ends_as_it_would(program, status, run):
    ours, plain = (run(*way, "folder/main.py", program=program) for way in (AUTO, []))
    assert ours == plain and ours[0] == status


@pytest.mark.parametrize("arguments", [[], ["--quick", "x.py"], ["-m"], ["absent.py"]])
def test_a_wrong_command_is_refused(arguments, run):
    status, _, message = run(*AUTO, *arguments)
    assert status == 2 and message.startswith("headrace.auto: ")


def test_a_launchers_rank_goes_to_the_script(run):
    ran = run(*AUTO, "--local-rank=1", "folder/main.py", "x", program="import sys; print(sys.argv)")
    assert ran == (0, "['folder/main.py', '--local-rank=1', 'x']\n", "")


def test_lightning_starts_its_ranks_through_the_launcher(run):
    program = """
        from lightning_fabric.strategies.launchers import subprocess_script
        print(*subprocess_script._basic_subprocess_cmd()[1:4])
    """
    assert (
        run(*AUTO, "--verify", "folder/main.py", program=program)[1]
        == "-m headrace.auto --verify\n"
    )


def test_importing_headrace_hooks_nothing():
    program = """
        import sys, headrace, PIL.ImageFile as f
        headrace.Loader
        print(f.ImageFile.load.__globals__ is vars(f), "headrace._auto" in sys.modules)
    """
    assert run_python(program) == "True False\n"


def test_workers_inherit_it_however_they_start_and_the_report_has_them_all(run, photo):
    methods = "fork", "spawn", "forkserver"
    status, ours, report = run(*AUTO, "--report", "folder/main.py", photo, *methods, program=TRAIN)
    assert status == 0 and "to_tensor 33" in report, report
    assert re.search(
        r"%  \S+folder/main.py:15: this kind of convert is not recorded \(3 times", report
    )
    assert ours == run("folder/main.py", photo, *["fork"] * 3, program=TRAIN)[1]


def test_one_line_of_the_script_does_the_same(run, photo):
    program = TRAIN.replace("import sys,", "import headrace.auto, sys,")
    program += "        headrace.auto.report()"
    assert "to_tensor 11" in run("folder/main.py", photo, "fork", program=program)[2]


def test_verify_stops_at_a_difference_that_the_checks_miss(run, photo):
    program = """
        import sys
        from headrace._auto import operations
        from PIL import Image
        Image.open(sys.argv[1]).resize((9, 9)).tobytes()
        operations._FILTERS = ["nearest"] * 6
        try:
            Image.open(sys.argv[1]).resize((9, 9)).tobytes()
        except Exception:
            pass
    """
    assert run(*AUTO, "folder/main.py", photo, program=program)[0] == 0
    status, _, message = run(*AUTO, "--verify", "folder/main.py", photo, program=program)
    assert (
        status == 1 and "main.py:8: headrace.auto differs from the library, after resize" in message
    )
