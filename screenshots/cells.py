"""Draws a pane that tmux captured, cell by cell."""

import re
import subprocess
import unicodedata
from dataclasses import dataclass, replace
from functools import cache

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, ...]

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, PADDING = 9, 19, 15, 10
DARK = ((205, 211, 224), (24, 26, 34))
LIGHT = ((36, 41, 47), (255, 255, 255))


@dataclass(frozen=True)
class Pen:
    foreground: Colour | None = None
    background: Colour | None = None
    effects: frozenset[int] = frozenset()


def indexed(number: int) -> Colour:
    if number >= 232:
        return (8 + 10 * (number - 232),) * 3
    cube = max(number - 16, 0)
    levels = (cube // 36, cube // 6 % 6, cube % 6)
    return tuple(55 + 40 * level if level else 0 for level in levels)


def after_codes(pen: Pen, sequence: str) -> Pen:
    """The pen once an SGR sequence has been applied."""
    codes = [int(code or 0) for code in re.split("[;:]", sequence)]
    while codes:
        code = codes.pop(0)
        colour = None
        if code in (38, 48):
            is_indexed = codes.pop(0) == 5
            values = tuple(codes.pop(0) for _ in range(1 if is_indexed else 3))
            colour = indexed(values[0]) if is_indexed else values
        if code == 0:
            pen = Pen()
        elif code in (38, 39):
            pen = replace(pen, foreground=colour)
        elif code in (48, 49):
            pen = replace(pen, background=colour)
        elif code < 10:
            pen = replace(pen, effects=pen.effects | {code})
        else:
            ended = {1, 2} if code == 22 else {code - 20}
            pen = replace(pen, effects=pen.effects - ended)
    return pen


@cache
def font(pattern: str) -> ImageFont.FreeTypeFont:
    file = subprocess.check_output(["fc-match", "-f", "%{file}", pattern], text=True)
    return ImageFont.truetype(file, FONT_SIZE)


def font_for(character: str, pen: Pen) -> ImageFont.FreeTypeFont:
    style = ":bold" * (1 in pen.effects) + ":italic" * (3 in pen.effects)
    if ord(character) < 0x2000 or 0x2500 <= ord(character) < 0x25A0:
        return font("JetBrains Mono" + style)
    return font(f"DejaVu Sans Mono:charset={ord(character):x}")


def draw_cell(
    canvas: ImageDraw.ImageDraw,
    box: tuple[int, int, int, int],
    character: str,
    pen: Pen,
    defaults: tuple[Colour, Colour],
) -> None:
    ink, paper = pen.foreground or defaults[0], pen.background or defaults[1]
    if 7 in pen.effects:
        ink, paper = paper, ink
    if 2 in pen.effects:
        ink = tuple((a + b) // 2 for a, b in zip(ink, paper, strict=True))
    left, top, right, _ = box
    canvas.rectangle(box, fill=paper)
    canvas.text((left, top + 14), character, ink, font_for(character, pen), anchor="ls")
    for effect, height in ((4, 17), (9, 10)):
        if effect in pen.effects:
            canvas.line((left, top + height, right, top + height), fill=ink)


def render(capture: str, columns: int, theme: str) -> Image.Image:
    lines = capture.splitlines()
    defaults = LIGHT if theme == "light" else DARK
    size = (columns * CELL_WIDTH + 2 * PADDING, len(lines) * CELL_HEIGHT + 2 * PADDING)
    image = Image.new("RGB", size, defaults[1])
    canvas, pen = ImageDraw.Draw(image), Pen()
    for row, line in enumerate(lines):
        left, top = PADDING, PADDING + row * CELL_HEIGHT
        for sequence, character in re.findall(r"\x1b\[([0-9;:]*)m|(.)", line):
            if not character:
                pen = after_codes(pen, sequence)
            elif unicodedata.category(character) not in ("Mn", "Cf"):
                cells = 2 if unicodedata.east_asian_width(character) in "WF" else 1
                right = left + cells * CELL_WIDTH
                box = (left, top, right - 1, top + CELL_HEIGHT - 1)
                draw_cell(canvas, box, character, pen, defaults)
                left = right
    return image
