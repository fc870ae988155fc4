"""The download commands, as separate processes."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.data import server
from tests.data.files import IMAGES, contents, fill
from tests.data.server import PUBLISHED
from ufldl import data
from ufldl.cli.download import download
from ufldl.data.catalogue import MNIST, data_home

SCRIPTS = Path(__file__).parents[2] / "data_scripts"
pytestmark = pytest.mark.slow


def start(*arguments, script="download_mnist.py", before=""):
    """Run a script, with this process's idea of MNIST's digests, after some code of ours."""
    code = (
        "import os, runpy; from ufldl.data.catalogue import MNIST\n"
        "from ufldl.data import loading; loading.PATIENT = loading.PATIENT._replace(seconds=120)\n"
        f"MNIST.digests.update({MNIST.digests})\n{before}\n"
        f"runpy.run_path({str(SCRIPTS / script)!r}, run_name='__main__')"
    )
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finish(process):
    output = process.communicate(timeout=120)[0]
    assert "Traceback" not in output
    return process.returncode, output


def all_but_the_last():
    return {name: body for name, body in PUBLISHED.items() if name != IMAGES}


def test_the_command_downloads_into_a_chosen_folder(home, mirror, tmp_path):
    result = CliRunner().invoke(download, ["--to", str(tmp_path / "for class")])
    assert result.exit_code == 0
    assert str(tmp_path / "for class" / "mnist") in result.stdout
    assert contents(tmp_path / "for class" / "mnist") == PUBLISHED
    assert not home.exists()


@pytest.mark.parametrize("name", ["mnist", "fashion-mnist"])
def test_scripts_have_help_and_fail_cleanly(name, home, mirror):
    mirror.behaviour = server.hangs_up
    script = f"download_{name.replace('-', '_')}.py"
    asking, failing = start("--help", script=script), start(script=script)
    status, output = finish(asking)
    assert status == 0 and "--to FOLDER" in output
    status, output = finish(failing)
    assert status == 1
    assert f"/{name}/: no connection" in output and f"in {home / name}" in output


def test_a_kill_while_receiving(home, mirror):
    midway = threading.Event()

    def stalls_late(http, body):
        if IMAGES not in http.path:
            return server.honest(http, body)
        server.cuts_short(http, body)
        midway.set()
        http.server.closing.wait()

    mirror.behaviour = stalls_late
    process = start()
    assert midway.wait(120)
    process.kill()
    finish(process)
    assert contents(home / "mnist") == all_but_the_last()


def test_a_kill_while_writing(home, mirror):
    (fill(home / "mnist") / IMAGES).unlink()
    die_with_half_on_disk = "os.fsync = lambda file: (os.ftruncate(file, 1000), os._exit(9))"
    assert finish(start(before=die_with_half_on_disk))[0] == 9
    assert not (home / "mnist" / IMAGES).exists()
    data.download("mnist")
    assert (home / "mnist" / IMAGES).read_bytes() == PUBLISHED[IMAGES]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk(home, mirror):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))"
    status, output = finish(start(before=limit))
    assert status == 1 and f"Cannot write {home / 'mnist' / IMAGES}" in output
    assert contents(home / "mnist") == all_but_the_last()


def test_several_processes_at_once(home, mirror):
    together = threading.Barrier(4, timeout=120)

    def answers_all_together(http, body):
        if IMAGES in http.path:
            together.wait()
        http.send(body)

    (fill(home / "mnist") / IMAGES).write_bytes(b"damaged")
    mirror.behaviour = answers_all_together
    processes = [start() for _ in range(together.parties)]
    assert [finish(process)[0] for process in processes] == [0] * together.parties
    assert contents(home / "mnist") == PUBLISHED


def test_real_mnist_passes_the_published_digests(mnist, mirror, tmp_path):
    local = {name: data_home() / "mnist" / name for name in PUBLISHED}
    if not all(path.is_file() for path in local.values()):
        pytest.skip("needs MNIST under its published names")
    mirror.files = {name: path.read_bytes() for name, path in local.items()}
    assert finish(start("--to", tmp_path))[0] == 0
    assert contents(tmp_path / "mnist") == mirror.files
