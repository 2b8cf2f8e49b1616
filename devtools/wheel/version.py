import re
from pathlib import Path

_HEADER = Path(__file__).parents[2] / "core/version.h"
(VERSION,) = re.findall(r'kVersion = "(.*)"', _HEADER.read_text())
