"""Styled text that is safe to show. Everything on screen or page is built by `line`."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import zip_longest
lazy from string.templatelib import Template

lazy from rich.cells import cell_len, set_cell_size
lazy from rich.console import Console
lazy from rich.text import Span, Text

from tui_knn.phrases import NOTHING as NOTHING  # SHIM
from tui_knn.phrases import harmless as harmless
from tui_knn.phrases import listed
lazy from tui_knn.knn.ties import NOT_COVERED

type Part = str | Text | tuple[str, str]  # text, or text and its style

MARKERS = "●▲■◆▼★○△□◇▽☆αβγδεζηθλμξπστφψω"
COLOURS = ("cyan", "magenta", "green", "blue", "red", "yellow")
NAME_WIDTH = 24

_WORDS = {"√": "sqrt", "²": "^2", "Σ": "sum", "∞": "inf"}
_WORDS |= {"≠": "!=", "≥": ">=", "→": "->", "≈": "~="}
# Each group starts with the ASCII character that stands for the rest.
_GROUPS = "-−–─╴╸╌▁▔ =━ |│┃▏▎▍‖ +╭╮╰╯┌┐└┘┤├┬┴┼✓ #█▓▌▋▊▉▐▀▂▃▄▅▆▇"
_GROUPS += " >▸›▶→ <◂‹← ^↑ v↓ *× @◉ x✗ .· :░ ;▒ ~… lł LŁ"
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

    def spelled(self, text: str) -> str:
        """The text as the terminal can show it. Call this before measuring: it may grow."""
        if not self.ascii_only or text.isascii():
            return text
        text = text.replace(" · ", " | ").replace("√Σ", "√ Σ")
        return "".join(map(self._stand_in, text))

    def _stand_in(self, character: str) -> str:
        if self.shows(character):
            return character
        return _WORDS.get(character) or self.lookalike(character) or ascii(character)[1:-1]

    @staticmethod
    @cache
    def lookalike(character: str) -> str:
        """One ASCII character like this one, or none."""
        if "\u2800" <= character <= "\u28ff":  # the dots that curves are drawn with
            return "*"
        base = unicodedata.normalize("NFD", character)[0]
        return _LOOKALIKES.get(character) or base.encode("ascii", "ignore").decode()


glyphs = Glyphs()


def safe(text: str) -> str:
    """The text with no character that a terminal would obey, or could not show."""
    if text.isprintable() and not glyphs.ascii_only:
        return text
    return glyphs.spelled(harmless(text))


def plain(parts: Iterable[Part]) -> list[str]:
    """What each part says, as `line` would show it."""
    texts = [p if isinstance(p, str) else p[0] if isinstance(p, tuple) else p.plain for p in parts]
    together = "".join(texts)
    return texts if safe(together) == together else [*map(safe, texts)]


def line(*parts: Part | Template, style: str = "") -> Text:
    """The parts, end to end. In a t-string, a style follows the colon: t"It is {name:bold}."."""
    pieces, spans, end = [], [], 0
    for part in parts:
        if isinstance(part, str):
            piece = safe(part)
        elif isinstance(part, tuple):
            piece = safe(part[0])
            if part[1] and piece:
                spans.append(Span(end, end + len(piece), part[1]))
        else:
            text = part if isinstance(part, Text) else _interpolated(part)
            piece = text.plain
            spans += [Span(start + end, stop + end, look) for start, stop, look in text.spans]
        pieces.append(piece)
        end += len(piece)
    if style and end:
        spans.insert(0, Span(0, end, style))
    return Text("".join(pieces), end="", spans=spans)


def _interpolated(template: Template) -> Text:
    parts: list[Part] = []
    for each in template:
        if isinstance(each, str):
            parts.append(each)
        elif each.format_spec:
            parts.append(line(each.value, style=each.format_spec))
        else:
            parts.append(each.value)
    return line(*parts)


def filled(pattern: str, *parts: Part) -> Text:
    """A sentence that is written elsewhere, with a part in the place of each {}."""
    pairs = zip(pattern.split("{}"), (*parts, ""), strict=True)
    return line(*[piece for pair in pairs for piece in pair if piece])


def listed_parts(parts: Sequence[Part], most: int) -> Text:
    """A, B and C."""
    return filled(listed(["{}"] * len(parts), most), *parts[:most])


def joined(separator: Part, parts: Iterable[Part]) -> Text:
    return line(*[piece for part in parts for piece in (separator, part)][1:])


def clip(text: str, width: int = NAME_WIDTH) -> str:
    """The text shortened in the middle, since long names often differ only at the end."""
    text = safe(text)
    if (len(text) if text.isascii() else cell_len(text)) <= width:
        return text
    tail = (width - 1) // 3
    end = set_cell_size(text[::-1], tail)[::-1].lstrip()
    return set_cell_size(text, max(0, width - 1 - tail)).rstrip() + safe("…") + end


def fit(text: Text, width: int, align: str = "<") -> Text:
    """The text padded or cut to exactly that width."""
    if text.cell_len > width:
        text = text.copy()
        text.rstrip()
    if text.cell_len > width:
        text.truncate(max(0, width - 1), overflow="crop")
        return line(text, "…"[:width])
    spare = " " * (width - text.cell_len)
    return line(text, spare) if align == "<" else line(spare, text)


def wrap(part: Part | Template, width: int) -> list[Text]:
    """The text as lines of at most that width."""
    text = line(part)
    lines = [text]
    if text.cell_len > width:
        lines = [*map(line, _wrapped(max(width, 2), text.plain, *text.spans))]
    for each in lines:
        each.rstrip()
    return lines


@lru_cache(100)  # a trace says the same of each object
def _wrapped(width: int, text: str, *spans: Span) -> list[Text]:
    return list(Text(text, spans=[*spans]).wrap(Console(width=width), width, overflow="fold"))


def beside(blocks: Sequence[Sequence[Text]], widths: Sequence[int], gap: str = "") -> list[Text]:
    """Blocks of lines, side by side."""
    rows = zip_longest(*blocks, fillvalue=Text())
    return [joined(gap, map(fit, row, widths, strict=False)) for row in rows]


def colour(label: int) -> str:
    return COLOURS[(label + label // len(MARKERS)) % len(COLOURS)]


def marker(label: int) -> str:
    return safe(MARKERS[label % len(MARKERS)])


def class_part(classes: Sequence[str], label: int, width: int = NAME_WIDTH) -> Part:
    """A class's name in its colour, in the form that a long listing makes quickest."""
    return NOTHING if label == NOT_COVERED else (clip(classes[label], width), colour(label))


def class_name(classes: Sequence[str], label: int, width: int = NAME_WIDTH) -> Text:
    return line(class_part(classes, label, width))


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
