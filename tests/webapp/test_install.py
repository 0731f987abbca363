"""What `make run` installs on each kind of machine. Pip is real where it matters, and sees only folders made here."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from webapp import install
from webapp.install import Machine

LINUX = Machine("Linux", "x86_64", (2, 36), False)


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """What pip was asked, in an empty checkout."""
    asked = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(install, "_pip", lambda arguments, **_: asked.append(" ".join(arguments)))
    return asked


@pytest.mark.parametrize(
    ("machine", "needed"),
    [
        (Machine("Darwin", "x86_64", (15, 1), False), "Apple silicon"),
        (Machine("Darwin", "arm64", (12, 7), False), "macOS 13 or later"),
        (LINUX._replace(version=(2, 17)), "glibc 2.28"),
        (LINUX._replace(version=()), "glibc 2.28"),
        (LINUX._replace(processor="armv7l"), "Linux on armv7l"),
    ],
)
def test_a_machine_that_torch_has_no_build_for_is_told_so_before_pip_starts(commands, machine, needed):
    with pytest.raises(SystemExit, match=needed) as stop:
        install.install(machine, [])
    assert ("\n" in str(stop.value), commands, Path(".venv").exists()) == (False, [], False)


@pytest.mark.parametrize(("macos", "versions"), [((13, 6), "--prefer-binary"), ((14, 0), "--requirement")])
def test_a_mac_gets_the_pinned_versions_only_if_they_run_there(commands, monkeypatch, macos, versions):
    monkeypatch.setattr(install, "make_environment", lambda _: None)
    install.install(Machine("Darwin", "arm64", macos, False), [])
    assert [command.split()[0] for command in commands] == [versions]


def test_a_python_that_is_too_new_gives_way_to_one_beside_it(commands, tmp_path, monkeypatch):
    def python(minor):
        path = tmp_path / f"python3.{minor}"
        path.write_text(f'#!/bin/sh\nif [ "$1" = -c ]; then echo {minor}; else echo {minor} "$@" > made; fi\n')
        path.chmod(0o755)
        return str(path)

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", python(15))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 to 3\.14"):
        install.install(LINUX, [])
    assert commands == []
    python(12)
    install.make_environment(LINUX)
    assert Path("made").read_text().split() == ["12", "-m", "venv", "--clear", ".venv"]


def index_with(folder, *versions):
    """A package index on disk, with an empty stand-in for each build of torch."""
    (folder / "torch").mkdir(parents=True)
    for version in versions:
        with zipfile.ZipFile(folder / f"torch/torch-{version}-py3-none-any.whl", "w") as wheel:
            about = f"torch-{version}.dist-info"
            wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{about}/RECORD", "")
    links = (f'<a href="{wheel.name}">{wheel.name}</a>' for wheel in (folder / "torch").iterdir())
    (folder / "torch/index.html").write_text(f"<!DOCTYPE html><html><body>{''.join(links)}</body></html>")
    return folder.as_uri()


@pytest.mark.slow
def test_the_build_of_torch_follows_the_driver(tmp_path, monkeypatch, capfd):
    def installed():
        return [folder.name for folder in Path(".venv").glob("lib/*/site-packages/torch-*")]

    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("PIP_INDEX_URL", index_with(tmp_path / "usual", "2.13.0"))
    Path("requirements.txt").write_text("pytorch-crf==0.7.2\ntorch==2.13.0\n")
    install.make_environment(LINUX)

    monkeypatch.setenv("TORCH_INDEX", index_with(tmp_path / "empty"))
    install.choose_torch(has_nvidia_driver=False)
    assert (installed(), "Going on with the CUDA build" in capfd.readouterr().out) == ([], True)

    monkeypatch.setenv("TORCH_INDEX", index_with(tmp_path / "cpu", "2.13.0+cpu", "2.14.0+cpu"))
    install.choose_torch(has_nvidia_driver=False)
    subprocess.run([".venv/bin/pip", "install", "--quiet", "torch==2.13.0"], check=True)  # as the pins then ask
    assert installed() == ["torch-2.13.0+cpu.dist-info"]

    install.choose_torch(has_nvidia_driver=True)
    assert installed() == ["torch-2.13.0.dist-info"]
