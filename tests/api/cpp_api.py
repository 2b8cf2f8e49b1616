"""Prints a line for each thing that a C++ program may rely on, as Clang reads the headers.

Arguments are Clang's, and standard input lists the public headers. A change that breaks no
program only adds lines: a function has one for each count of arguments that it can be called
with, and a field's line holds its position, since aggregates are initialised in order.
"""

import sys
from collections.abc import Iterator

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Diagnostic, TranslationUnit

_CLASSES = {CursorKind.STRUCT_DECL, CursorKind.CLASS_DECL, CursorKind.CLASS_TEMPLATE}
_FUNCTIONS = {
    CursorKind.FUNCTION_DECL,
    CursorKind.FUNCTION_TEMPLATE,
    CursorKind.CXX_METHOD,
    CursorKind.CONSTRUCTOR,
    CursorKind.CONVERSION_FUNCTION,
}
_TEMPLATE_PARAMETERS = {CursorKind.TEMPLATE_TYPE_PARAMETER, CursorKind.TEMPLATE_NON_TYPE_PARAMETER}


def children(cursor: Cursor, *kinds: CursorKind) -> list[Cursor]:
    return [child for child in cursor.get_children() if child.kind in kinds]


def default_of(cursor: Cursor) -> str:
    """What follows the `=` of a field or parameter, with the `=`."""
    tokens = [token.spelling for token in cursor.get_tokens()]
    return " = " + "".join(tokens[tokens.index("=") + 1 :]) if "=" in tokens else ""


def template_of(cursor: Cursor) -> str:
    kinds = [
        "class" if parameter.kind == CursorKind.TEMPLATE_TYPE_PARAMETER else parameter.type.spelling
        for parameter in children(cursor, *_TEMPLATE_PARAMETERS)
    ]
    return f"<{', '.join(kinds)}>" if kinds else ""


def function_lines(name: str, function: Cursor) -> Iterator[str]:
    if function.is_deleted_method():
        return
    parameters = children(function, CursorKind.PARM_DECL)
    traits = {
        " const": function.is_const_method(),
        " static": function.is_static_method(),
        " virtual": function.is_virtual_method(),
        " explicit": function.is_explicit_method(),
    }
    suffix = "".join(word for word, holds in traits.items() if holds)
    required = sum(not default_of(parameter) for parameter in parameters)
    for count in range(required, len(parameters) + 1):
        types = ", ".join(parameter.type.spelling for parameter in parameters[:count])
        yield f"{name}{template_of(function)}({types}){suffix} -> {function.result_type.spelling}"


def class_lines(name: str, definition: Cursor) -> Iterator[str]:
    yield f"{name}{template_of(definition)}"
    for base in children(definition, CursorKind.CXX_BASE_SPECIFIER):
        yield f"{name} : {base.type.spelling}"
    methods = children(definition, CursorKind.CXX_METHOD)
    # One line for all, because one more of these breaks every subclass.
    if abstract := sorted(method.spelling for method in methods if method.is_pure_virtual_method()):
        yield f"{name} needs {', '.join(abstract)}"
    for position, field in enumerate(children(definition, CursorKind.FIELD_DECL)):
        if field.access_specifier != AccessSpecifier.PRIVATE:
            declared = f"{field.type.spelling}{default_of(field)}"
            yield f"{name}::{field.spelling} field {position}: {declared}"


def lines(scope: Cursor, prefix: str, headers: tuple[str, ...]) -> Iterator[str]:
    for item in scope.get_children():
        if (
            item.location.file is None
            or not item.location.file.name.endswith(headers)
            or item.access_specifier == AccessSpecifier.PRIVATE
            or item.spelling == "internal"
        ):
            continue
        name = prefix + item.spelling
        if item.kind == CursorKind.NAMESPACE:
            yield from lines(item, "" if name == "headrace" else f"{name}::", headers)
        elif item.kind in _CLASSES and item.is_definition():
            # A specialisation is named with its arguments.
            name = name if item.kind == CursorKind.CLASS_TEMPLATE else prefix + item.displayname
            yield from class_lines(name, item)
            yield from lines(item, f"{name}::", headers)
        elif item.kind in _FUNCTIONS and item.semantic_parent.spelling == scope.spelling:
            yield from function_lines(name, item)
        elif item.kind == CursorKind.ENUM_DECL:
            for constant in children(item, CursorKind.ENUM_CONSTANT_DECL):
                yield f"{name}::{constant.spelling} = {constant.enum_value}"
        elif item.kind == CursorKind.TYPE_ALIAS_DECL:
            yield f"{name} = {item.underlying_typedef_type.spelling}"
        elif item.kind == CursorKind.VAR_DECL:
            yield f"{name}: {item.type.spelling}"
        elif item.kind in (CursorKind.CONCEPT_DECL, CursorKind.TYPE_ALIAS_TEMPLATE_DECL):
            yield name


def main() -> None:
    headers = tuple(sys.stdin.read().split())
    source = "".join(f'#include "{header}"\n' for header in headers)
    unit = TranslationUnit.from_source("api.cc", sys.argv[1:], [("api.cc", source)])
    if errors := [str(found) for found in unit.diagnostics if found.severity >= Diagnostic.Error]:
        raise SystemExit("\n".join(errors))
    print("\n".join(lines(unit.cursor, "", headers)))


if __name__ == "__main__":
    main()
