"""Draws the README's picture from real output: python3 scripts/picture.py BINARY > docs/picture.svg"""

import os
import shlex
import subprocess
import sys
import tempfile
import textwrap
from html import escape
from pathlib import Path

COMMANDS = [
    "dossier Gareth",
    'advance-clock missing-shipment --reason "The crates left by night"',
]
COLUMNS = 104
FONT_SIZE = 14
COLUMN_WIDTH = 8.5
LINE_HEIGHT = 19
MARGIN = 18
BACKGROUND, COMMAND_COLOUR, OUTPUT_COLOUR = "#1f2430", "#ffd580", "#d9dee7"


def play_demo(binary: Path) -> list[tuple[str, str]]:
    """Runs the commands in a new copy of the demo, and returns each line of the terminal with its colour."""
    lines: list[tuple[str, str]] = []
    with tempfile.TemporaryDirectory() as folder:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PALIMPSEST_")}
        environment["PALIMPSEST_CACHE_DIR"] = str(Path(folder) / "cache")

        def output_of(arguments: list[str]) -> str:
            return subprocess.check_output([binary, *arguments], cwd=folder, env=environment, encoding="utf-8")

        output_of(["init", "--demo", "seagate"])
        for command in COMMANDS:
            lines.append((f"$ palimpsest {command}", COMMAND_COLOUR))
            for line in output_of(["-C", "seagate", *shlex.split(command)]).split("\n"):
                indent = "  " if line.startswith("- ") else ""
                parts = textwrap.wrap(line, COLUMNS, subsequent_indent=indent) or [""]
                lines.extend((part, OUTPUT_COLOUR) for part in parts)
    return lines[:-1]


def draw(lines: list[tuple[str, str]]) -> str:
    width, height = round(COLUMNS * COLUMN_WIDTH) + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="{FONT_SIZE}">',
        f'<rect width="100%" height="100%" rx="8" fill="{BACKGROUND}"/>',
    ]
    for row, (text, colour) in enumerate(lines):
        if text:
            place = f'x="{MARGIN}" y="{MARGIN + FONT_SIZE + row * LINE_HEIGHT}"'
            elements.append(f'<text {place} fill="{colour}" xml:space="preserve">{escape(text)}</text>')
    return "\n".join([*elements, "</svg>\n"])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.stdout.buffer.write(draw(play_demo(Path(sys.argv[1]).resolve())).encode())
