import ast
from pathlib import Path

import headrace as hr
import pytest
from headrace import _core

from devtools.stubs import stubs

PACKAGE = Path(hr.__file__).parent


@pytest.mark.parametrize("name", stubs.generate())
def test_generated_stub_is_current(name):
    assert (PACKAGE / name).read_text() == stubs.generate()[name], "run ./dev stubs"


def _declared(body):
    return {getattr(node, "name", None) or node.target.id for node in body if _declares(node)}


def _declares(node):
    return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.AnnAssign)


def _public(names):
    return {name for name in names if not name.startswith("_")}


def test_written_stub_names_all_that_the_module_has():
    body = ast.parse((PACKAGE / "_core.pyi").read_text()).body
    assert _public(_declared(body)) == _public(vars(_core))
    for node in body:
        if isinstance(node, ast.ClassDef):
            assert _public(_declared(node.body)) == _public(vars(getattr(_core, node.name)))
