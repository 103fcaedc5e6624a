"""Choose an OCR engine, see where it breaks, and guard it against regressions.

Names load on first use, so that `--help` and pytest start quickly. `__init__.pyi` lists them.
"""

import lazy_loader

from ocrbench.privacy import disable_telemetry

disable_telemetry()

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
