"""A mod's helpers, data, presets, notes, experiments and importers."""

import json
import pickle
import subprocess
import sys

import pytest

import animalcule as ac
from animalcule import InputError

SMALL = {"agents": 200, "width": 64, "height": 48}
READER = """
    from pathlib import Path
    import helper
    from tools.sums import THOUSANDS
    TENS = int(Path(__file__).with_name("tens.txt").read_text())

    @metric
    def total():
        import late
        return helper.ONES + TENS + helper.HUNDREDS + THOUSANDS + late.MYRIADS
"""
FILES = {
    "helper.py": "from deeper import HUNDREDS\nONES = 1",
    "tens.txt": "10",
    "deeper.py": "HUNDREDS = 100",
    "tools/sums.py": "import pathlib\n"
    "THOUSANDS = int(pathlib.Path(__file__).with_name('k.txt').read_text())",
    "tools/k.txt": "1000",
    "late.py": "MYRIADS = 10000",
}


@pytest.fixture
def project(write, tmp_path):
    def project(folder="project", digit="1"):
        for name, text in FILES.items():
            (path := tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace("1", digit))
        return write(READER, folder=tmp_path / folder)

    return project


def test_each_edit_of_a_helper_or_data_is_taken_up(project, slime):
    path = project()
    first = slime(path)
    total = first.metrics()["total"]
    assert total == 11111
    assert slime(path).world.metrics[-1] is first.world.metrics[-1], "nothing changed, nothing ran"
    for name, gain in zip(FILES, (1, 10, 100, 0, 1000, 10000), strict=True):
        (path.parent / name).write_text(FILES[name].replace("1", "2"))
        total += gain
        assert slime(path).metrics()["total"] == total, name


def test_two_folders_helpers_do_not_mix(project, slime, monkeypatch):
    monkeypatch.delitem(sys.modules, "helper", raising=False)  # another test's
    sims = slime(project("a")), slime(project("b", "3"))
    assert [sim.metrics()["total"] for sim in sims] == [11111, 33333]
    assert "helper" not in sys.modules


def test_two_mods_share_the_helper_beside_them(write, slime):
    write("class Mood(Component, on='agents', default=3): ...", "moods")
    body = "from moods import Mood\n@metric\ndef {}(mood: Read[Mood]): return mood.max()"
    sim = slime(*(write(body.format(name), name) for name in ("one", "two")))
    assert sim.metrics().items() >= {("one", 3), ("two", 3)}


def test_a_compiled_helper_is_never_stale_and_its_mistake_has_its_line(write, slime):
    body = """
        import helper
        @system(Phase.RECORD)
        def fill(heading: Write[Heading]):
            heading[0] = helper.value(heading)
    """
    for value in (1, 2):
        write(f"@kernel\ndef value(column): return {value}", "helper")
        (sim := slime(write(body))).step()
        assert sim["agents"]["heading"][0] == value
    write("X = 1 / 0", "helper")
    with pytest.raises(InputError, match=r"mod mine: .*helper.py, line 6\n +X = 1 / 0"):
        slime(write(body))


def test_a_pickle_keeps_its_version_or_says_what_has_changed(project, slime, tmp_path):
    path = project()
    slime(path)
    project(digit="2")
    (tmp_path / "sim.pickle").write_bytes(kept := pickle.dumps(slime(path)))
    code = "import pickle; print(pickle.load(open('sim.pickle', 'rb')).metrics()['total'])"

    def elsewhere():
        line = [sys.executable, "-c", code]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    assert float(elsewhere().stdout) == 22222
    (path.parent / "tens.txt").write_text("30")
    assert slime(path).metrics()["total"] == 22232
    assert pickle.loads(kept).metrics()["total"] == 22222
    assert "tens.txt, which mine.py uses, has changed" in elsewhere().stderr


