"""Imitations of what students' programs print. Every answer in them passes through a `Printer`."""

import math


class Printer:
    """Writes a student's answers, and changes the one whose turn is `spoilt`."""

    def __init__(self, student, random, spoilt=None):
        self.student, self.random, self.spoilt, self.written = student, random, spoilt, 0
        self.classes, self.test, self.train = student.classes, student.test, student.train
        self.objects = [(at, x, student.decide(x)) for at, x in enumerate(self.test, 1)]
        self.digits, self.comma = random.choice([2, 3, 4, 6]), random.random() < 0.3

    def _is_spoilt(self):
        self.written += 1
        return self.written - 1 == self.spoilt

    def decision(self, given):
        others = [each for each in [*self.classes, None] if each != given]
        return self.random.choice(others) if self._is_spoilt() else given

    def word(self, given, uncovered="-"):
        given = self.decision(given)
        return uncovered if given is None else given

    def count(self, count):
        return count + self._is_spoilt()

    def number(self, value, comma=True):
        if self._is_spoilt():
            value = 0.3 if math.isnan(value) else value + 0.13
        text = "NaN" if math.isnan(value) else f"{round(value, self.digits):.12g}"
        return text.replace(".", ",") if comma and self.comma else text

    def percent(self, value):
        return f"{self.number(100 * value)}%"

    def distance(self, x, y, comma=True):
        return self.number(self.student.distance(x, y), comma)

    def nearest(self, x, label):
        """The numbers of a class's two nearest, with their distances."""
        rows = [(at, y) for at, y in enumerate(self.train, 1) if y[-1] == label]
        return sorted((self.student.distance(x, y), at) for at, y in rows)[:2]

    def total(self, x, label):
        value = sum(distance for distance, _ in self.nearest(x, label))
        return self.number(value)

    def cell(self, true, given):
        return sum((x[-1], decision) == (true, given) for _, x, decision in self.objects)

    def figure(self, name, label=None):
        mine = [(x[-1], given) for _, x, given in self.objects if label in (None, x[-1])]
        correct, covered = sum(a == b for a, b in mine), sum(b is not None for _, b in mine)
        assigned = sum(given == label for *_, given in self.objects)
        part, whole = {
            "acc": (correct, covered), "cov": (covered, len(mine)), "tpr": (correct, assigned)
        }[name]  # fmt: skip
        return part / whole if whole else math.nan

    def ratio(self, name, label=None):
        return self.number(self.figure(name, label))

    def rses(self, gap, titles, rate):
        yield gap.join(["", *map(str, self.classes), *titles])
        yield "=" * 40
        for c in self.classes:
            counts = [self.count(self.cell(c, each)) for each in self.classes]
            size = self.count(sum(x[-1] == c for x in self.test))
            figures = self.ratio("acc", c), self.ratio("cov", c)
            yield gap.join(map(str, [c, *counts, size, *figures]))
        yield "-" * 40
        yield gap.join([rate, *(self.ratio("tpr", c) for c in self.classes)])


def spaced(values, gap=" "):
    return gap.join(map(str, values))


def polish_sentence(p, name, x, given):
    given = p.decision(given)
    if given is None:
        return f"Obiekt {name} nie jest chwytany"
    return f"Obiekt {name} ma decyzję {given}, {'dobrze' if given == x[-1] else 'błędnie'}."


def console_with_all_the_working(p):
    for title, rows in ("Zbiór testowy", p.test), ("Zbiór treningowy", p.train):
        yield from [title, *map(spaced, rows), ""]
    yield from ["Wybierz metrykę:", "1 Euklides", "2 Canbera", "3 Czebyszew", "4 Koniec", "1"]
    for at, x, given in p.objects:
        yield from ["", f"Dla x{at},", f"c = {x[-1]}"]
        yield from (f"d(x{at},y{j}) = {p.distance(x, y)}" for j, y in enumerate(p.train, 1))
        for c in p.classes:
            a, b = (p.number(distance) for distance, _ in p.nearest(x, c))
            yield f"Klasa {c} ma siłę {a} + {b} = {p.total(x, c)}"
        yield polish_sentence(p, f"x{at}", x, given)
    *matrix, rates = p.rses("   ", ["No. of obj.", "Accuracy", "Coverage"], "TPR")
    yield from ["", *matrix, f"{rates}      {p.ratio('acc')}  {p.ratio('cov')}"]


