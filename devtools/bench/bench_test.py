import multiprocessing
import os
import tempfile
from xml.etree import ElementTree

import numpy as np
import pytest

from devtools.bench import main, report, results
from devtools.bench.agreement import disagreement, summarize_pass
from devtools.bench.measure import Contender
from devtools.bench.memory import Memory
from devtools.bench.results import Row, Timing
from devtools.bench.workload import FASTEST, OPERATORS, OURS, Run, Workload


def row(machine="a CPU", **seconds):
    names = {"floor": "floor: copy"}
    timings = {names.get(k, k): Timing("lib 1", s, 0.1, 10**6, None) for k, s in seconds.items()}
    return Row(machine, timings)


def test_exact_agreement_counts_every_bit_but_a_nans():
    ours = np.float32([0, 1, np.nan])
    assert disagreement(ours, np.float32([0, 1, -np.nan]), None) is None
    for theirs in (
        np.float32([-0.0, 1, np.nan]),
        np.float32([0, 1, 2]),
        np.float64(ours),
        ours[1:],
    ):
        assert disagreement(ours, theirs, None)


def test_tolerance_is_absolute_and_does_not_wrap():
    assert disagreement(np.uint8([0, 9]), np.uint8([1, 8]), 1) is None
    assert disagreement(np.uint8([0, 9]), np.uint8([255, 9]), 1)


def test_passes_agree_in_any_order_but_not_with_other_content():
    data, labels = np.random.default_rng(0).random((6, 2, 3), np.float32), np.arange(6)
    ours = summarize_pass([(data, labels)])
    reordered = summarize_pass([(data[4:], labels[4:]), (data[:4], labels[:4])])
    assert disagreement(ours, reordered, None) is None
    brighter = summarize_pass([(data + 0.01, labels)])
    assert disagreement(ours, brighter, None) and disagreement(ours, brighter, 0.005)
    assert disagreement(ours, brighter, 0.02) is None
    assert disagreement(ours, summarize_pass([(data, labels // 2)]), 1)


@pytest.mark.parametrize(
    ("target", "floor", "outcome"), [(3, 0.1, "met"), (4, 0.1, "missed"), (4, 0.9, "at the floor")]
)
def test_verdict_is_against_the_fastest_peer(target, floor, outcome):
    (verdict,) = row(headrace=1, NumPy=9, PyTorch=3, floor=floor).verdicts({FASTEST: target})
    assert (verdict.peer, verdict.ratio, verdict.outcome) == ("PyTorch", 3, outcome)


def test_a_target_may_be_for_another_of_our_contenders():
    timed = row(headrace=1, NumPy=6, **{"headrace, cold": 2})
    workload = Workload("a", OPERATORS, "", {("headrace, cold", FASTEST): 4, "NumPy": 5}, {}, dict)
    assert report.cells(workload, timed)[0][-1] == "cold against NumPy 3.00x of 4x, missed; 5x"


def test_a_partial_update_keeps_the_other_rows_and_the_prose(tmp_path):
    page = tmp_path / "performance.md"
    page.write_text("Before\n<!-- measured -->\n<!-- end -->\nAfter\n")
    workloads = {n: Workload(n, OPERATORS, "a|b", {FASTEST: 2}, {}, dict) for n in ("<one>", "two")}
    report.update(page, workloads, dict.fromkeys(workloads, row(headrace=1, NumPy=3)))
    report.update(page, workloads, {"two": row("another CPU", headrace=1, NumPy=1.5)})
    text = page.read_text()
    assert text.startswith("Before\n") and text.endswith("<!-- end -->\nAfter\n")
    assert text.count("| 3.00x NumPy | 2x |") == text.count("| 1.50x NumPy | 2x, missed |") == 1
    assert "- Machine (2): another CPU." in text and r"`two`: a\|b (2) |" in text
    assert list(results.load(page.with_suffix(".json"))) == ["<one>", "two"]
    labels = list(ElementTree.parse(page.with_suffix(".svg")).getroot().itertext())
    assert "<one>, against NumPy" in labels and "1.50x" in labels


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_memory_counts_workers_and_unmapped_shared_files_but_inherited_pages_once():
    size = 1 << 25
    inherited = np.ones(size, np.uint8)
    fork = multiprocessing.get_context("fork")
    ready, done = fork.Event(), fork.Event()

    def hold():
        own = inherited.copy()
        with tempfile.TemporaryFile(dir="/dev/shm") as shared:
            os.write(shared.fileno(), own)
            ready.set()
            done.wait()

    memory = Memory()
    worker = fork.Process(target=hold, daemon=True)
    worker.start()
    assert ready.wait(60)
    peak = memory.peak_with_workers(lambda: None)
    done.set()
    worker.join()
    assert 1.9 * size < peak < 2.5 * size


def test_a_quick_run_races_in_real_processes(capsys):
    assert main.main(["--quick", "^tiny_cast$"]) == 0
    assert "ran: headrace; NumPy" in capsys.readouterr().out


def test_a_random_loader_gives_one_result_after_any_number_of_passes(tmp_path):
    contender = Contender()
    contender.start("augmented_cifar", OURS, Run(quick=True, scratch=tmp_path, sources={}))
    _, first = contender.finish()
    contender.take_turn(0)
    _, later = contender.finish()
    assert disagreement(first, later, None) is None


def test_a_contender_that_crashes_fails_the_run(capfd, tmp_path):
    assert main.main(["^first_batch$", "--fashion-mnist", str(tmp_path)]) == 1
    assert "FAILED: headrace has crashed" in capfd.readouterr().out


def test_a_workload_without_its_data_is_skipped(capsys, tmp_path):
    assert main.main(["^first_batch$", "--fashion-mnist", str(tmp_path / "absent")]) == 0
    assert "skipped: " in capsys.readouterr().out
