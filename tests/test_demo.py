import json
import shutil
import subprocess
import sys

from sample_pages import document_rows


def test_the_demo_does_every_task_and_contacts_no_address(tmp_path, unavailable):
    if not shutil.which("strace"):
        unavailable("strace is not installed")
    # From outside the process, since native libraries report home; and without the tests' own opt-outs.
    watch = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o", "calls"]
    command = [*watch, sys.executable, "-P", "-m", "ocrbench", "demo", "--out", "run"]
    environment = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)

    calls = (tmp_path / "calls").read_text()
    assert "exited with 0" in calls and "AF_INET" not in calls
    assert sorted(file.name for file in tmp_path.iterdir()) == ["calls", "run"]
    assert len(document_rows(tmp_path / "run")) == 24 * (2 * 3 + 2)
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert summary["fields"][0]["f1"] > 0.5 and summary["symptoms"][0]["reading"]["linking_accuracy"] > 0.7