def test_a_sweep_finds_the_helpers_and_notices_an_edit(project, tmp_path):
    path, plan = project(), {"target": "physarum", "ticks": 1, "seeds": 1, "params": SMALL}
    (row,) = ac.sweep(plan | {"plot": []}, tmp_path / "out", mods=[path], workers=1)
    assert row["metric.total"] == 11111
    (path.parent / "deeper.py").write_text("HUNDREDS = 0")
    with pytest.raises(InputError, match=r"different sweep: .*deeper\.py"):
        ac.sweep(plan | {"plot": []}, tmp_path / "out", mods=[path], workers=1)


KIT = """
    def read_dots(path, settings):
        return Imported({"dots": path.read_text().count(".") * settings.get("worth", 1)})

    @metric
    def dots(sim: Simulation, worth: Annotated[int, Param(0, 9)] = 1):
        return (sim.scene or {}).get("dots", 0)

    MOD = Mod(
        worlds=["physarum"],
        presets="presets",
        defaults={"speed": 3},
        notes="# Dots\\nThey count.",
        experiments=[Experiment("Dear dots", "Watch.", "tiny", {"worth": 5})],
        importers={".dots": read_dots},
        changes=[ac.systems.chronicle.with_chronicle],
    )
"""


@pytest.fixture
def kit(write, tmp_path):
    (folder := tmp_path / "kit/presets").mkdir(parents=True)
    (folder / "tiny.toml").write_text('world = "physarum"\n[params]\nagents = 7\nspeed = 2')
    return lambda old="", new="": write(KIT.replace(old, new), folder=folder.parent)


def test_a_mod_brings_what_a_world_has(kit, command, tmp_path):
    sim = ac.load("physarum/tiny", 1, mods=[kit()])
    assert (len(sim["agents"]), sim.params["speed"]) == (7, 2)
    plain = ac.load("physarum", 1, SMALL).world
    assert sim.world.notes == f"{plain.notes}\n\n# Dots\nThey count.".strip()
    assert [e.title for e in sim.world.experiments[len(plain.experiments) :]] == ["Dear dots"]
    assert sim.record(ac.Chronicle).entries
    assert [panel.title for panel in sim.world.panels] == ["Chronicle"]
    assert "tiny" in json.loads(command("list", "--json", "--mod", kit()).stdout)["physarum"]
    (tmp_path / "a.dots").write_text("...")
    assert ac.load(tmp_path / "a.dots", 1, SMALL | {"worth": 2}, [kit()]).metrics()["dots"] == 6


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ('worlds=["physarum"],', "", "belong to one world"),
        ('"presets"', '"presents"', "no folder .*presents"),
        ('"tiny"', '"tinny"', "tinny.*Did you mean 'tiny'"),
        ('{"worth": 5}', '{"wroth": 5}', "wroth.*Did you mean 'worth'"),
        ('".dots"', '"dots"', '".suffix": function'),
        ("ac.systems.chronicle.with_chronicle", "id", "must return the World"),
    ],
)
def test_a_mistake_in_them_is_named_at_load(kit, slime, old, new, advice):
    with pytest.raises(InputError, match=f"(?s)mine.py, line.*{advice}"):
        slime(kit(old, new))


def test_a_preset_cannot_hide_behind_the_worlds(kit, slime):
    (kit().parent / "presets/million.toml").write_text('world = "physarum"')
    with pytest.raises(InputError, match=r"has its own million\.toml"):
        slime(kit())


def test_a_program_that_imports_a_helper_sets_the_mods_constants(
    write, slime, tmp_path, monkeypatch
):
    (tmp_path / "knobs.py").write_text("TURN = 1.0\n")
    mod = write("""
        import knobs

        @system(Phase.RECORD)
        def face(heading: Write[Heading]):
            heading[:] = knobs.TURN
    """)

    def heading():
        sim = slime(mod)
        sim.step()
        return sim["agents"]["heading"][0]

    assert heading() == 1
    monkeypatch.syspath_prepend(tmp_path)
    knobs = __import__("knobs")
    try:
        for turn in (2.0, 3.0):
            knobs.TURN = turn
            assert heading() == turn
    finally:
        del sys.modules["knobs"]
