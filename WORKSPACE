workspace(name = "headrace")

load("//third_party/offline:rules.bzl", "headrace_offline_rules")

headrace_offline_rules()

load("//third_party:repositories.bzl", "headrace_repositories")

headrace_repositories()

load("//third_party/python:repositories.bzl", "headrace_python_repositories")

headrace_python_repositories()
