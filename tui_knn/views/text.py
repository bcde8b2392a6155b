"""Styled text that is safe to show. Everything on screen or page is built by `line`."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
lazy from string.templatelib import Interpolation, Template

lazy from rich import get_console
lazy from rich.cells import cell_len, set_cell_size
lazy from rich.text import Text

from tui_knn.phrases import NOTHING, harmless
lazy from tui_knn.knn.ties import NOT_COVERED

type Part = str | Text | tuple[str, str]  # text, or text and its style

MARKERS = "●▲■◆▼★○△□◇▽☆αβγδεζηθλμξπστφψω"
COLOURS = ("cyan", "magenta", "green", "blue", "red", "yellow")
NAME_WIDTH = 24

_WORDS = {"√": "sqrt", "²": "^2", "Σ": "sum", "∞": "inf"}
_WORDS |= {"≠": "!=", "≥": ">=", "→": "->", "≈": "~="}
# Each group starts with the ASCII character that stands for the rest.
_GROUPS = "-−–─╴╸╌▁▔ =━ |│┃▏▎▍‖ +╭╮╰╯┌┐└┘┤├┬┴┼✓ #█▌▋▊▉▐▀▂▃▄▅▆▇"
_GROUPS += " >▸›▶→ <◂‹← ^↑ v↓ *× @◉ x✗ .· :░ +▒ *▓ ~… lł LŁ"
_LOOKALIKES = {each: group[0] for group in _GROUPS.split() for each in group}
_LOOKALIKES |= zip(MARKERS, "o^#&v*OAH%V$abgdezhqlmkpstfyw", strict=True)


class Glyphs:
    """What the terminal can show. A process has one terminal, so this is not passed around."""

    ascii_only = False  # but for the letters of `encoding`
    encoding = "ascii"

    def shows(self, character: str) -> bool:
        if character.isascii() or not self.ascii_only:
            return True
        return character.isalpha() and bool(character.encode(self.encoding, "ignore"))

    def lookalike(self, character: str) -> str:
        """One ASCII character like this one, or none."""
        if "\u2800" <= character <= "\u28ff":  # the dots that curves are drawn with
            return "*"
        base = unicodedata.normalize("NFD", character)[0]
        return _LOOKALIKES.get(character) or base.encode("ascii", "ignore").decode()


glyphs = Glyphs()


def safe(text: str) -> str:
    """The text with no character that a terminal would obey, or could not show. It may grow."""
    text = harmless(text)
    if not glyphs.ascii_only or text.isascii():
        return text
    text = text.replace(" · ", " | ").replace("√Σ", "√ Σ")
    return "".join(map(_stand_in, text))


def _stand_in(character: str) -> str:
    if glyphs.shows(character):
        return character
    return _WORDS.get(character) or glyphs.lookalike(character) or ascii(character)[1:-1]


def plain(parts: Iterable[Part]) -> list[str]:
    """What each part says, as `line` would show it."""
    texts = [p if isinstance(p, str) else p[0] if isinstance(p, tuple) else p.plain for p in parts]
    together = "".join(texts)
    return texts if safe(together) == together else [*map(safe, texts)]


def line(*parts: Part | Template | Interpolation[Part], style: str = "") -> Text:
    """The parts, end to end. In a t-string, a style follows the colon: t"It is {name:bold}."."""
    text = Text(end="")
    for part in parts:
        match part:
            case str():
                text.append(safe(part))
            case Text():
                text.append_text(part)
            case (words, look):
                text.append(safe(words), look)
            case Interpolation():
                text.append_text(line(part.value, style=part.format_spec))
            case _:
                text.append_text(line(*part))
    text.stylize_before(style)
    return text


def filled(pattern: str, *parts: Part) -> Text:
    """A sentence that is written elsewhere, with a part in the place of each {}."""
    pairs = zip(pattern.split("{}"), (*parts, ""), strict=True)
    return line(*chain.from_iterable(pairs))


def joined(separator: Part, parts: Iterable[Part]) -> Text:
    return line(*[piece for part in parts for piece in (separator, part)][1:])


def clip(text: str, width: int = NAME_WIDTH) -> str:
    """The text shortened in the middle, since long names often differ only at the end."""
    text = safe(text)
    if cell_len(text) <= width:
        return text
    tail = (width - 1) // 3
    end = set_cell_size(text[::-1], tail)[::-1].lstrip()
    return set_cell_size(text, max(0, width - 1 - tail)).rstrip() + safe("…") + end


def fit(text: Text, width: int) -> Text:
    """The text padded or cut to exactly that width."""
    text = line(text)
    if text.cell_len > width:
        text.rstrip()
    if text.cell_len > width:
        text.truncate(max(0, width - 1), overflow="crop")
        return line(text, "…"[:width])
    return line(text, " " * (width - text.cell_len))


def wrap(part: Part | Template, width: int) -> list[Text]:
    """The text as lines of at most that width."""
    lines = [line(part)]
    if lines[0].cell_len > width:
        lines = [*lines[0].wrap(get_console(), max(width, 2), overflow="fold")]
    for each in lines:
        each.rstrip()
    return lines


def beside(blocks: Sequence[Sequence[Text]], widths: Sequence[int], gap: str = "") -> list[Text]:
    """Blocks of lines, side by side."""
    rows = zip_longest(*blocks, fillvalue=Text())
    return [joined(gap, map(fit, row, widths, strict=False)) for row in rows]


def colour(label: int) -> str:
    return COLOURS[(label + label // len(MARKERS)) % len(COLOURS)]


def marker(label: int) -> str:
    return safe(MARKERS[label % len(MARKERS)])


def class_name(classes: Sequence[str], label: int, width: int = NAME_WIDTH) -> Text:
    """A class's name in its colour."""
    if label == NOT_COVERED:
        return line(NOTHING)
    return line((clip(classes[label], width), colour(label)))


def class_tag(classes: Sequence[str], label: int, width: int = NAME_WIDTH) -> Text:
    """A class's marker and name."""
    if label == NOT_COVERED:
        return line("not covered")
    return line((f"{marker(label)} {clip(classes[label], width)}", colour(label)))


def bar(share: float, width: int, *, faint: bool = False) -> str:
    """A stroke, so that bars on neighbouring lines stay apart."""
    whole, half = divmod(round(min(max(share, 0), 1) * max(width, 0) * 2), 2)
    stroke, tip = "─╴" if faint else "━╸"
    return stroke * whole + tip * half
