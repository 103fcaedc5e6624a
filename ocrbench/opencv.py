"""OpenCV comes in several distributions that write the same files, and pip lets them overwrite each other."""

import importlib.metadata
import importlib.util
import shlex
import sys

from ocrbench.components import Problem, pip_install

BUILDS = (
    "opencv-python",
    "opencv-contrib-python",
    "opencv-python-headless",
    "opencv-contrib-python-headless",
)


def opencv_clash() -> Problem | None:
    """Two builds are installed, or removing one took the other's files. `cv2` may work all the same."""
    installed = [name for name in BUILDS if any(importlib.metadata.distributions(name=name))]
    if len(installed) > 1:
        reason = f"{' and '.join(installed)} are both installed, and overwrite each other's files"
    elif installed and not getattr(importlib.util.find_spec("cv2"), "origin", None):
        reason = f"{installed[0]} has lost its files, as happens when another OpenCV build is removed"
    else:
        return None
    kept = "opencv-contrib-python-headless" if "contrib" in "".join(installed) else "opencv-python-headless"
    remove = shlex.join([sys.executable, "-m", "pip", "uninstall", "-y", *installed])
    return Problem(reason, f"{remove} && {pip_install(kept)}")


def opencv_problem() -> Problem | None:
    """The clash, where it keeps `cv2` from being imported."""
    if clash := opencv_clash():
        try:
            from cv2 import imread  # noqa: F401
        except ImportError as error:
            return Problem(f"{clash.reason} ({error})", clash.fix)
    return None
