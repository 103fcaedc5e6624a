"""The six subsets: which layouts each holds, and what befalls its pages."""

from dataclasses import dataclass
from itertools import chain, zip_longest

from ocrbench.synth.layouts import PROSE, TABLES, Layout


@dataclass(frozen=True)
class Fate:
    """Filters for the sheet, then the angle at which it is scanned."""

    filters: tuple[str, ...] = ()
    angle: int = 0

    @property
    def damage(self) -> str:
        return "+".join(spec.partition(":")[0] for spec in self.filters) or "none"


@dataclass(frozen=True)
class Subset:
    """Pages take `layouts` and `fates` in turn. Seven fates share no factor with any count of layouts in a
    subset that has them, so in a large set each layout meets each fate."""

    name: str
    layouts: tuple[Layout, ...]
    fates: tuple[Fate, ...] = (Fate(),)
    handwritten: bool = False


POOR = (
    Fate(("low-contrast:percent=25", "fold:creases=3")),
    Fate(("blur:mm=0.24", "highlighter:percent=35")),
    Fate(("fax:lines=85",)),
    Fate(("photocopy:generations=6",)),
    Fate(("crumple:mm=0.7", "shadow:percent=45")),
    Fate(("low-resolution:dpi=65", "noise:sigma=10", "jpeg:quality=25")),
    Fate(("photocopy:generations=2", "fax:lines=98")),
)
ROTATED = tuple(Fate(angle=angle) for angle in (3, 270, 7, 90, 180, 345, 30))
MIXED = (
    Fate(("fold:creases=2", "fax:lines=130"), 358),
    Fate(("highlighter:percent=30", "low-resolution:dpi=100"), 90),
    Fate(("crumple:mm=0.5", "shadow:percent=45", "perspective:degrees=22"), 0),
    Fate(("photocopy:generations=3",), 6),
    Fate(("fax:lines=98",), 180),
    Fate(("highlighter:percent=25", "fold:creases=2", "blur:mm=0.15"), 352),
    Fate(("low-contrast:percent=45", "perspective:degrees=30", "jpeg:quality=30"), 270),
)
# From the far end of both lists, so that a small set shows as many layouts as it can.
_MIXED_LAYOUTS = tuple(filter(None, chain(*zip_longest(PROSE[::-1], TABLES[::-1]))))

SUBSETS = (
    Subset("normal", PROSE),
    Subset("handwriting", PROSE, handwritten=True),
    Subset("poor", PROSE, POOR),
    Subset("rotated", PROSE, ROTATED),
    Subset("tables", TABLES),
    Subset("mixed", _MIXED_LAYOUTS, MIXED, handwritten=True),
)