def log_counted_from_zero_with_a_summary(p):
    for at, x, given in p.objects:
        yield from ["", f"Dla x{at - 1}:"]
        yield from (f"d({at - 1}, {j}) = {p.distance(x, y)}" for j, y in enumerate(p.train))
        for c in p.classes:
            names = spaced((f"y{j - 1}" for _, j in p.nearest(x, c)), ", ")
            yield f"Sąsiedzi obiektu x{at - 1} w klasie {c} to {names}."
            yield f"Klasa {c} zbiera {p.total(x, c)}."
        yield ("Zatem " if given is None else "") + polish_sentence(p, f"x{at - 1}", x, given)
    yield from ["", "Podsumowanie:"]
    yield from (f"- {polish_sentence(p, f'x{at - 1}', x, given)}" for at, x, given in p.objects)
    yield from p.rses("|", ["NO OBJ", "ACC", "COV"], "TRN")


def tables_with_tabs(p):
    yield "Macierz odległości"
    for at, x, _ in p.objects:
        yield spaced([f"x{at}", *(p.distance(x, y) for y in p.train)], "\t")
    yield ""
    for at, x, given in p.objects:
        names = (spaced((f"y{j}" for _, j in p.nearest(x, c)), "+") for c in p.classes)
        sums = (f"{name}\t={p.total(x, c)}" for name, c in zip(names, p.classes, strict=True))
        yield spaced([f"x{at}", *sums, p.word(given, "r")], "\t| ")
    yield "\n\tc"
    for at, x, given in p.objects:
        given = p.decision(given)
        end = f"decyzja {given}, {'poprawnie' if given == x[-1] else 'blednie'} sklasyfikowany"
        yield f"x{at}\t{x[-1]}\t{'nie jest chwytany' if given is None else end}"
    yield from ["", *p.rses("\t", ["No. of obj", "Accuracy", "Coverage"], "TPR")]
    yield from ["Przyklad dodawania", "5 + 7 = 12", "Nacisnij ENTER"]


def true_class_only_when_wrong(p):
    for at, x, given in p.objects:
        given = p.decision(given)
        end = "zgodnie, poprawnie" if given == x[-1] else f"niepoprawnie, bo to: {x[-1]}"
        end = "nie jest chwytany" if given is None else f"dostaje {given}, {end}"
        yield f"Obiekt X{at - 1} {end}"
    yield f"Global acc: {p.ratio('acc')}, Globall cov: {p.ratio('cov')}"


def values_in_the_sentence(p):
    for _, x, given in p.objects:
        yield polish_sentence(p, f"[ {spaced(x[:-1])} ]", x, given)


def predicted_and_actual(p):
    yield from [f"Train set: {len(p.train)}", f"Test set: {len(p.test)}"]
    for _, x, given in p.objects:
        yield f"> predicted={str(p.decision(given))!r}, actual={str(x[-1])!r}"
    yield from [f"Accuracy: {p.percent(p.figure('acc'))}", "Elapsed: 0.013 s"]


def expected_first(p):
    yield from (f"Row {at - 1}: Expected {x[-1]}, Got {p.word(d, -1)}." for at, x, d in p.objects)


def two_lines_each(p):
    for _, x, given in p.objects:
        yield from [f"Real class: {x[-1]}", f"Assigned class: {p.word(given, 'tie')}", ""]


