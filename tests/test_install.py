"""What `make` decides before it installs."""

import pytest

from tools.install import CPU_INDEX, obstacle, ways_to_torch

PIN = "torch==2.13.0"


@pytest.mark.parametrize(
    ("machine", "advice"),
    [
        (("Linux", "x86_64", (3, 10)), "Python 3.11"),
        (("Windows", "AMD64", (3, 13)), "WSL"),
        (("Darwin", "x86_64", (3, 13)), "Intel"),
    ],
)
def test_a_machine_that_cannot_run_it_is_told_what_is_needed(machine, advice):
    assert advice in obstacle(*machine)


def test_linux_and_apple_silicon_are_fine():
    assert not obstacle("Linux", "aarch64", (3, 11)) and not obstacle("Darwin", "arm64", (3, 13))


def test_cuda_comes_only_with_a_gpu_or_as_the_last_resort():
    own, pytorchs, last = ways_to_torch("Linux", 0, False, PIN)
    assert own[0] == pytorchs[0] == f"{PIN}+cpu" and CPU_INDEX in pytorchs and CPU_INDEX not in own
    assert [last] == ways_to_torch("Linux", 0, True, PIN) == [[PIN]]


def test_an_older_macos_gets_the_newest_torch_that_it_can():
    assert ways_to_torch("Darwin", 13, False, PIN) == [["torch>=2.11"]]
    assert ways_to_torch("Darwin", 14, False, PIN) == [[PIN]]
