load("//devtools/build_defs:python.bzl", "headrace_pytest")

headrace_pytest(
    name = "package_test",
    srcs = [
        "datasets_test.py",
        "field_batches_test.py",
        "field_sources_test.py",
        "files_test.py",
        "loader_test.py",
        "operators_test.py",
        "readers_test.py",
        "serving_test.py",
        "settings_test.py",
        "steps_test.py",
        "tables_test.py",
        "written_files_test.py",
    ],
)

headrace_pytest(name = "process_test")

headrace_pytest(name = "python_code_test")

headrace_pytest(
    name = "torch_test",
    srcs = [
        "data_loader_test.py",
        "torch_test.py",
    ],
)

headrace_pytest(
    name = "arrow_test",
    srcs = [
        "arrow_test.py",
        "parquet_test.py",
        "roles_test.py",
    ],
)
