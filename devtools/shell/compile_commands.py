"""Turns `bazel aquery --output=jsonproto` on standard input into compile_commands.json."""

import json
import sys
from pathlib import Path


def main(root: Path, execution_root: str) -> None:
    commands = {}
    for action in json.load(sys.stdin)["actions"]:
        arguments = [
            word for word in action["arguments"] if word != "-fno-canonical-system-headers"
        ]
        source = root / arguments[arguments.index("-c") + 1]
        if source.exists():
            arguments[arguments.index("-c") + 1] = str(source)
            commands[source] = {
                "directory": execution_root,
                "file": str(source),
                "arguments": arguments,
            }
    (root / "compile_commands.json").write_text(json.dumps(list(commands.values()), indent=1))
    print(f"compile_commands.json has {len(commands)} files")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
