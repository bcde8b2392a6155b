"""Styled text that is safe to show. Everything on screen or page is built by `line`."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Span, Text

from tui_knn.knn.ties import NOT_COVERED
from tui_knn.phrases import harmless as harmless
from tui_knn.phrases import listed
from tui_knn.views import glyphs

Part = str | Text | tuple[str, str]  # text, or text and its style

MARKERS = "●▲■◆▼★○△□◇▽☆αβγδεζηθλμξπστφψω"
COLOURS = ("cyan", "magenta", "green", "blue", "red", "yellow")
NAME_WIDTH = 24
NOTHING = "–"

_WRAPPER = Console(width=80)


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


def line(*parts: Part, style: str = "") -> Text:
    pieces, spans, end = [], [], 0
    for part in parts:
        if isinstance(part, str):
            piece = safe(part)
        elif isinstance(part, tuple):
            piece = safe(part[0])
            if part[1] and piece:
                spans.append(Span(end, end + len(piece), part[1]))
        else:
            piece = part.plain
            spans += [Span(start + end, stop + end, look) for start, stop, look in part.spans]
        pieces.append(piece)
        end += len(piece)
    whole = [Span(0, end, style)] if style and end else []
    return Text("".join(pieces), end="", spans=whole + spans)


def filled(template: str, *parts: Part) -> Text:
    """A sentence of our own, with a part in the place of each {}."""
    pairs = zip(template.split("{}"), (*parts, ""), strict=True)
    return line(*[piece for pair in pairs for piece in pair if piece])


def listed_parts(parts: Sequence[Part], most: int) -> Text:
    """A, B and C."""
    return filled(listed(["{}"] * len(parts), most), *parts[:most])


def padded(text: Text, width: int, align: str = "<") -> tuple[Part, Part]:
    spare = " " * (width - text.cell_len)
    return (text, spare) if align == "<" else (spare, text)


def joined(separator: Part, parts: Iterable[Part]) -> Text:
    return line(*[piece for part in parts for piece in (separator, part)][1:])


def clip(text: str, width: int = NAME_WIDTH) -> str:
    """Shortened in the middle, since long names often differ only at the end."""
    text = safe(text)
    if (len(text) if text.isascii() else cell_len(text)) <= width:
        return text
    tail = (width - 1) // 3
    end = set_cell_size(text[::-1], tail)[::-1].lstrip()
    return set_cell_size(text, max(0, width - 1 - tail)).rstrip() + safe("…") + end


def fit(text: Text, width: int, align: str = "<") -> Text:
    """Padded or cut to exactly that width."""
    if text.cell_len > width:
        text = text.copy()
        text.rstrip()
    if text.cell_len <= width:
        return line(*padded(text, width, align))
    text.truncate(max(0, width - 1), overflow="crop")
    return line(text, "…"[:width])


def wrap(text: Part, width: int) -> list[Text]:
    lines = list(line(text).wrap(_WRAPPER, max(width, 2), overflow="fold"))
    for each in lines:
        each.rstrip()
    return lines


def beside(blocks: Sequence[Sequence[Text]], widths: Sequence[int], gap: str = "") -> list[Text]:
    """Blocks of lines, side by side."""
    return [
        joined(
            gap,
            (
                fit(b[row] if row < len(b) else Text(), w)
                for b, w in zip(blocks, widths, strict=False)
            ),
        )
        for row in range(max(map(len, blocks), default=0))
    ]


def colour(label: int) -> str:
    return COLOURS[(label + label // len(MARKERS)) % len(COLOURS)]


def marker(label: int) -> str:
    return safe(MARKERS[label % len(MARKERS)])


def class_part(classes: Sequence[str], label: int, width: int = NAME_WIDTH) -> Part:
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
    return "─" * whole + "╴" * half if faint else "━" * whole + "╸" * half
