"""Install the built wheel outside the checkout, and run and draw a world from it."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = {
    "api": "",
    **{
        name: f"{name}/"
        for name in ["engine", "systems", "worlds", "presets", "assets", "examples"]
    },
}


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(scratch):
    """From a copy, so that leftovers of an earlier build cannot fill a gap."""
    source = scratch / "source"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    )
    wanted = {
        f"animalcule/{prefix}{path.relative_to(source / folder).as_posix()}"
        for folder, prefix in FOLDERS.items()
        for path in (source / folder).rglob("*.*")
    }
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, source, cwd=scratch)
    (wheel,) = scratch.glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    if packed != wanted:
        sys.exit(f"The wheel and the source differ in: {sorted(packed ^ wanted)}")
    shutil.rmtree(source)
    return wheel


def install(wheel, scratch):
    """The dependencies are borrowed as a plain path, which leaves the editable install out."""
    venv.create(scratch / "env", symlinks=True)
    python = scratch / "env/bin/python"
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "-q", "--no-deps", wheel, cwd=scratch)
    (packages,) = (scratch / "env").glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    origin = run(python, "-c", "import animalcule; print(animalcule.__file__)", cwd=scratch)
    assert origin.startswith(str(packages)), origin
    return scratch / "env/bin/animalcule"


with tempfile.TemporaryDirectory() as folder:
    scratch = Path(folder).resolve()
    animalcule = install(build(scratch), scratch)
    worlds = json.loads(run(animalcule, "list", "--json", cwd=scratch))
    assert worlds.keys() == {path.parent.name for path in ROOT.glob("worlds/*/__init__.py")}, worlds
    report = json.loads(run(animalcule, "run", "physarum", "--ticks", "50", "--json", cwd=scratch))
    assert report["metrics"]["coverage"] > 0, report
    run(animalcule, "run", "examples/boids", "--ticks", "1", cwd=scratch)
    run(animalcule, "run", "hive/missions/the-fence", "--ticks", "1", cwd=scratch)  # reads an asset
    run(animalcule, "record", "physarum", "-o", "film.mp4", "--seconds", "0.5", cwd=scratch)
    assert (scratch / "film.mp4").stat().st_size > 10_000
    print(f"The wheel runs, with the worlds {', '.join(worlds)}.")
