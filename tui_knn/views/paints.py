"""The colours that fill an area, as far as the terminal can show them."""

from dataclasses import dataclass

from rich.color import blend_rgb, parse_rgb_hex

from tui_knn.views import glyphs
from tui_knn.views.text import COLOURS, colour


@dataclass(frozen=True)
class Paints:
    """With `grounds` and `inks` in the order of `COLOURS`. With no grounds there is no colour."""

    grounds: tuple[str, ...] = ()
    inks: tuple[str, ...] = ()  # to be read on any ground; 16 colours have none to spare
    blank: str = "default"  # a ground that stands for nothing
    strong: str = "default"  # an ink that stands for no class

    @property
    def has_halves(self) -> bool:
        """Whether a cell can show two colours, one above the other."""
        return bool(self.grounds) and not glyphs.ascii_only

    def ground(self, label: int) -> str:
        return self.grounds[COLOURS.index(colour(label))]

    def ink(self, label: int) -> str:
        return self.inks[COLOURS.index(colour(label))] if self.inks else colour(label)

    def heat(self, share: float, *, good: bool) -> str:
        """From blank at 0 to a full green or red at 1."""
        name = "green" if good else "red"
        if not share:
            return self.blank
        if not self.inks:
            return name if share > 1 / 2 else "yellow" if share > 1 / 4 else "bright_black"
        ends = (parse_rgb_hex(each[1:]) for each in (self.blank, self.inks[COLOURS.index(name)]))
        return blend_rgb(next(ends), next(ends), 0.2 + 0.8 * share).hex


# Each of these grounds stays distinct when it is rounded to 256 colours.
DARK = Paints(
    ("#12444c", "#48204f", "#1e4620", "#1c2c60", "#562220", "#4c4414"),
    ("#55dddd", "#dd88ff", "#88cc77", "#66aaff", "#ff7766", "#eecc66"),
    "#202020",
    "#ffffff",
)
LIGHT = Paints(
    ("#b4e6e8", "#eecdf5", "#bfe8b8", "#bccdf8", "#f8c0bc", "#f2e6a8"),
    ("#006a80", "#8a1fa8", "#1a7a2a", "#1f48c0", "#c02820", "#806400"),
    "#eeeeee",
    "#000000",
)
SIXTEEN = Paints(COLOURS, blank="black", strong="bright_white")
NONE = Paints()


def paints_for(color_system: str | None, *, dark: bool, no_color: bool) -> Paints:
    if no_color:
        return NONE
    return SIXTEEN if color_system not in ("256", "truecolor") else DARK if dark else LIGHT
