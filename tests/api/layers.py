"""Checks what Bazel's visibility cannot: that public targets keep to their layers too, and that no
two packages depend on each other. `./dev api` runs it on Bazel's XML for the libraries.
"""

import graphlib
import sys
from collections import defaultdict
from xml.etree import ElementTree

# The layer of dataset.h has no folder.
LAYERS = [
    *("storage", "download", "codecs", "", "sources"),
    *("readers", "transforms", "batch", "loader", "preview"),
]

# The manual has fixed the paths of these targets' headers, outside the folders of their layers.
ELSEWHERE = {
    "//datasets/readers/fields:fields": "sources",
    "//datasets/transforms:preprocess": "batch",
    "//datasets/transforms:replay": "batch",
    "//datasets/transforms:transform": "batch",
    "//datasets/transforms/presets:pretrained": "batch",
}


def package_of(label: str) -> str:
    return label.partition(":")[0]


def layer_of(label: str) -> int:
    """Whatever is outside datasets/ is below it all."""
    if not label.startswith("//datasets"):
        return -1
    folder = f"{package_of(label)}/".split("/")[3]
    return LAYERS.index(ELSEWHERE.get(label, folder))


def main() -> int:
    faults, packages = [], defaultdict(set)
    for rule in ElementTree.parse(sys.stdin).iter("rule"):
        name = rule.attrib["name"]
        for label in rule.findall("list[@name='deps']/label"):
            dependency = label.attrib["value"]
            if layer_of(dependency) > layer_of(name):
                faults.append(f"{name} depends on {dependency}, of a later layer")
            if package_of(dependency) != package_of(name):
                packages[package_of(name)].add(package_of(dependency))
    try:
        graphlib.TopologicalSorter(packages).prepare()
    except graphlib.CycleError as error:
        faults.append(f"these packages are in a cycle: {' '.join(error.args[1])}")
    print(*faults, sep="\n", end="\n" * bool(faults))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
