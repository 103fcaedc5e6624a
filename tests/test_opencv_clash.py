import subprocess
import sys

from ocrbench.opencv import opencv_clash

REPORT = "from ocrbench.opencv import *; print(opencv_clash(), opencv_problem(), sep='\\n')"


def report(folder):
    """The clash and the problem, as a process that has `folder` first on its path sees them."""
    done = subprocess.run(
        [sys.executable, "-c", REPORT], cwd=folder, capture_output=True, text=True, check=True
    )
    return done.stdout.splitlines()


def add_desktop_build(folder):
    (folder / "opencv_python-5.0.dist-info").mkdir()
    (folder / "opencv_python-5.0.dist-info/METADATA").write_text("Name: opencv-python\nVersion: 5.0\n")


def test_two_builds_are_a_clash_but_stop_nothing_while_cv2_works(tmp_path):
    add_desktop_build(tmp_path)
    clash, problem = report(tmp_path)
    assert "both installed" in clash
    assert "uninstall -y opencv-python opencv-python-headless && " in clash
    assert clash.endswith("install opencv-python-headless')")
    assert problem == "None"


def test_a_clash_that_breaks_cv2_is_a_problem(tmp_path):
    add_desktop_build(tmp_path)
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file')")
    assert "libGL.so.1" in report(tmp_path)[1]


def test_a_build_that_lost_its_files_is_a_clash(monkeypatch):
    monkeypatch.setattr("ocrbench.opencv.BUILDS", ("opencv-python-headless",))
    assert opencv_clash() is None
    monkeypatch.setitem(sys.modules, "cv2", None)
    assert "lost its files" in opencv_clash().reason
