"""Tables with rules drawn in them, as database clients print them and Markdown has them."""

import re
from dataclasses import replace

from tui_knn.data.formats import delimited
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import RawTable
from tui_knn.data.parse.table import Request

OPTIONS = delimited.OPTIONS

_BARS = str.maketrans("│┃║┆", "||||")
_RULE = re.compile(r"[-=:+|\s\u2500-\u257f]+")
_CROSSING = re.compile(r"[-=] ?:? ?[+|] ?:? ?[-=]|--- +---|[─━═╌][\u252c-\u254b\u2564-\u256c]")
# What a client prints after the rows, in any language: (20 rows), 20 rows in set (0.01 sec).
_ROW_COUNT = re.compile(r"\(\d+ [^|]+\)|\d+ rows? (in set|selected)[^|]*|(mysql|\w+=)[>#].*")


def recognises(file: File) -> bool:
    return any(_is_rule(line) and _CROSSING.search(line) for line in file.head[:20])


def read(request: Request) -> RawTable:
    options = request.options
    head = [line.translate(_BARS).strip() for line in request.file.head[:40]]
    barred = [n for n, line in enumerate(head) if "|" in line and not _is_rule(line)]
    framed = bool(barred) and all(head[n][0] == head[n][-1] == "|" for n in barred[-2:])
    if barred:
        options = replace(options, delimiter=options.delimiter or "|")
        ruled = [_is_rule("".join(head[n + 1 : n + 2])) for n in barred[:3]]
        if options.header is None and ruled[0] and not all(ruled) and head[barred[0]].strip("| "):
            options = replace(options, header=True)
    file = request.file.edited(lambda lines: [_unruled(line, framed) for line in lines])
    table = delimited.read(replace(request, file=file, options=options))
    return replace(table, layout=f"ruled table, {table.layout}", delimiter=None, header=None)


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line) and line.strip("|│ \t"))


def _unruled(line: str, framed: bool) -> str:
    text = line.translate(_BARS).replace("\\|", "¦").strip()
    if _is_rule(text) or _ROW_COUNT.fullmatch(text):
        return ""
    text = "|".join(map(str.strip, text.split("|")))
    return text.removeprefix("|").removesuffix("|") if framed else text
