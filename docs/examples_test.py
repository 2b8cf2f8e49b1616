"""Runs the manual's examples, and follows its links.

A page's `python` blocks are one program, and its `sh` blocks one script. Both run in a scratch
folder that holds `data`, the real test files, and `fashion`, the Fashion-MNIST excerpt. A `c`,
`cpp`, `cmake` or `starlark` block is an excerpt of a file that CI builds. A `console` block needs
the network or a build, and is not run. The generated operator pages have a test of their own.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path.cwd()
PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=str
    )


@pytest.fixture
def run(tmp_path, data_path):
    def run(command, text):
        (tmp_path / "fashion").symlink_to(ROOT / "tools/examples/fashion_mnist_excerpt")
        if "data/" in text:
            (tmp_path / "data").symlink_to(data_path("").resolve())
        environment = os.environ | {
            "PATH": os.pathsep.join(
                [f"{ROOT}/tools/cli", os.path.dirname(sys.executable), os.defpath]
            ),
            "HEADRACE_CACHE": str(tmp_path / "cache"),
        }
        result = subprocess.run(
            [*command, text], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr

    return run


@pages_with("python")
def test_python(page, run):
    run([sys.executable, "-c"], "\n".join(blocks(page, "python")))


@pages_with("sh")
def test_shell(page, run):
    run(["bash", "-euo", "pipefail", "-c"], "\n".join(blocks(page, "sh")))


def assert_excerpts(page, language, sources):
    built = ["".join(source.read_text().split()) for source in sources if source.is_file()]
    for block in blocks(page, language):
        assert any("".join(block.split()) in source for source in built), block


@pages_with("cpp")
def test_cpp_is_compiled_somewhere(page):
    sources = [*Path("tools/examples").rglob("*.cc"), *Path("tests/consumer").rglob("*.cc")]
    assert_excerpts(page, "cpp", [*sources, Path("datasets/transforms/nested_steps.cc")])


@pages_with("c")
def test_c_is_from_the_example(page):
    assert_excerpts(page, "c", [Path("tools/examples/serve.c")])


@pages_with("cmake")
def test_cmake_is_from_a_consumer(page):
    assert_excerpts(page, "cmake", Path("tests/consumer").rglob("CMakeLists.txt"))


@pages_with("starlark")
def test_starlark_is_from_a_consumer(page):
    assert_excerpts(page, "starlark", Path("tests/consumer").rglob("*"))


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_no_example_escapes_under_another_language(page):
    languages = re.findall(r"^```(.*)\n(?s:.*?)^```", page.read_text(), re.MULTILINE)
    checked, shown = {"python", "sh", "c", "cpp", "cmake", "starlark"}, {"console", "diff", "text"}
    assert set(languages) <= checked | shown


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_between_pages(page):
    links = re.findall(r"\]\(([^)#:]+\.(?:md|svg|png|cc))?(?:#([^)]+))?\)", page.read_text())
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
