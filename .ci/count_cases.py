"""Prints the passed, failed and skipped cases of the tests in a Bazel build event file."""

import json
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    parts = {child.tag for child in case}
    if parts & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in parts or case.get("status") == "notrun" else "passed"


def main(events: Path) -> None:
    counts: Counter[str] = Counter()
    for line in events.read_text().splitlines():
        for output in json.loads(line).get("testResult", {}).get("testActionOutput", []):
            if output["name"] == "test.xml":
                report = ElementTree.parse(unquote(urlparse(output["uri"]).path))
                counts.update(outcome(case) for case in report.iter("testcase"))
    print(counts["passed"], counts["failed"], counts["skipped"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
