"""Signals, forks and exits. Each case is a program of its own."""

import json
import os
import subprocess
import sys
import textwrap

import pytest

from tests.support.python import run_python

PRELUDE = """
import os, signal, threading, time
import numpy as np
import headrace as hr

images = np.random.default_rng(0).integers(0, 256, (2000, 3, 32, 32), np.uint8)
dataset = hr.datasets.Arrays(images, np.arange(2000))
flip = "random_horizontal_flip() | to_tensor()"
loader = hr.Loader(dataset, flip, batch_size=16, threads=2)

def in_child(work):
    import warnings
    warnings.simplefilter("ignore", DeprecationWarning)
    pid = os.fork()
    if pid == 0:
        work()
        raise SystemExit
    assert os.waitpid(pid, 0)[1] == 0
"""


def run(program):
    return run_python(PRELUDE + textwrap.dedent(program))


@pytest.mark.parametrize(
    "program",
    [
        "batches = iter(loader); batch = next(batches)",
        "for batch in loader: raise SystemExit",
        "cycle = [iter(loader)]; cycle.append(cycle); next(cycle[0])",
        "import ctypes; next(iter(loader)); ctypes.pythonapi.Py_IncRef(ctypes.py_object(loader))",
        """
        def consume():
            while True:
                list(loader)
        threading.Thread(target=consume, daemon=True).start()
        time.sleep(0.05)
        """,
    ],
    ids=["held", "in_loop", "in_cycle", "leaked", "daemon_thread"],
)
def test_exit_in_mid_epoch_is_clean(program):
    run(program)


def test_a_forked_child_indexes_transforms_and_makes_its_own_loader():
    output = run("""
        batches = iter(loader)
        first = next(batches).data
        def work():
            assert (dataset.sample(3, flip)[0] == first[3]).all()
            assert (hr.Transform(flip)(images[3].transpose(1, 2, 0), index=3) == first[3]).all()
            assert (hr.transpose(images) == images.T).all()
            assert (next(iter(hr.Loader(dataset, flip, batch_size=16))).data == first).all()
            try:
                next(batches)
            except RuntimeError as error:
                print(error)
        in_child(work)
        assert len(list(batches)) == len(loader) - 1
    """)
    assert "fork" in output


def test_a_fork_while_another_thread_uses_the_loader_never_hangs():
    output = run("""
        stop = threading.Event()
        def consume():
            while not stop.is_set():
                list(loader)
        def work():
            try:
                next(iter(loader))
            except RuntimeError as error:
                print(error)
        next(iter(loader))
        thread = threading.Thread(target=consume)
        thread.start()
        for _ in range(10):
            in_child(work)
        stop.set()
        thread.join()
    """)
    assert output.count("fork") >= 10


def test_a_signal_handler_runs_during_a_wait():
    output = run("""
        many = np.broadcast_to(np.uint8(1), (2**20, 1, 1, 1))
        slow = hr.Loader(
            hr.datasets.Arrays(many, many[:, 0, 0, 0]),
            "pad(padding=200) | to_tensor() | pad(padding=1) | center_crop(size=1)",
            batch_size=2**20,
        )
        def interrupt(*_):
            print(slow.stats()["batches"])
            raise KeyboardInterrupt
        batches = iter(slow)
        signal.signal(signal.SIGALRM, interrupt)
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        try:
            next(batches)
        except KeyboardInterrupt:
            print("interrupted")
    """)
    assert output.split() == ["0", "interrupted"]


def test_the_command_passes_on_its_output_and_status(data_path):
    command = [sys.executable, "-m", "headrace", "inspect", "--json", "--mode", "test"]
    done = subprocess.run([*command, f"mnist:{data_path('mnist')}"], capture_output=True)
    assert done.returncode == 0 and 10000 in json.loads(done.stdout).values()
    done = subprocess.run([*command, b"mnist:no-such-\xff"], capture_output=True)
    assert done.returncode == 1 and rb"no-such-\xff" in done.stderr


