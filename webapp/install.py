"""Installs a checkout into .venv with the torch that suits this machine, or says in one line what is missing.

`make` runs it before anything is installed, perhaps with an old Python, so it keeps to the library of Python 3.8.
"""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

VENV_PYTHON, REQUIREMENTS = Path(".venv/bin/python"), Path("requirements.txt")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
OLDEST_PYTHON, NEWEST_PYTHON = 11, 14  # after "3."; torch, ONNX Runtime and others lack wheels for later ones
OLDEST_GLIBC = (2, 28)
OLDEST_MACOS, PINNED_MACOS = 13, 14  # the pinned torch and ONNX Runtime need the second; older ones run on the first
NEWEST_PYTHON_ON_OLD_MACOS = 13


class Machine(NamedTuple):
    system: str
    processor: str
    version: tuple[int, ...]  # of macOS, or of glibc. Empty for another C library
    has_nvidia_driver: bool

    @property
    def is_old_mac(self) -> bool:
        return self.system == "Darwin" and self.version < (PINNED_MACOS,)

    @property
    def pythons(self) -> range:
        return range(OLDEST_PYTHON, (NEWEST_PYTHON_ON_OLD_MACOS if self.is_old_mac else NEWEST_PYTHON) + 1)


def this_machine() -> Machine:
    library, version = ("", platform.mac_ver()[0]) if platform.system() == "Darwin" else platform.libc_ver()
    numbers = tuple(map(int, version.split(".")[:2])) if version and library != "musl" else ()
    has_driver = bool(shutil.which("nvidia-smi")) or Path("/proc/driver/nvidia/version").exists()
    return Machine(platform.system(), platform.machine(), numbers, has_driver)


def what_is_missing(machine: Machine) -> str | None:
    if machine.system == "Darwin":
        if machine.processor != "arm64":
            return "a Mac with Apple silicon and its arm64 Python: torch has no builds for Intel. Use Docker there"
        return f"macOS {OLDEST_MACOS} or later" if machine.version < (OLDEST_MACOS,) else None
    if machine.system != "Linux" or machine.processor not in ("x86_64", "aarch64"):
        return f"64-bit x86 or ARM Linux, WSL or macOS: torch has no builds for {machine.system} on {machine.processor}"
    if machine.version < OLDEST_GLIBC:
        return "a Linux with glibc 2.28 or later, such as Debian 10, Ubuntu 20.04 or RHEL 8, as torch does"
    return None


def _output(*command: str | Path) -> str:
    """Empty if it cannot be run."""
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


def _suits(python: str | Path, machine: Machine) -> bool:
    return _output(python, "-c", "import sys; print(sys.version_info[1])") in map(str, machine.pythons)


def make_environment(machine: Machine) -> None:
    """With this Python or, if that does not suit, with one that is installed beside it."""
    if _suits(VENV_PYTHON, machine):
        if not VENV_PYTHON.with_name("pip").exists():
            subprocess.run([VENV_PYTHON, "-m", "ensurepip", "--default-pip"], check=True, stdout=subprocess.DEVNULL)
        return
    for python in (sys.executable, *(f"python3.{minor}" for minor in reversed(machine.pythons))):
        if _suits(python, machine):
            subprocess.run([python, "-m", "venv", "--clear", ".venv"], check=True)
            return
    sys.exit(
        f"Byname needs Python 3.{machine.pythons[0]} to 3.{machine.pythons[-1]} here, and this is"
        f" {platform.python_version()}. Install one of those, and run make again."
    )


def _pip(arguments: Sequence[str], may_fail: bool = False) -> bool:
    command = [str(VENV_PYTHON), "-m", "pip", "install", "--quiet", *arguments]
    return subprocess.run(command, capture_output=may_fail, check=not may_fail).returncode == 0


def choose_torch(has_nvidia_driver: bool) -> None:
    """On Linux, where PyPI has only the CUDA build. A build of the pinned version that someone chose is left alone."""
    (pinned,) = (line.partition("==")[2] for line in REQUIREMENTS.read_text().split() if line.startswith("torch=="))
    installed = _output(VENV_PYTHON, "-c", "import importlib.metadata as m; print(m.version('torch'))")
    if has_nvidia_driver:
        if installed in ("", f"{pinned}+cpu"):
            print("Installing torch's CUDA build, which takes several GB.", flush=True)
            if not _pip([f"torch==={pinned}"], may_fail=True):  # with ==, a CPU build would do
                print("The CUDA build could not be had. Going on with whichever build pip finds.", flush=True)
    elif installed.partition("+")[0] != pinned:
        print("There is no NVIDIA driver, so installing torch's CPU build.", flush=True)
        index = os.environ.get("TORCH_INDEX") or CPU_INDEX
        build = ["--no-deps", "--retries", "1", f"torch=={pinned}+cpu"]
        # Pip's own sources come first: a mirror may have it where the internet cannot be reached.
        if not _pip(build, may_fail=True) and not _pip([*build, "--index-url", index], may_fail=True):
            print(f"That could not be had from {index}. Going on with the CUDA build, of several GB.", flush=True)


def install(machine: Machine, extras: Sequence[str]) -> None:
    if missing := what_is_missing(machine):
        sys.exit(f"Byname needs {missing}.")
    make_environment(machine)
    if machine.system == "Linux" and not extras:  # extras go on top of an installation
        choose_torch(machine.has_nvidia_driver)
    if machine.is_old_mac:
        print("The pinned torch needs a later macOS, so installing the newest versions that run here.", flush=True)
    versions = ["--prefer-binary"] if machine.is_old_mac else ["--requirement", str(REQUIREMENTS)]
    _pip([*versions, "--editable", f".[{','.join(extras)}]" if extras else "."])


if __name__ == "__main__":
    try:
        install(this_machine(), sys.argv[1:])
    except subprocess.CalledProcessError as error:  # it has said why
        sys.exit(error.returncode)
