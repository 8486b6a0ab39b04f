"""start.py's decisions, with no download. experiments/installs.py does the real thing."""

import ast
import importlib.util
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.markers import Marker
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture
def start(tmp_path):
    """A copy, in a folder of its own."""
    for name in ("start.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture
def installs(start):
    """What pip is asked for. Its stand-in installs one empty package."""
    asked = []

    def pip_install(python, *arguments):
        asked.append(arguments)
        folder = Path(start.examine(python)["packages"])
        files = {"numpy/__init__.py": "", "numpy-2.dist-info/RECORD": "numpy/__init__.py,,"}
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)

    start.pip_install, start.has_pip = pip_install, lambda _: True
    start.make_environment = lambda: venv.create(start.ENVIRONMENT, symlinks=True)
    start.install_python_packages(False)
    return asked


def test_it_is_written_for_python_3_9():
    assert ast.parse((ROOT / "start.py").read_bytes(), feature_version=(3, 9)).body


def test_it_agrees_with_the_recipe(start):
    recipe = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    allowed = SpecifierSet(recipe["project"]["requires-python"])
    assert tuple(allowed.filter(f"3.{minor}" for minor in range(30))) == start.VERSIONS
    marker = Marker(recipe["tool"]["uv"]["sources"]["pymunk"][0]["marker"])
    machines = {"linux-x86_64": "x86_64", "linux-aarch64": "aarch64", "win-amd64": "AMD64"}
    machines |= {"win-arm64": "ARM64", "macosx-14.0-arm64": "arm64"}
    for version in start.VERSIONS:
        for platform, machine in machines.items():
            lacks = marker.evaluate({"python_version": version, "platform_machine": machine})
            assert start.lacks_pymunk({"version": version, "platform": platform}) == lacks


@pytest.mark.parametrize(
    ("system", "machine", "release", "version", "libc", "lack"),
    [
        ("darwin", "arm64", "23.1.0", "RELEASE_ARM64_T8103", "", None),
        ("darwin", "x86_64", "25.0.0", "RELEASE_ARM64_T8103", "", None),  # under Rosetta
        ("darwin", "x86_64", "24.1.0", "RELEASE_X86_64", "", "Apple silicon"),
        ("darwin", "arm64", "22.6.0", "RELEASE_ARM64_T8103", "", "macOS 14"),
        ("win32", "ARM64", "11", "10.0.26100", "", None),
        ("win32", "AMD64", "8.1", "6.3.9600", "", "Windows 10"),
        ("win32", "x86", "10", "10.0.19045", "", "64-bit"),
        ("linux", "aarch64", "6.1", "#1", "glibc 2.28", None),
        ("linux", "x86_64", "3.10", "#1", "glibc 2.17", "glibc 2.28"),
        ("linux", "x86_64", "6.1", "#1", "musl 1.2", "glibc 2.28"),
        ("linux", "armv7l", "6.1", "#1", "glibc 2.36", "armv7l"),
        ("freebsd14", "amd64", "14.1", "", "", "Linux, macOS or Windows"),
    ],
)
def test_an_unsupported_machine_is_told_in_a_line_before_anything_is_done(
    start, system, machine, release, version, libc, lack
):
    facts = {"machine": machine, "release": release, "version": version, "system": system}
    facts |= {"libc_ver": libc.split(), "architecture": ["64bit"]}
    start.platform = SimpleNamespace(**{name: lambda x=x: x for name, x in facts.items()})
    start.sys, start.subprocess = SimpleNamespace(platform=system, exit=sys.exit), None
    if lack is None:
        assert start.what_this_machine_lacks() is None
    else:
        with pytest.raises(SystemExit, match=rf"^Animalcule needs .*{lack}.*\.$"):
            start.main([])


def test_it_installs_again_only_when_something_has_changed(start, installs):
    def again(testing=False):
        installs.clear()
        start.install_python_packages(testing)
        return installs[0] if installs else None

    assert again() is None
    assert ".[dev]" in again(testing=True)
    assert again() is again(testing=True) is None
    start.STAMP.write_text("0" * 64 + " dev")  # as the first release wrote it
    assert "--force-reinstall" not in again()
    packages = Path(start.examine(start.PYTHON)["packages"])
    shutil.rmtree(packages / "numpy-2.dist-info")
    assert "--force-reinstall" not in again()
    shutil.rmtree(packages / "numpy")
    assert "--force-reinstall" in again()
    assert again() is None
    assert not list(start.ROOT.glob(".venv-old*"))


@pytest.mark.parametrize("damage", ["Python is gone", "Python is another", "it is a dead link"])
def test_a_broken_environment_is_set_aside_whole(start, installs, damage):
    (start.ENVIRONMENT / "notes.txt").write_text("mine")
    if damage == "Python is gone":
        start.PYTHON.unlink()
        start.PYTHON.symlink_to(start.ROOT / "python3.10")
    elif damage == "Python is another":
        next(start.ENVIRONMENT.glob("lib/python*")).rename(start.ENVIRONMENT / "lib/python3.0")
    else:
        start.ENVIRONMENT.rename(start.ROOT / "elsewhere")
        start.ENVIRONMENT.symlink_to(start.ROOT / "nowhere")
    start.install_python_packages(False)
    assert len(installs) == 2
    assert start.examine(start.PYTHON)
    assert [notes.read_text() for notes in start.ROOT.glob("*/notes.txt")] == ["mine"]


def test_arcade_is_imported_without_pymunk(opengl):
    program = "import sys; sys.modules['pymunk'] = None\n"
    program += "from animalcule.engine.render.context import offscreen_window\n"
    program += "print(offscreen_window().ctx.gl_version >= (3, 3))"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "True\n", done.stderr
