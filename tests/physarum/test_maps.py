"""Pictures and tables become maps, and the trail a graph."""

import io
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from dropping import drop
from PIL import Image, ImageDraw

import animalcule
from animalcule import InputError
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose
from animalcule.worlds.physarum.network import measure, read_network
from animalcule.worlds.physarum.towns import read_towns

CLEAN = "name,lat,lon\nZürich,47.37,8.54\nBern,46.95,7.45\nChur,46.85,9.53\n"


def opened(tmp_path, content, name="towns.csv"):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return animalcule.load(path, seed=1, threads=1)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("ü", "u\u0308").replace("lon", "La\u0308nge"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "My towns,,\n,,\n" + CLEAN + ",,\n",
        CLEAN.replace("7.45", "７．４５") + "Total,141.17,25.52\n",
        'Longitude (X),Town,People,Latitude (Y)\n"8,54",Zürich,1,"47,37"\n'
        '"7,45",Bern,2,46.95\n9.53° E,Chur,3,N 46.85\n',
    ],
    ids=["bom", "windows", "utf-16", "mac", "semicolons", "title", "total", "typed"],
)
def test_a_table_as_spreadsheets_save_it_gives_the_same_towns(content, tmp_path):
    assert opened(tmp_path, content).params["towns"] == read_towns(CLEAN).text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,2\n3,4\n", "no heading says which columns"),
        ("x,y,lat,lon\n1,2,3,4\n", "could be in any of 'x', 'y', 'lat', 'lon'"),
        ('x,y\n"1,234",5\n', "line 2: the comma in '1,234' could mean thousands or decimals"),
        ("x,y\n1,5,2,5\n", "line 2 has more cells"),
        ("x,y\n1,2\n3,\n", "line 3: y must be a number"),
        ("x,y\n1,nan\n", "line 2: y must be a number"),
        ("lat,lon\n139.7,35.7\n", "swapped"),
        ("lat,lon\n35° 41,139° 41\n", "must be a number"),
        ("x,y\n", "no points"),
        pytest.param("x,y\n" + "1,2\n" * 1001, "over 1,000 points", id="many"),
        pytest.param("x,y,name\n" + ("1,2,a\n" * 400 + ",,Total\n") * 3, "over 1,000", id="totals"),
        pytest.param(" " * (17 << 20), "over the limit of 16 MB", id="large"),
    ],
)
def test_an_ambiguous_or_oversized_table_names_the_cause(content, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        opened(tmp_path, content)


def test_degrees_keep_their_shape_with_north_up_even_across_the_date_line():
    shares, size = read_towns("lat,lon\n60.5,179\n60.5,-179\n59.5,179\n").fitted()
    corner, east, south = shares * size
    assert np.array([east, south]) - corner == pytest.approx(np.eye(2) * 111.2)


def test_thousands_are_told_from_decimals():
    for text in ('x,y\n"1,234.5",7\n', "x;y\n1.234,5;7\n", "x;y\n1 234,5;7\n"):
        assert read_towns(text).coordinates.tolist() == [[1234.5, 7]]


def drawing(form="PNG", mode="RGB", **options):
    picture = Image.new("RGB", (400, 200), "white")
    pen = ImageDraw.Draw(picture)
    pen.line([(200, 0), (200, 150)], "black", 2)
    pen.ellipse((20, 20, 50, 50), "red")
    pen.ellipse((350, 20, 380, 50), "green")
    pen.rectangle((0, 170, 100, 200), "blue")
    picture.convert(mode).save(file := io.BytesIO(), form, **options)
    return file.getvalue()


@pytest.mark.parametrize(("form", "mode"), [("PNG", "P"), ("JPEG", "RGB"), ("JPEG", "CMYK")])
def test_a_pictures_colours_become_walls_food_and_light(form, mode, tmp_path):
    sim = opened(tmp_path, drawing(form, mode), f"map.{form}")
    walls, food, light = (
        sim.field(f"{name}_map")[3:-3, 3:-3] for name in ("wall", "food", "light")
    )
    assert walls.shape == (150, 300)
    assert walls[:112, 148:152].any(axis=1).all()
    assert walls.mean() < 0.01
    assert [node["x"] // 153 for node in read_network(sim).nodes.values()] in ([0, 1], [1, 0])
    assert light[130:, :74].all()
    assert not light[:120].any()
    assert not food[50:].any()


def test_a_walled_map_is_drawn_once_and_an_open_torus_again_and_again():
    for preset, wrap in ("maze", (0, 0)), ("sparse-scouts", (400, 225)):
        sim = animalcule.load(f"physarum/{preset}")
        assert compose(sim, Camera(), (900, 300), []).view.wrap == wrap


def test_a_photograph_is_turned_upright_and_clear_pixels_are_open(tmp_path):
    (exif := Image.Exif())[274] = 6
    assert opened(tmp_path, drawing("JPEG", exif=exif), "map.jpg").space.height == 306
    Image.new("RGBA", (30, 30)).save(tmp_path / "clear.png")
    assert not animalcule.load(tmp_path / "clear.png").field("wall_map")[3:-3, 3:-3].any()


def test_a_photograph_with_damaged_exif_opens_as_it_lies_and_in_silence(tmp_path, recwarn):
    damaged = b"Exif\0\0II*\0\x08\0\0\0\x05\0\x12\x01"  # five tags, and two bytes of one
    plain, sim = (opened(tmp_path, drawing("JPEG", exif=e), "map.jpg") for e in (b"", damaged))
    assert sim.hash() == plain.hash()
    assert not [warning for warning in recwarn if "PIL" in warning.filename]


def test_a_faulty_picture_names_the_cause(tmp_path):
    for name, size, cause in ("huge", 9000, "9,000 by 9,000 pixels"), ("dark", 9, "all wall"):
        Image.new("1", (size, size)).save(tmp_path / f"{name}.png")
        with pytest.raises(InputError, match=cause):
            animalcule.load(tmp_path / f"{name}.png")
    for content in (b"", b"words", drawing()[:300]):
        with pytest.raises(InputError, match="not a whole PNG or JPEG"):
            opened(tmp_path, content, "map.png")


@pytest.fixture
def kite():
    """Four towns on a square, a fifth on a tail, and a spur that leads nowhere."""
    towns = 'name,x,y\n"<A&>",0,0\nB,0,100\nC,100,100\nD,100,0\nE,200,0\n'
    sim = animalcule.load(
        "physarum", set={"towns": towns, "width": 232, "height": 132, "agents": 0}
    )
    pen = ImageDraw.Draw(veins := Image.new("F", (232, 132)))
    pen.line([(116, 116), (16, 116), (16, 16), (116, 16), (116, 116), (216, 116)], 9, 4)
    pen.line([(66, 16), (66, 60)], 9, 4)
    sim.field("trail")[0] = veins
    return sim


def test_a_network_of_known_shape_measures_as_by_hand(kite):
    found = measure(read_network(kite))
    # The spanning tree lacks one side of the square, and its distances sum to 18 or 20 sides.
    assert found.pop("distance") in (pytest.approx(16 / 18, 0.02), pytest.approx(16 / 20, 0.02))
    assert found == pytest.approx({"joined": 1, "cost": 5 / 4, "fragility": 1 / 5}, 0.02)
    kite.field("trail")[:, :, 160:170] = 0
    assert kite.metrics()["network.joined"] == 4 / 5


def test_a_town_at_the_edge_of_a_wide_vein_is_joined(kite):
    kite.field("trail")[0, 90:120, 120:232] = 9
    assert kite.metrics()["network.joined"] == 1


def test_the_exports_hold_the_graph_and_the_towns_own_names(kite, tmp_path):
    kite.export(tmp_path / "net.graphml")
    kite.export(tmp_path / "net.SVG")
    graph = nx.read_graphml(tmp_path / "net.graphml")
    graph = nx.relabel_nodes(graph, dict(graph.nodes(data="name")))
    assert (set(graph["D"]), graph.nodes["E"]["given_x"]) == ({"<A&>", "C", "E"}, 200)
    assert graph.size("length") == pytest.approx(500, 0.02)
    svg = ElementTree.parse(tmp_path / "net.SVG")
    assert len(svg.findall(".//{*}polyline")) == len(svg.findall(".//{*}circle")) == 5
    assert "<A&>" in [text.text for text in svg.findall(".//{*}text")]
    with pytest.raises(InputError, match=r"exports \.svg and \.graphml"):
        kite.export(tmp_path / "net.pdf")


def test_the_slime_joins_a_users_towns_from_the_command_line(command, tmp_path):
    (tmp_path / "towns.csv").write_text(CLEAN, encoding="utf-8")
    command("run", "towns.csv", "--seed", 1, "--ticks", 500, "--export", "net.graphml")
    graph = nx.read_graphml(tmp_path / "net.graphml")
    assert nx.is_connected(graph)
    assert {"Zürich", "Bern", "Chur"} <= {name for _, name in graph.nodes(data="name")}


def test_a_surprise_is_undone_and_a_dropped_table_opens_with_its_graph(play, tmp_path):
    (tmp_path / "towns.csv").write_text(CLEAN, encoding="utf-8")
    with play("play", "physarum/sparse-scouts", "--seed", 1) as window:
        window.key("p")
        before = window.ask("dict(sim.params)")
        window.key("shift+s")
        assert window.ask("sim.params['sensor_distance_gain']") != 0
        window.key("ctrl+z")
        assert window.ask("dict(sim.params)") == before
        assert drop(window, (tmp_path / "towns.csv").as_uri())
        window.wait_for("'Chur' in sim.params['towns'] and 'graph' in game.overlays")
        assert window.problems() == []
