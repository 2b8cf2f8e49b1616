"""Turns one line for each package into its include, dependency and entries."""

load("//devtools/build_defs:cc.bzl", "headrace_library")

_HEADER = """#pragma once

#include <vector>

#include "headrace/core/operator.h"
{includes}
namespace headrace::internal {{

inline std::vector<Operator> BuiltInOperators() {{ return {{{entries}}}; }}

}}  // namespace headrace::internal
"""

def _header_impl(ctx):
    packages = ctx.attr.packages
    ctx.actions.write(ctx.outputs.out, _HEADER.format(
        includes = "".join(['#include "headrace/kernels/{0}/{0}.h"\n'.format(p) for p in packages]),
        entries = ", ".join([name + "Operator()" for names in packages.values() for name in names]),
    ))

_header = rule(_header_impl, attrs = {"out": attr.output(), "packages": attr.string_list_dict()})

def operator_list(name, packages):
    """A library whose header NAME.h defines BuiltInOperators().

    Args:
      name: The library's name.
      packages: For each package P of kernels/, the names N of its operators.
        P/P.h declares `Operator NOperator()`.
    """
    _header(name = name + "_header", out = name + ".h", packages = packages)
    headrace_library(
        name = name,
        hdrs = [name + ".h"],
        deps = ["//core:operator"] + ["//kernels/" + package for package in packages],
    )
