import json

import numpy as np
import pytest
from terrarium import creature, empty, put

import animalcule
from animalcule import Lines, View, rgba
from animalcule.engine.ecs.commands import entity_at
from animalcule.worlds.hive import look
from animalcule.worlds.hive.culture_view import CREED_COLOURS, creed_of, creeds, culture
from animalcule.worlds.hive.rules.grid import Square

WHOLE = View(0, 0, 40, 30, 0.05)
WALKER = creature("V<", neural=False)


def test_a_square_shows_its_cell_the_way_it_looks_and_what_it_joins():
    sim = empty()
    put(sim, "M>", 10, 10, rotation=1)
    put(sim, "K", 11, 10)
    (picture,) = sim.call(look.life, View(8.5, 9, 6, 4, 0.01))
    assert picture.rect == (8, 9, 7, 4)
    assert picture.pixels[1, 3].tolist() == rgba(look.COLOURS[Square.KILLER]).tolist()
    assert picture.textures["forms"][2, 2].tolist() == [Square.EYE + 16 * 2, 1]
    assert not list(sim.call(look.life, View(500, 0, 10, 10, 0.01)))


def test_an_eye_ray_ends_on_what_it_sees():
    sim = empty()
    put(sim, ">", 10, 10)
    put(sim, creature(">", neural=False), 10, 20)  # rooted, so it does not look
    sim.field("squares")[10, 15] = Square.FOOD
    rays = next(one for one in sim.call(look.eye_rays, WHOLE) if isinstance(one, Lines))
    assert (rays.start.tolist(), rays.end.tolist()) == ([[11, 10.5]], [[15, 10.5]])


def test_a_click_picks_the_body_under_it_and_not_the_nearest_origin():
    sim = empty()
    long, _ = put(sim, "M" * 12, 5, 5), put(sim, "M", 16, 7)
    assert [entity_at(sim, 16.5, y, 1) for y in (5.5, 20)] == [long, -1]


@pytest.mark.parametrize("channels", [1, 2, 8, 57])
def test_every_shared_channel_can_change_the_colour(channels):
    assert np.linalg.matrix_rank(creeds(channels)) == min(channels, len(CREED_COLOURS) - 1)
    alone = np.eye(channels, dtype=np.float32)
    assert (creed_of(alone) != creed_of(-alone)).all()


def test_a_regions_colour_depends_on_its_own_state_alone():
    sim = empty(120, 30)
    field, view = sim.field("hive"), View(0, 0, 120, 30, 0.1)
    field[:, :10, 5] = 0.7
    (before,) = sim.call(culture, view)
    field[:, 15:] = np.random.default_rng(1).uniform(-1, 1, (5, 5, 8))
    (after,) = sim.call(culture, view)
    half = before.pixels.shape[1] // 2
    np.testing.assert_array_equal(before.pixels[:, :half], after.pixels[:, :half])
    assert (before.pixels != after.pixels).any()


def test_the_culture_legend_lists_the_colours_that_are_on_the_map():
    sim = empty(120, 30)
    assert list(sim.call(culture.legend)) == ["silent"]
    sim.field("hive")[:, :5], sim.field("hive")[:, 15:] = creeds(8)[:, 2], creeds(8)[:, 7]
    assert list(sim.call(culture.legend).items())[:-1] == [
        ("yellow", CREED_COLOURS[2]),
        ("indigo", CREED_COLOURS[7]),
    ]


def test_colours_hold_still_from_one_frame_to_the_next():
    sim = animalcule.load("hive", 1, threads=1)
    sim.step(200)
    before, audible = creed_of(sim.field("hive")), np.abs(sim.field("hive")).mean(axis=2) > 0.05
    sim.step(2)
    assert len(set(before[audible])) > 5
    assert (creed_of(sim.field("hive")) == before)[audible].mean() > 0.85


class Host:
    """The game, as far as a panel can tell."""

    scale = 1.0

    def __init__(self, sim, path):
        self.apply, self.path, self.tool, self.said = sim.apply, path, None, []
        self.say = self.said.append

    def choose_tool(self, name):
        self.tool = name

    def ask_for_file(self, title, suffix, then, save_as=None):
        then(self.path)


@pytest.fixture
def press(monkeypatch):
    """Draws a panel once without a screen, with one of its buttons pressed."""
    imgui = pytest.importorskip("imgui_bundle").imgui
    context, button = imgui.create_context(), imgui.button
    io = imgui.get_io()
    io.display_size = imgui.ImVec2(800, 900)
    io.set_ini_filename("")
    io.backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def draw(panel, sim, host, label=None):
        monkeypatch.setattr(
            imgui, "button", lambda text: button(text) or text.startswith(label or "#")
        )
        imgui.new_frame()
        imgui.set_next_window_size(imgui.ImVec2(320, 800))
        imgui.begin("panel")
        panel.draw(panel.look(sim), host)
        imgui.end()
        imgui.render()

    yield draw
    imgui.destroy_context(context)


@pytest.mark.parametrize("body", [creature("M^>"), creature("MP"), WALKER, WALKER.with_states()])
def test_the_panels_save_reopen_and_drop_the_selected_organism(press, body, tmp_path):
    from animalcule.worlds.hive.editor_panel import EditorPanel  # noqa: PLC0415
    from animalcule.worlds.hive.organism_panel import OrganismPanel  # noqa: PLC0415

    sim, editor = empty(), EditorPanel()
    host = Host(sim, tmp_path / "kept.json")
    press(OrganismPanel(), sim, host)
    sim.apply("select", entity=put(sim, body, 10, 10))
    sim.step(3)
    press(OrganismPanel(), sim, host, "Save")
    assert len(json.loads(host.path.read_text())["anatomy"]["cells"]) == len(body.cells)
    press(editor, sim, host, "Open")
    press(editor, sim, host, "Drop")
    sim.apply("tool", name=host.tool, x=30, y=20)
    table = sim["organisms"]
    for pool in ("body", "weights", "decisions"):
        np.testing.assert_array_equal(table.run(pool, 1), table.run(pool, 0))


def test_the_editor_paints_a_mods_cell_and_drops_it(press, monkeypatch):
    from imgui_bundle import imgui  # noqa: PLC0415

    from animalcule.worlds.hive.editor_panel import EditorPanel  # noqa: PLC0415

    sim = animalcule.load("examples/poison_cell", 1, {"width": 40, "height": 30})
    editor, host, button = EditorPanel(), Host(sim, None), imgui.invisible_button
    monkeypatch.setattr(imgui, "invisible_button", lambda n, box: button(n, box) or n == "poison")
    press(editor, sim, host)
    editor.creature = editor.creature.painted(0, 1, editor._brush)
    press(editor, sim, host, "Found a world")
    assert sim.metrics()["anatomy.poison"] == 1


def test_drop_places_the_design_on_show_after_a_change_of_preset(play):
    with play("play", "hive/ancestor", "--seed", 1) as window:
        window.key("u")
        window.click_widget("Drop")
        window.click_widget("armor")
        window.click_widget("body", along=0.5 + 1 / 15)
        settings = {"width": 64, "height": 48, "max_organisms": 0, "lifespan_per_cell": 1e9}
        window.ask(f"game.open(type(game.now.initial_view.request)('hive/bench', 1, {settings}))")
        window.wait_for("game.now.space.width == 64")
        window.click(*window.to_screen(50, 10))
        kinds = window.ask("sim['organisms'].run('body', 1)[:, 2]")
        assert kinds == [Square.MOUTH, Square.PRODUCER, Square.PRODUCER, Square.ARMOR]