INTERRUPT = """
def interrupts(call):
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        call()
    except KeyboardInterrupt:
        return True
"""


def test_ctrl_c_stops_an_opening_that_waits_and_leaves_nothing(tmp_path):
    program = f"""
        import fcntl, io, pathlib, tarfile
        os.chdir({str(tmp_path)!r})
        with tarfile.open("s.tgz", "w:gz") as shard:
            shard.addfile(tarfile.TarInfo("a.jpg"), io.BytesIO())
        def open_shard():
            return hr.datasets.TarShards("s.tgz", label_field=None, cache_folder=".")
        open_shard()
        (inflated,) = pathlib.Path("shards").iterdir()
        inflated.unlink()
        with open(f"{{inflated}}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            assert interrupts(open_shard)
        assert len(open_shard()) == 1
    """
    run(INTERRUPT + textwrap.dedent(program))


def test_ctrl_c_stops_an_operator_before_it_ends():
    program = """
        x = np.broadcast_to(np.arange(2000, dtype=np.float16), (1 << 22, 2000))
        out = np.zeros(len(x), np.float16)
        assert interrupts(lambda: hr.median(x, axis=1, out=out)) and not out.all()
        assert interrupts(lambda: hr.median(x, axis=1))
    """
    run(INTERRUPT + textwrap.dedent(program))


def test_a_loader_is_dropped_while_a_read_stalls(tmp_path):
    stall = tmp_path / "stall.c"
    stall.write_text(
        "#define _GNU_SOURCE\n#include <sys/syscall.h>\n#include <unistd.h>\n"
        "ssize_t pread(int file, void* out, size_t count, off_t at) {\n"
        "  while (count == 12) pause();\n"
        "  return syscall(SYS_pread64, file, out, count, at);\n}\n"
    )
    subprocess.run(["gcc", "-shared", "-fPIC", stall, "-o", tmp_path / "stall.so"], check=True)
    (tmp_path / "a.pgm").write_bytes(b"P5 1 1 255 a")
    program = f"""
        loader = hr.Loader(hr.datasets.ImageFiles([{str(tmp_path / "a.pgm")!r}], [0], color="rgb"))
        assert interrupts(lambda: list(loader))
        del loader
    """
    preload = os.environ | {"LD_PRELOAD": str(tmp_path / "stall.so")}
    run_python(PRELUDE + INTERRUPT + textwrap.dedent(program), env=preload)


IN_PYTHON = """
class Slow:
    def __len__(self): return 2000
    def __getitem__(self, index):
        time.sleep(pause if index else 0)
        return images[index].transpose(1, 2, 0), index

@hr.step
def busy(image):
    sum(range(2000))
    return image

pause = 0.0005
loader = hr.Loader(hr.datasets.FromPython(Slow()), "busy()", batch_size=16, threads=3)
"""


@pytest.mark.parametrize(
    "program",
    [
        "batches = iter(loader); next(batches)",
        "for batch in loader: raise SystemExit",
        "for _ in range(30): next(iter(hr.Loader(loader.dataset, 'busy()', threads=3)))",
        "next(iter(loader)); del loader",
        "next(iter(loader)); in_child(lambda: next(iter(hr.Loader(loader.dataset, 'busy()'))))",
        "threading.Thread(target=lambda: [list(loader) for _ in range(999)], daemon=True).start()\n"
        "time.sleep(0.05)",
        # A sample that never comes.
        "pause = 1e6\n"
        "threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()\n"
        "try: next(iter(loader))\n"
        "except KeyboardInterrupt: del loader",
    ],
    ids=["held", "in_loop", "dropped", "del", "fork", "daemon_thread", "ctrl_c"],
)
def test_python_on_the_threads_never_hangs(program):
    run(IN_PYTHON + program)


def test_importing_headrace_does_not_import_pytorch():
    assert (
        run("import sys; print({'torch', 'torchvision', 'PIL'} & sys.modules.keys())") == "set()\n"
    )
