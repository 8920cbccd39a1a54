"""Installing and choosing the toolchain. Downloads here come from a server of the test's own."""

import hashlib
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from damage import HARMS, damage, delete, empty
from mirror import debian_package, serving

from crosswave.gpus.tables import read_table
from crosswave.run.destination import choose_destination
from crosswave.toolchain import install as installing
from crosswave.toolchain import locate
from crosswave.toolchain.cache_manifests import list_parts
from crosswave.toolchain.install import UNPACKED, digest_parts, install, install_folder
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.process import run_tool
from crosswave.toolchain.reporter import Reporter

SAXPY = Path(__file__).parent.parent / "examples/saxpy.cu"
FILES = {
    "include/hip/kept.h": b"text",
    "include/hip/hip_version.h": b"#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 4\n",
    "share/dropped": b"text",
}
KEPT = {name: text for name, text in FILES.items() if name.startswith("include")}
INSTALL = """
import sys
from pathlib import Path
from crosswave.cli.terminal import Terminal, guarded
from crosswave.toolchain.install import install
table = Path(sys.argv[1])
sys.exit(guarded(lambda: print(install(table, table.parent / "cache", "it", Terminal()))))
"""


@pytest.fixture
def mirror(monkeypatch):
    with serving(monkeypatch) as server:
        server.files["/pool/a.deb"] = debian_package(FILES)
        yield server


@pytest.fixture
def table(mirror, tmp_path):
    package = debian_package(FILES)
    table = tmp_path / "packages.toml"
    table.write_text(f"""[[package]]
        source = "debian"
        path = "pool/a.deb"
        sha256 = "{hashlib.sha256(package).hexdigest()}"
        sha1 = "1234"
        size = {len(package)}
        strip = "usr"
        keep = ["include/*"]""")
    return table


@pytest.fixture
def start_install(table):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return lambda: subprocess.Popen([sys.executable, "-c", INSTALL, table], **pipes)


def installed_files(process):
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return files_in(Path(output.strip()))


