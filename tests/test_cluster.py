"""A real scheduler and two worker processes, all on the loopback address."""

import json
import shutil
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import ocrbench
from ocrbench.running.pool import Job, read_all
from sample_pages import PLUGIN, document_rows, printed_page, write_folder, write_notes, write_templated
from waiting import wait_until

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.scheduler = self._dask("scheduler", "--port", "0", "--scheduler-file", folder / "scheduler.json")
        wait_until(lambda: (folder / "scheduler.json").exists() and (folder / "scheduler.json").read_text())
        self.address = json.loads((folder / "scheduler.json").read_text())["address"]

    def add_worker(self, name, *options, **environment):
        (self.folder / name).mkdir()
        (self.folder / f"{name}.log").touch()
        environment["PIXELS_LOG"] = self.folder / f"{name}.log"
        options = [self.address, "--nthreads", "1", "--no-nanny", "--local-directory", name, *options]
        return self._dask("worker", *options, **environment)

    def wait_for(self, count):
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=60)

    def take_log(self, name):
        lines = (self.folder / f"{name}.log").read_text().splitlines()
        (self.folder / f"{name}.log").write_text("")
        return [line.split()[0] for line in lines]

    def _dask(self, role, *options, **environment):
        variables = [f"{name}={value}" for name, value in environment.items()]
        command = ["env", *variables, sys.executable, "-m", "dask", role, *LOOPBACK, *options]
        with (self.folder / "output").open("a") as output:
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output))
        return self.processes[-1]

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        cluster.workers = [cluster.add_worker("plain"), cluster.add_worker("gpu", "--resources", "GPU=1")]
        cluster.wait_for(2)
        yield cluster


def scores(run):
    return [row | {"seconds_per_page": None} for row in run.summary["results"]]


def test_scores_are_the_local_ones_with_one_load_for_each_worker(cluster, tmp_path):
    pages, engines = (
        write_templated(tmp_path / "pages"),
        ["pixels:swap=dry>wry,pause=0.3,filter=erase", "parrot"],
    )
    local = ocrbench.run(pages, engines, plugins=[PLUGIN], out=tmp_path / "local")
    for name in ("plain", "gpu"):
        cluster.take_log(name)
    remote = ocrbench.run(pages, engines, plugins=[PLUGIN], scheduler=cluster.address, out=tmp_path / "run")
    assert remote.complete and scores(remote) == scores(local)
    for log in map(cluster.take_log, ("plain", "gpu")):
        assert "read" in log and 1 <= log.count("load") <= len(engines)
    assert not any(psutil.Process(worker.pid).children() for worker in cluster.workers)
    assert not list(cluster.folder.rglob("ocrbench-*"))

    ocrbench.run(pages, engines, plugins=[PLUGIN], scheduler=cluster.address, out=tmp_path / "local")
    assert cluster.take_log("plain") == cluster.take_log("gpu") == []


def test_a_real_engine_and_a_sweep_through_the_command(cluster, tmp_path, cli, require_engine):
    require_engine("tesserocr")
    pages = write_folder(tmp_path / "pages", {"a": "Take two tablets daily"}, printed_page)
    done = cli(
        "sweep",
        pages,
        "-e",
        "tesserocr",
        "--artifact",
        "blur:mm=2",
        "--scheduler",
        cluster.address,
        "--out",
        "run",
    )
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert (done.returncode, summary["results"][0]["wer"], summary["sweeps"][0]["points"][0]["wer"]) == (
        0,
        0,
        1,
    )


def test_no_file_is_shared_and_a_gpu_engine_goes_where_the_gpu_is(cluster, tmp_path):
    (tmp_path / "plugin").mkdir()
    shutil.copy(PLUGIN, tmp_path / "plugin/beside.py")
    (tmp_path / "plugin/gpu.py").write_text(
        "import ocrbench, beside\n"
        "class OnGpu(beside.Pixels):\n"
        "    name, uses_gpu = 'on-gpu', True\n"
        "    def load(self, threads):\n"
        f"        assert {str(tmp_path)!r} not in __file__ + beside.__file__\n"
        "ocrbench_engines = ocrbench.hookimpl(lambda: [OnGpu])\n"
    )
    for name in ("plain", "gpu"):
        cluster.take_log(name)
    pages = write_notes(tmp_path / "pages", ["poor"], 6)
    run = ocrbench.run(
        pages, "on-gpu", plugins=[tmp_path / "plugin/gpu.py"], scheduler=cluster.address, out=tmp_path / "run"
    )
    assert run.result("on-gpu")["wer"] == 0
    assert (cluster.take_log("plain"), cluster.take_log("gpu").count("read")) == ([], 6)


