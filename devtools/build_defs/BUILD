load(":flags.bzl", "bool_flag")

# On in this workspace. A consumer's newer compiler may warn, but still builds.
bool_flag(
    name = "werror",
    build_setting_default = False,
)

config_setting(
    name = "warnings_are_errors",
    flag_values = {":werror": "true"},
    visibility = ["//:from_core"],
)

# Also on in this workspace alone. See devtools/precompiled.
bool_flag(
    name = "precompile",
    build_setting_default = False,
)

config_setting(
    name = "headers_are_precompiled",
    flag_values = {":precompile": "true"},
    visibility = ["//:from_core"],
)

config_setting(
    name = "fastbuild",
    values = {"compilation_mode": "fastbuild"},
    visibility = ["//:from_core"],
)
