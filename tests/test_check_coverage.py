"""`--check` counts the launches that it checked, and calls no run clean that it did not see."""

import json
import os
import re
import signal
import sys
from pathlib import Path

import pytest

PLANTED = Path(__file__).with_name("programs") / "planted"
CROSSWAVE = Path(sys.executable).with_name("crosswave")
BARE = """#include <hip/hip_runtime.h>
__global__ void k() {}
int main() { k<<<1, 1>>>(); return hipGetLastError(); }"""


@pytest.fixture(scope="module")
def shell(crosswave, tmp_path_factory):
    """Runs a script under `exec --check`, beside the program `launches`, whose IR must run."""
    folder = tmp_path_factory.mktemp("coverage")
    crosswave("build", PLANTED / "launches.cu", "--target", "gfx90a", "-o", folder / "launches")
    (folder / "bare.hip").write_text(BARE)
    crosswave("build", "bare.hip", "--target", "gfx90a", "-o", "bare", cwd=folder)

    def run(script, *words, status):
        command = ["exec", "--check", "--gpu", "mi210", "--emulate", "ir", *words]
        return crosswave(*command, "sh", "-c", script, CROSSWAVE, cwd=folder, status=status)

    return run


def test_every_kind_of_launch_is_counted_through_nested_commands(shell):
    done = shell('"$0" run launches && "$0" run --check launches', status=0)

    assert done.stdout == "5\n5\n"
    assert done.stderr.splitlines()[-2:] == [
        f"crosswave: the checks found nothing; {count} launches were checked" for count in (5, 10)
    ]


def test_a_run_without_a_launch_fails_unless_that_is_expected(shell):
    report = json.loads(shell("true", "--json", "-", status=1).stdout)
    expected = shell("true", "--ignore", "no-launch", status=0)

    assert (report["launches"], [f["code"] for f in report["findings"]]) == (0, ["no-launch"])
    assert expected.stderr == "crosswave: 0 launches were checked\n"


def test_a_kernel_that_cannot_run_is_reported_though_the_command_succeeds(shell):
    failures = './launches foreign; ./launches rtc --no-such; "$0" run --gpu rx7900xtx bare'

    done = shell(f"./launches; {failures}; true", status=1)

    assert re.search(r"not checked: in kernel foreign.*assembly.*\[unchecked\]", done.stderr)
    assert re.search(r"not checked: the program has code for gfx90a.*\[unchecked\]", done.stderr)
    assert re.search(r"not checked: a kernel could not be compiled: .*--no-such", done.stderr)
    assert done.stderr.endswith("3 findings: 3 unchecked; 5 launches were checked\n")


def test_compare_does_not_agree_where_a_kernel_was_left_out(shell):
    done = shell(
        '"$0" compare --gpu mi210,gfx90a:xnack+ /bin/sh -- -c "./launches; ./launches f; true"',
        status=1,
    )

    assert "as mi210, not checked: in kernel foreign" in done.stderr
    assert "no difference" not in done.stderr


def test_a_launch_that_is_cut_short_is_never_called_clean(shell):
    reported = shell("./launches endless", status=1)
    ignored = shell("./launches endless", "--ignore", "unchecked", status=0)

    assert "a process ended in the middle of a launch [unchecked]" in reported.stderr
    assert ignored.stderr == "crosswave: 1 launch was checked, and the rest of the run was not\n"


def test_a_process_that_outlives_the_wait_is_reported(shell):
    # The signal only shortens the wait.
    done = shell("./launches; sleep 600 >&- 2>&- & echo $!; kill -INT $PPID", status=1)

    survivor = int(done.stdout.split()[-1])
    os.kill(survivor, signal.SIGKILL)
    assert f"(process {survivor}) still runs [unchecked]" in done.stderr