def test_a_hang_or_crash_costs_its_page_and_no_page_reaches_a_log(cluster, tmp_path):
    pages = write_folder(
        tmp_path / "pages", {name: f"{name} Brennick" for name in ("HANG", "SEGFAULT", "a", "b")}
    )
    ocrbench.run(
        pages, "pixels", plugins=[PLUGIN], timeout=4, scheduler=cluster.address, out=tmp_path / "run"
    )
    errors = {row["doc_id"]: row["error"] for row in document_rows(tmp_path / "run")}
    assert errors == {
        "HANG": "timed out after 4 s",
        "SEGFAULT": "the engine crashed: Segmentation fault",
        "a": None,
        "b": None,
    }
    assert "Brennick" not in (cluster.folder / "output").read_text()


def test_a_worker_with_another_version_is_refused(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("PIXELS_VERSION", "2.0")
    pages = write_notes(tmp_path / "pages")
    run = ocrbench.run(pages, "pixels", plugins=[PLUGIN], scheduler=cluster.address, out=tmp_path / "run")
    (caution,) = run.summary["cautions"]
    assert not run.complete and "pixels is 1.0 here and 2.0 on the host" in caution["details"][0]


def test_a_killed_worker_costs_nothing_and_a_killed_scheduler_loses_nothing(tmp_path):
    pages, engine = write_notes(tmp_path / "pages", ["poor"], 40), "pixels:pause=0.2,swap=dry>wry"
    settings = {"plugins": [PLUGIN], "out": tmp_path / "run"}
    (tmp_path / "cluster").mkdir()
    with closing(Cluster(tmp_path / "cluster")) as cluster:
        doomed, _ = cluster.add_worker("doomed"), cluster.add_worker("lasting")
        cluster.wait_for(2)

        def kill(process, log, reads):
            wait_until(lambda: (cluster.folder / log).read_text().count("read ") >= reads)
            process.kill()

        threading.Thread(target=kill, args=(doomed, "doomed.log", 2)).start()
        whole = ocrbench.run(pages, engine, limit=20, scheduler=cluster.address, **settings)
        assert doomed.poll() and whole.complete
        assert scores(whole) == scores(
            ocrbench.run(pages, engine, limit=20, plugins=[PLUGIN], out=tmp_path / "local")
        )

        cluster.take_log("lasting")
        threading.Thread(target=kill, args=(cluster.scheduler, "lasting.log", 4)).start()
        cut = ocrbench.run(pages, engine, scheduler=cluster.address, **settings)
    assert not cut.complete and 0 < cut.result(engine)["missing"] < 20
    assert ocrbench.run(pages, engine, **settings).result(engine)["failed"] == 0


@pytest.mark.parametrize("address", ["", "nonsense://127.0.0.1:1"])
def test_a_bad_address_is_refused_before_anything_is_written(tmp_path, cli, address):
    done = cli(
        "run", write_notes(tmp_path / "pages"), "-e", "rapidocr", "--scheduler", address, "--out", "run"
    )
    assert done.returncode == 2 and "scheduler" in done.stderr and not (tmp_path / "run").exists()


def test_pages_are_fetched_only_as_there_is_room(tmp_path):
    from concurrent.futures import Future

    class Counting:
        sent = 0

        def capacity(self, unread):
            return 3

        def submit(self, request):
            self.sent += 1
            (future := Future()).set_result(None)
            return future

        def outcome(self, finished):
            return finished.result()

    back_end, jobs = Counting(), [Job(str(key), ocrbench.ScanFile(Path(__file__))) for key in range(50)]
    assert max(back_end.sent - done for done, _ in enumerate(read_all(back_end, jobs))) == 3