def german(p):
    for at, x, given in p.objects:
        given = p.decision(given)
        end = f"erhält {given} ({'richtig' if given == x[-1] else 'falsch'})"
        yield f"Objekt {at} (Klasse {x[-1]}) {'bleibt offen' if given is None else end}"


def a_mark_of_its_own(p):
    mark = p.random.choice(["x", "?", "*", "brak", "NIC", "--", "None"])
    yield from (str(p.word(given, mark)) for *_, given in p.objects)


def a_word_of_its_own_before_the_true_class(p):
    yield from (f"{at}: mine={p.word(d, 'FAIL')}; real={x[-1]}" for at, x, d in p.objects)


def csv_with_flags(p):
    yield "id,true,predicted,correct"
    for at, x, given in p.objects:
        yield f"{at},{x[-1]},{p.word(given, '')},{given == x[-1]}"


def boxed(p):
    yield from ["+----+------+------+", "| nr | real | mine |", "+----+------+------+"]
    yield from (f"| {at} | {x[-1]} | {p.word(given)} |" for at, x, given in p.objects)


def lists(p):
    yield f"y_true: {[x[-1] for x in p.test]}"
    yield f"y_pred: {[p.decision(given) for *_, given in p.objects]}"
    yield str([[p.count(p.cell(a, b)) for b in p.classes] for a in p.classes])


def dictionaries(p):
    for title, name in ("accuracy", "acc"), ("coverage", "cov"):
        pairs = (f"{c}: {p.number(p.figure(name, c), comma=False)}" for c in p.classes)
        yield f"{title} {{{spaced(pairs, ', ')}}}"


def figures_by_class(p):
    for c in p.classes:
        yield f"Klasa {c}: dokładność = {p.ratio('acc', c)}, pokrycie = {p.ratio('cov', c)}"
    yield f"Dokładność globalna: {p.percent(p.figure('acc'))}"


def figures_under_headings(p):
    for c in p.classes:
        yield f"Class {c}"
        yield from (f"  {name}: {p.ratio(name, c)}" for name in ("acc", "cov", "tpr"))
    yield from ["", f"acc: {p.ratio('acc')}", f"cov: {p.ratio('cov')}"]


def figures_with_suffixes(p):
    for name in "acc", "cov", "tpr":
        yield from (f"{name}_{c} = {p.ratio(name, c)}" for c in p.classes)


def figures_in_a_table(p):
    yield "klasa;acc;cov;TPR"
    for c in p.classes:
        yield spaced([c, *(p.ratio(name, c) for name in ("acc", "cov", "tpr"))], ";")


def counts(p):
    correct = sum(x[-1] == given for _, x, given in p.objects)
    yield f"Correct: {p.count(correct)}"
    yield f"Not covered: {p.count(sum(given is None for *_, given in p.objects))}"


def one_distance_a_line(p):
    yield from (p.distance(x, y, comma=False) for x in p.test for y in p.train)


def distances_sideways(p):
    for j, y in enumerate(p.train, 1):
        yield spaced([f"y{j}", *(p.distance(x, y) for x in p.test)])


def distances_nearest_first(p):
    for at, x, given in p.objects:
        yield f"Test object {at}"
        rows = sorted(enumerate(p.train, 1), key=lambda each: p.student.distance(x, each[1]))
        yield from (f"  y{j} of class {y[-1]} at {p.distance(x, y)}" for j, y in rows)
        yield f"  verdict: {p.word(given, 'none')}"


LAYOUTS = [
    console_with_all_the_working, log_counted_from_zero_with_a_summary, tables_with_tabs,
    true_class_only_when_wrong, values_in_the_sentence, predicted_and_actual, expected_first,
    two_lines_each, german, a_mark_of_its_own, csv_with_flags, boxed, lists, dictionaries,
    figures_by_class, figures_under_headings, figures_with_suffixes, figures_in_a_table, counts,
    one_distance_a_line, distances_sideways, distances_nearest_first,
    a_word_of_its_own_before_the_true_class,
]  # fmt: skip
