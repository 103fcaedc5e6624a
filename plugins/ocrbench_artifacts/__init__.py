"""What scanners, faxes, copiers, cameras and pockets do to a page, each with a severity in real units."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

from pydantic import Field

import ocrbench

if TYPE_CHECKING:
    from ocrbench_artifacts.sheets import Sheet


class Seeded(ocrbench.Options):
    seed: int = 0


class SheetArtifact(ocrbench.Artifact):
    """An artifact that works in millimetres of paper, whatever the page's resolution."""

    libraries = ("numpy", "pillow")
    options: Seeded

    @classmethod
    def problem(cls) -> ocrbench.Problem | None:
        return super().problem() or ocrbench.opencv_problem()

    def fingerprint(self) -> dict[str, str]:
        import cv2

        # Asked of the module, since several distributions provide it.
        return super().fingerprint() | {"opencv": cv2.__version__}

    def apply(self, page: ocrbench.Page) -> ocrbench.Page:
        from ocrbench_artifacts.sheets import Sheet

        # The severity is not in the seed: through a sweep, one shadow or crease deepens in one place.
        sheet = Sheet.of(page, self.name, self.options.seed)
        degraded = self.degrade(sheet, getattr(self.options, self.severity.option))
        return page if degraded is sheet else degraded.page()

    @abstractmethod
    def degrade(self, sheet: Sheet, level: float) -> Sheet: ...


class Rotation(SheetArtifact):
    """Turns the page anticlockwise by any angle, on a canvas large enough to hold it."""

    name = "rotation"
    severity = ocrbench.Severity("degrees", "degrees", (1, 3, 7, 15, 45, 90, 180))

    class Options(Seeded):
        degrees: float = 5

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.camera import rotate

        return rotate(sheet, level)


class Perspective(SheetArtifact):
    """Photographs the page on a desk, with the camera tilted."""

    name = "perspective"
    severity = ocrbench.Severity("degrees", "degrees of tilt", (5, 15, 30, 45, 60, 72))

    class Options(Seeded):
        degrees: float = Field(20, ge=0, le=80)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.camera import tilt

        return tilt(sheet, level)


class Blur(SheetArtifact):
    """Puts the page out of focus."""

    name = "blur"
    severity = ocrbench.Severity("mm", "mm", (0.05, 0.1, 0.2, 0.3, 0.45, 0.7))

    class Options(Seeded):
        mm: float = Field(0.2, ge=0, le=5)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        return sheet.showing(sheet.blurred(sheet.pixels, level))


class LowResolution(SheetArtifact):
    """Scans the page at fewer dots per inch."""

    name = "low-resolution"
    severity = ocrbench.Severity("dpi", "dpi", (200, 150, 100, 75, 55, 40, 30))

    class Options(Seeded):
        dpi: float = Field(100, ge=1)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.machines import rescan

        return rescan(sheet, level)


class Noise(SheetArtifact):
    """Adds a sensor's grain."""

    name = "noise"
    severity = ocrbench.Severity("sigma", "grey levels", (5, 15, 30, 60, 100, 160))

    class Options(Seeded):
        sigma: float = Field(25, ge=0, le=255)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        return sheet.showing(sheet.pixels + level * sheet.grain())


class Jpeg(SheetArtifact):
    """Saves the page as a JPEG file of low quality."""

    name = "jpeg"
    severity = ocrbench.Severity("quality", "JPEG quality", (75, 40, 20, 10, 5, 1))

    class Options(Seeded):
        quality: int = Field(15, ge=1, le=100)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.machines import compress

        return compress(sheet, int(level))


class Fax(SheetArtifact):
    """Faxes the page: black and white, coarse scan lines, specks and a streak."""

    name = "fax"
    severity = ocrbench.Severity("lines", "lines per inch", (196, 130, 98, 70, 50, 35))

    class Options(Seeded):
        lines: float = Field(98, ge=1, le=400)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.machines import fax

        return fax(sheet, level)


class Photocopy(SheetArtifact):
    """Copies the page, then the copy, and so on: strokes clot and break, and toner specks gather."""

    name = "photocopy"
    severity = ocrbench.Severity("generations", "generations", (1, 2, 4, 7, 11, 16))

    class Options(Seeded):
        generations: int = Field(3, ge=0, le=100)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.machines import photocopy

        return photocopy(sheet, int(level))


class Shadow(SheetArtifact):
    """Casts a soft-edged shadow over part of the page."""

    name = "shadow"
    severity = ocrbench.Severity("percent", "% of light lost", (10, 25, 45, 70, 90, 98))

    class Options(Seeded):
        percent: float = Field(50, ge=0, le=100)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.camera import shade

        return shade(sheet, level / 100)


class Fold(SheetArtifact):
    """Folds the page and opens it again: creases hide a sliver of paper and wear the ink."""

    name = "fold"
    severity = ocrbench.Severity("creases", "creases", (1, 2, 4, 8, 16, 32))

    class Options(Seeded):
        creases: int = Field(3, ge=0, le=100)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.paper import fold

        return fold(sheet, int(level))


class Crumple(SheetArtifact):
    """Crumples the page and flattens it: facets catch the light and lines of text wander."""

    name = "crumple"
    severity = ocrbench.Severity("mm", "mm", (0.1, 0.3, 0.6, 1, 1.8, 3))

    class Options(Seeded):
        mm: float = Field(0.5, ge=0, le=10)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.paper import crumple

        return crumple(sheet, level)


class Highlighter(SheetArtifact):
    """Runs a marker over a third of the text: coloured on a colour page, grey on a grey one."""

    name = "highlighter"
    severity = ocrbench.Severity("percent", "% of light lost", (3, 10, 25, 50, 80, 98))

    class Options(Seeded):
        percent: float = Field(30, ge=0, le=100)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.paper import highlight

        return highlight(sheet, level / 100)


class LowContrast(SheetArtifact):
    """Fades the ink towards the paper, as spent toner and old thermal paper do."""

    name = "low-contrast"
    severity = ocrbench.Severity("percent", "% of contrast left", (60, 30, 15, 8, 4, 2))

    class Options(Seeded):
        percent: float = Field(30, ge=0, le=100)

    def degrade(self, sheet: Sheet, level: float) -> Sheet:
        from ocrbench_artifacts.paper import fade

        return fade(sheet, level / 100)


@ocrbench.hookimpl
def ocrbench_filters() -> list[type[ocrbench.Filter]]:
    return [
        *(Rotation, Perspective, Blur, Shadow),
        *(LowResolution, Noise, Jpeg, Fax, Photocopy),
        *(Fold, Crumple, Highlighter, LowContrast),
    ]
