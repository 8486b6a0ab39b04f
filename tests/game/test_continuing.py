"""Leaving a game and coming back to it, in the real window."""

AS_LEFT = (
    "sim.hash(), game.now.initial_view.title, game.session.paused, game.session.pace, game.speed, "
    "game.now.camera, game.now.overlays, game.tool, window.get_size()"
)


def test_undo_redo_and_continue_bring_a_game_back_as_it_was_left(play):
    with play("play", "physarum/sparse-scouts", "--size", "1000x600") as window:
        window.key("p")
        window.click(400, 300)
        window.key("n", "i", "equal", "2")
        window.xdotool("click", "--repeat", 3, 4)
        left = window.ask(AS_LEFT)
        window.key("ctrl+z")
        undone = window.ask("sim.hash()")
        window.key("ctrl+y")
        assert window.ask(AS_LEFT) == left
        assert undone != left[0]
        assert window.quit() == 0

    with play("play", "physarum/sparse-scouts", "--size", "1200x700") as window:
        window.key("p")
        fresh = window.ask(AS_LEFT)
        window.key("g")
        window.wait_for("'continue.physarum' in widgets")
        window.click_widget("screen.games")
        game, end = window.ask("[name for name in widgets if name.startswith('physarum-')]")
        window.click_widget(f"delete {end}")
        window.ask("setattr(game.session.autosaver, 'written', 99)")  # the list is read again
        window.click_widget("Delete for good")
        assert [path.name for path in (window.home / "state/autosaves").iterdir()] == [game]
        window.click_widget(game)
        for key, expected in ((None, left), ("ctrl+z", fresh), ("ctrl+shift+z", left)):
            window.key(*filter(None, [key]))
            window.wait_for(f"list(window.get_size()) == {expected[-1]}")
            window.settle()
            assert window.ask(AS_LEFT) == expected
