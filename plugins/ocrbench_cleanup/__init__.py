"""Filters that make a page easier to read, for any engine. Each leaves alone a page that needs nothing."""

import importlib.resources

import ocrbench


class TextFinder(ocrbench.Filter):
    """A filter that uses rapidocr-tuned's networks, and so changes when their code does."""

    libraries = ("rapidocr", "onnxruntime", "onnx")

    def fingerprint(self) -> dict[str, str]:
        files = importlib.resources.files("ocrbench_rapidocr_tuned").iterdir()
        sources = sorted(file.read_bytes() for file in files if file.name.endswith(".py"))
        return super().fingerprint() | {"rapidocr-tuned": ocrbench.digest(*sources)}


class Upright(TextFinder):
    """Turns a page so that its text is level and the right way up, from any angle."""

    name = "upright"

    def apply(self, page: ocrbench.Page) -> ocrbench.Page:
        from ocrbench_cleanup.turning import upright

        return upright(page)


class Flatten(TextFinder):
    """Finds the sheet in a photo, cuts it out and undoes the perspective."""

    name = "flatten"

    def apply(self, page: ocrbench.Page) -> ocrbench.Page:
        from ocrbench_cleanup.sheet import flatten

        return flatten(page)


class EvenLight(ocrbench.Filter):
    """Takes out shadows and dim light, so that the paper is white all over."""

    name = "even-light"

    def apply(self, page: ocrbench.Page) -> ocrbench.Page:
        from ocrbench_cleanup.light import even_light

        return even_light(page)


class Upscale(TextFinder):
    """Enlarges a page whose letters are only a few pixels high."""

    name = "upscale"

    def apply(self, page: ocrbench.Page) -> ocrbench.Page:
        from ocrbench_cleanup.scaling import upscale

        return upscale(page)


@ocrbench.hookimpl
def ocrbench_filters() -> list[type[ocrbench.Filter]]:
    return [Upright, Flatten, EvenLight, Upscale]
