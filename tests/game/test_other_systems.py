"""What Windows and macOS send, played to the code that hears it."""

import importlib.util
import sys
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest

import animalcule
from animalcule.engine import folders
from animalcule.engine.cli.options import expand_wildcards


@pytest.fixture
def key(opengl):
    return sys.modules["pyglet"].window.key


def played(system, events, commands):
    """The commands that fired, and the symbols that are still held."""
    from animalcule.engine.player.keyboard import Keyboard  # noqa: PLC0415

    fired, held = [], set()

    def press(symbol, name):
        if name in commands:
            fired.append(name)
            held.add(symbol)
        return name in commands

    keyboard = Keyboard(press, held.discard, system)
    for event, *arguments in events:
        getattr(keyboard, f"on_{event}")(*arguments)
    return fired, held


@pytest.mark.parametrize("system", ["darwin", "linux", "win32"])
def test_a_sign_fires_once_whether_its_text_comes_first_or_last(key, system):
    typed = (key.PLUS, 0, "+"), (key._7, key.MOD_SHIFT, "/"), (key._6, key.MOD_ALT, "]")
    events = []
    for symbol, modifiers, text in (*typed, (key.SLASH, 0, "/")):
        pair = [("key_press", symbol, modifiers), ("text", text)]
        events += [*pair[:: -1 if system == "darwin" else 1], ("text", text)]  # and it repeats
        events += [("key_release", symbol, 0), ("key_press", key.F15, 0)]
    assert played(system, events, ["=", "/", "]"]) == (["=", "/", "]", "/"], set())


def test_a_key_that_comes_up_unheard_under_cmd_is_released(key):
    events = [("key_press", key.W, 0), ("key_press", key.LCOMMAND, key.MOD_COMMAND)]
    assert played("darwin", events, ["W"])[1] == {key.W}
    assert played("darwin", [*events, ("key_release", key.LCOMMAND, 0)], ["W"])[1] == set()


def test_a_mac_finds_every_letter_by_its_place(key):
    from animalcule.engine.player.keyboard import find_by_place  # noqa: PLC0415

    source = Path(importlib.util.find_spec("pyglet").origin).parent / "libs/darwin/quartzkey.py"
    exec(source.read_text(encoding="utf-8"), places := {})
    find_by_place(view := SimpleNamespace(getSymbol=lambda _: None))
    letters = list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    keys = (SimpleNamespace(keyCode=places[f"QZ_{one.lower()}"].__int__) for one in letters)
    events = [("key_press", view.getSymbol(one), 0) for one in keys]
    assert played("darwin", events, letters)[0] == letters


@pytest.fixture
def field(opengl):
    """A text field with the focus. It returns its text after some events and a second."""
    from imgui_bundle import imgui  # noqa: PLC0415

    from animalcule.engine.player.ui.backend import Backend  # noqa: PLC0415

    context, backend = imgui.create_context(), object.__new__(Backend)
    backend._io, backend._just_pressed, text = imgui.get_io(), [], [""]
    backend._io.display_size, backend._io.config_mac_osx_behaviors = imgui.ImVec2(300, 200), True
    backend._io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
    backend._io.set_ini_filename("")
    imgui.get_platform_io().platform_get_clipboard_text_fn = lambda _: "pasted"

    def after(*events):
        for event, *arguments in events:
            getattr(backend, f"on_{event}")(*arguments)
        for _ in range(60):
            imgui.new_frame()
            backend._just_pressed.clear()
            if not imgui.is_any_item_active():
                imgui.set_keyboard_focus_here()
            text[0] = imgui.input_text("name", text[0])[1]
            imgui.render()
        return text[0]

    after()
    yield after
    imgui.destroy_context(context)


def test_an_emoji_that_comes_in_halves_is_joined(field):
    assert field(("text", "\ud83e"), ("text", "\udda0"), ("text", "é🦠")) == "🦠é🦠"
    assert field(("text", "\udda0")) == "🦠é🦠\ufffd"


def test_cmd_v_pastes_once_for_each_press(field, key):
    paste = "key_press", key.V, key.MOD_COMMAND
    assert field(("key_press", key.LCOMMAND, key.MOD_COMMAND), paste) == "pasted"
    assert field(paste) == "pasted" * 2


def test_a_log_out_of_windows_saves_unless_it_is_called_off(opengl, monkeypatch):
    from animalcule.engine.player import event_loop  # noqa: PLC0415

    window, done = SimpleNamespace(_event_handlers={}), []
    monkeypatch.setattr(event_loop.pyglet.app, "exit", lambda: done.append("exit"))
    event_loop._prepare_windows(window, lambda: done.append("save"))
    for is_ending in (0, 1):
        window._event_handlers[0x16](0x16, is_ending, 0)
    assert done == ["save", "exit"]


def test_the_timer_of_an_m1_is_not_left_to_spin(opengl):
    from animalcule.engine.player.event_loop import pace_cocoa_timer  # noqa: PLC0415

    pace_cocoa_timer(loop := SimpleNamespace(nsapp_start=lambda interval: interval))
    assert 0.001 < loop.nsapp_start(0) < 1 / 120


def test_the_stores_python_keeps_its_files_where_they_can_be_found(tmp_path, monkeypatch):
    app_data, hidden = tmp_path / "AppData/animalcule", tmp_path / "Packages/animalcule"
    monkeypatch.delenv("ANIMALCULE_HOME")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(platformdirs, "user_state_path", lambda *_, **__: app_data)

    def folder(python):
        monkeypatch.setattr(folders, "sys", SimpleNamespace(platform="win32", base_prefix=python))
        return folders.state_folder()

    store, usual = r"C:\Program Files\WindowsApps\Python.3.13", r"C:\Python314"
    assert folder(usual) == app_data
    assert folder(store) == tmp_path / ".animalcule/state"
    folder(store).mkdir(parents=True)
    assert folder(usual) == folder(store)
    hidden.mkdir(parents=True)  # what the first release left there
    app_data.parent.mkdir()
    app_data.symlink_to(hidden)
    assert folder(store) == hidden.resolve()


def test_only_stars_and_question_marks_are_wildcards(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a1.agent", "a[1].agent", "b.agent"):
        Path(name).touch()
    assert expand_wildcards(["a*.agent", "Hunter?"]) == ["a1.agent", "a[1].agent", "Hunter?"]
    assert expand_wildcards(["a[1].*", "[b].agent"]) == ["a[1].agent", "[b].agent"]


def test_typer_is_not_left_to_expand_an_outputs_name(monkeypatch):
    from animalcule.engine.cli import app, commands  # noqa: PLC0415

    heard = {}
    monkeypatch.setattr(commands, "app", lambda words, **options: heard.update(options, of=words))
    monkeypatch.setattr(sys, "argv", ["animalcule", "take[1].mp4", "~/a.mp4", "~b.mp4"])
    app._run()
    assert heard["windows_expand_args"] is False
    assert heard["of"] == ["take[1].mp4", str(Path.home() / "a.mp4"), "~b.mp4"]


def test_a_backslash_that_toml_took_for_a_tab_is_named(tmp_path):
    (preset := tmp_path / "mine.toml").write_text(r'extends = "presets\tiny.toml"')
    with pytest.raises(ValueError, match="write / in place of each"):
        animalcule.load(preset)