def files_in(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture(params=["absent", "damaged"])
def unfit(request, mirror, table):
    """What an install starts from."""
    if request.param == "damaged":
        damage(install(table, table.parent / "cache", "it", Reporter()), empty, "kept.h")
        mirror.requests.clear()
        mirror.asked.clear()


def test_a_file_that_the_mirror_dropped_comes_from_the_archive(mirror, start_install):
    mirror.files = {"/file/1234": debian_package(FILES)}

    assert installed_files(start_install()) == KEPT


def test_a_file_with_another_hash_is_refused(mirror, start_install, tmp_path):
    mirror.files["/pool/a.deb"] += b"\n"

    process = start_install()

    assert "SHA-256" in process.communicate()[1]
    assert process.returncode == 1
    assert not list(tmp_path.rglob("kept.h"))


def test_two_installs_at_once_download_once(mirror, start_install, unfit):
    mirror.may_answer.clear()
    first = start_install()
    mirror.asked.wait()
    second = start_install()
    assert "waiting for another command" in second.stderr.readline()
    mirror.may_answer.set()

    assert installed_files(first) == installed_files(second) == KEPT
    assert mirror.requests == ["/pool/a.deb"]


def test_a_killed_install_is_finished_by_the_next(mirror, start_install, unfit, tmp_path):
    mirror.may_answer.clear()
    killed = start_install()
    mirror.asked.wait()
    killed.kill()
    killed.communicate()
    mirror.may_answer.set()

    assert installed_files(start_install()) == KEPT
    assert len([path for path in (tmp_path / "cache").iterdir() if path.is_dir()]) == 1


@pytest.fixture
def tiny_toolchain(table, tmp_path, monkeypatch):
    """The root of a private toolchain that is two headers."""
    monkeypatch.setattr(locate, "_PACKAGES", table)
    monkeypatch.setenv("CROSSWAVE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CROSSWAVE_TOOLCHAIN", "private")
    yield ready_toolchain(Reporter()).root
    run_tool(["true"], "")  # So that no check is left due for a later test.


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_toolchain_is_repaired_before_it_is_used(tiny_toolchain, harm):
    damage(tiny_toolchain, harm, "kept.h")
    header = ready_toolchain(Reporter()).include / "hip/kept.h"
    assert run_tool(["cat", header], "").text == "text"

    damage(tiny_toolchain, harm, "hip_version.h")
    assert ready_toolchain(Reporter()).hip_version == (6, 4)

    damage(tiny_toolchain, harm)
    assert not locate.is_usable(locate.choose_toolchain())
    assert files_in(ready_toolchain(Reporter()).root) == KEPT


def test_an_install_with_no_manifest_is_fetched_only_if_damaged(
    mirror, tiny_toolchain, monkeypatch
):
    """Earlier releases wrote none."""
    pins = tiny_toolchain.with_name("unpacked.tsv")
    pin = digest_parts(list_parts(tiny_toolchain))
    pins.write_text(f"folder\tdigest\n{tiny_toolchain.name}\t{pin}\n")
    monkeypatch.setattr(installing, "UNPACKED", pins)

    for pattern, downloads in [(".*", 0), ("[.k]*", 1)]:
        mirror.requests.clear()
        damage(tiny_toolchain, delete, pattern)

        assert files_in(ready_toolchain(Reporter()).root) == KEPT
        assert len(mirror.requests) == downloads


def test_every_table_of_packages_has_its_digest_pinned(monkeypatch):
    monkeypatch.setenv("CROSSWAVE_TOOLCHAIN", "private")
    package, rows = UNPACKED.parent.parent, {row["table"]: row for row in read_table(UNPACKED)}
    tables = {str(path.relative_to(package)): path for path in package.rglob("*.toml")}

    folders = {name: install_folder(path, Path()).name for name, path in tables.items()}
    found = digest_parts(list_parts(ready_toolchain(Reporter()).root))

    assert {name: row["folder"] for name, row in rows.items()} == folders
    assert rows["toolchain/packages.toml"]["digest"] == found


def test_no_network_is_explained(crosswave, tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        address = "http://{}:{}".format(*refusing.getsockname())
        names = ("CONDA_MIRROR", "DEBIAN_MIRROR", "DEBIAN_SNAPSHOT")
        env = {f"CROSSWAVE_{name}": address for name in names} | {"no_proxy": "127.0.0.1"}
        env |= {"CROSSWAVE_CACHE_DIR": tmp_path, "CROSSWAVE_TOOLCHAIN": "private"}

        done = crosswave("run", "--gpu", "rx580", SAXPY, env=env, status=1)

    assert "installing the toolchain" in done.stderr
    assert "cannot download" in done.stderr
    assert "needs the network, once" in done.stderr
    assert "not installed yet" in crosswave("doctor", env=env).stdout


def test_doctor_names_a_cache_that_cannot_be_used(crosswave):
    done = crosswave("doctor", env={"CROSSWAVE_CACHE_DIR": SAXPY / "cache"}, status=1)

    assert "PROBLEM" in done.stdout
    assert "CROSSWAVE_CACHE_DIR" in done.stdout


def test_a_real_gpu_is_chosen_when_it_is_usable(tmp_path):
    for number, text in enumerate(["simd_count 0", "simd_count 4\ngfx_target_version 90010"]):
        node = tmp_path / f"sys/class/kfd/kfd/topology/nodes/{number}"
        node.mkdir(parents=True)
        (node / "properties").write_text(text)
    assert choose_destination(None, Reporter(), root=tmp_path).emulated

    (tmp_path / "dev/dri").mkdir(parents=True)
    for name in ("dev/kfd", "dev/dri/renderD128"):
        (tmp_path / name).touch()
    destination = choose_destination(None, Reporter(), root=tmp_path)

    assert (destination.emulated, list(map(str, destination.targets))) == (None, ["gfx90a"])
