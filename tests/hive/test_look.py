import json

import numpy as np
import pytest
from terrarium import creature, empty, put

import animalcule
from animalcule import Chronicle, Lines, View, rgba
from animalcule.engine.ecs.commands import entity_at
from animalcule.species import colour_of
from animalcule.worlds.hive import look
from animalcule.worlds.hive.rules.grid import Square

WHOLE = View(0, 0, 40, 30, 0.05)
WALKER = creature("V<", neural=False)


def colour_at(sim, row):
    return rgba(colour_of(sim.record(Chronicle).lineages[sim["organisms"]["lineage"][row]]))[:3]


def test_a_square_shows_its_species_its_cell_the_way_it_looks_and_what_it_joins():
    sim = empty()
    put(sim, "M>", 10, 10, rotation=1)
    put(sim, "K", 11, 10)
    (picture,) = sim.call(look.life, View(9.5, 10, 4, 2, 0.01))
    forms = picture.textures["forms"]
    assert picture.rect == (8, 9, 7, 4)
    assert picture.pixels[1, 3].tolist() == [*colour_at(sim, 1), 0]
    assert forms[1, 3].tolist() == [*rgba(look.COLOURS[Square.KILLER])[:3], Square.KILLER]
    assert (forms[2, 2, 3], picture.pixels[2, 2, 3]) == (Square.EYE + 16 * 2, 1)
    assert not list(sim.call(look.life, View(500, 0, 10, 10, 0.01)))


def test_cells_that_meet_at_a_corner_are_one_body_and_neighbours_are_two():
    sim = empty(32, 18)
    put(sim, creature("M").painted(1, 1, Square.PRODUCER), 5, 5)
    put(sim, "M", 15, 5)
    put(sim, "M", 16, 6)
    (picture,) = sim.call(look.life, View(0, 0, 32, 18, 0.01))
    assert np.argwhere(picture.pixels[..., 3]).tolist() == [[5, 5], [5, 6], [6, 5], [6, 6]]


def test_land_has_the_colour_of_the_species_that_fills_it_and_a_stray_holds_none():
    sim = empty(160, 40)
    for x, y in np.ndindex(8, 8):
        put(sim, "MP", 4 + 4 * x, 4 + 4 * y)
        put(sim, "MA", 44 + 4 * x, 4 + 4 * y)
    put(sim, "MK", 130, 20)
    lineage = sim["organisms"]["lineage"]
    lineage[:-1] = np.tile(lineage[:2], 64)
    lineage[[54, 55]] = lineage[[55, 54]]  # one of each, in the midst of the other
    land = sim.call(look.ground, View(0, 0, 160, 40, 0.125))
    held = land.textures["palette"][0, land.pixels[16, :, 0].astype(int), :3]
    assert (held[:34] == colour_at(sim, 0)).all()
    assert (held[44:74] == colour_at(sim, 1)).all()
    assert (held[90:] == rgba(look.SOIL)[:3]).all()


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


class Host:
    """The game, as far as a panel can tell."""

    scale = 1.0

    def __init__(self, sim, path):
        self.apply, self.path, self.tool, self.said = sim.apply, path, None, []
        self.say, self.world = self.said.append, sim.world

    def choose_tool(self, name):
        self.tool = name

    def save_creature(self, creature):
        animalcule.species.write_creature(creature, self.path, self.world)

    def ask_for_file(self, title, suffix, then, save_as=None):
        then(self.path)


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


def test_a_mover_makes_a_design_classic_and_painting_puts_it_in_hand(press, monkeypatch):
    from imgui_bundle import imgui  # noqa: PLC0415

    from animalcule.worlds.hive.editor_panel import EditorPanel  # noqa: PLC0415

    sim, editor = empty(), EditorPanel()
    assert editor.before_stroke(sim, "drop") is None
    editor._brush = Square.MOVER
    for name in ("is_item_hovered", "is_mouse_clicked", "is_any_mouse_down"):
        monkeypatch.setattr(imgui, name, lambda *_: True)
    inset = imgui.ImVec2(9, 9)
    monkeypatch.setattr(imgui, "get_mouse_pos", lambda: imgui.get_item_rect_min() + inset)
    press(editor, sim, Host(sim, None))
    command, arguments = editor.before_stroke(sim, "drop")
    sim.apply(command, **arguments)
    sim.apply("tool", name="drop", x=20, y=15)
    assert sim.metrics()["walkers"] == 1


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
