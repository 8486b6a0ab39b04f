"""The shape editor, in the real window."""

from animalcule.worlds.arena.creatures import shape_in


def test_a_drawn_bot_is_tried_and_kept(play):
    with play("play", "arena", "--set", "cells=300", "--set", "parents=2") as window:
        window.key("p", "m")
        left, top, right, bottom = window.ask("widgets['outline']")
        centre, radius = complex(left + right, top + bottom) / 2, 0.42 * (right - left)
        half_a_cup = [centre + radius * z for z in (0, 0.6 + 0.7j, -0.6 + 0.7j, -0.9)]
        window.drag(*((z.real, z.imag) for z in half_a_cup))
        window.click_widget("Try it")
        outline = window.ask("sim['bots']['outline']")
        assert outline[0] == outline[1]
        traits = shape_in({"outline": outline[0]}).traits
        assert abs(traits["scoop depth"] - 0.6) < 0.08
        assert abs(traits["width"] - 1.4) < 0.08
        window.click_widget("keep_design")
        assert window.kept("bestiary/*.creature").stem == "my-bot"
        assert not window.problems()
