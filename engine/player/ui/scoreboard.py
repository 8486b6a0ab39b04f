"""The bar under a contest: the live score, the verdict, and the way to the next round."""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...chronicle.contest import Match, leaders, shares_of
from ...chronicle.creature import Creature, creatures_of
from ...render.colours import PALETTE
from ..game import Game
from . import theme
from .portraits import paint_portrait
from .widgets import box, elapsed, fitted, font, hint, toggle, write

SCOREBOARD_HEIGHT = 124
_PORTRAIT, _CHART = 46, 24
_INTERVAL_SECONDS = 4


class Scoreboard:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._entrants = self._game_seen = object()
        self._creatures: list[Creature] = []
        self._was_over = True
        self._waited = 0.0

    def referee(self, match: Match) -> None:
        """After a round, wait a little and go on to the next. After the last, pause."""
        game = self._game
        if game.now.replaying or game.session.paused or game.session.progress:
            pass
        elif match.is_over and not self._was_over:
            game.session.paused = True
        elif match.is_round_over and not match.is_over:
            self._waited += elapsed()
            if self._waited > _INTERVAL_SECONDS:
                self._next_round(match)
        if not match.is_round_over or game.now.initial_view is not self._game_seen:
            self._waited, self._game_seen = 0, game.now.initial_view
        self._was_over = match.is_over

    def _next_round(self, match: Match) -> None:
        self._waited = -float("inf")  # asked for once
        self._game.play_round(match, self._game.now.seed)

    def draw(self) -> None:
        game, match = self._game, self._game.now.match
        assert match
        if match.entrants is not self._entrants:
            self._creatures, self._entrants = match.creatures(game.world), match.entrants
        corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        age = match.history[-1][0] if match.history else 0
        text = f"Round {match.round + 1} of {len(match.entrants)}"
        text += f"  ·  tick {age:,.0f} of {match.ticks:,}"
        text = match.verdict if match.is_round_over else text
        room = self._buttons(match, corner + ImVec2(width, -2)) - corner.x
        with font(18):
            write(fitted(text, room), corner, theme.WARNING if match.is_round_over else theme.TEXT)
        self._chart(match, corner + ImVec2(0, 28), width)
        for team in range(sides := len(match.entrants)):
            at = corner + ImVec2(round(team * width / sides), 36 + _CHART)
            self._side(match, team, at, width / sides - 6)

    def _buttons(self, match: Match, right: ImVec2) -> float:
        """From right to left. Returns where they begin."""
        game = self._game

        def pressed(text: str, about: str, on: bool = False) -> bool:
            right.x -= imgui.calc_text_size(text).x + 16
            imgui.set_cursor_screen_pos(right)
            right.x -= 6
            clicked = toggle(text, on)
            hint(about)
            return clicked

        if (title := game.session.previous_title) and pressed("Leave", f"Go back to {title}"):
            game.session.go_back()
        if match.is_over and pressed("Rematch", "One seed may be luck. Try another.", on=True):
            game.play_round(match._replace(results=[]))
        is_interval = match.is_round_over and not match.is_over
        if is_interval and pressed("Swap sides", "Play the next round now", on=True):
            self._next_round(match)
        return right.x

    def _chart(self, match: Match, corner: ImVec2, width: float) -> None:
        """A strip for each round, with the shares stacked: this one's over time, others' final."""
        strip = (width + 6) / len(match.entrants)
        for number in range(len(match.entrants)):
            start, size = corner + ImVec2(round(number * strip), 0), ImVec2(strip - 6, _CHART)
            box(start, size, theme.FIELD)
            samples = [[match.ticks, *scores] for scores in match.results[number : number + 1]]
            left, shade = 0, "" if number == match.round else "80"
            for age, *scores in match.history if number == match.round else samples:
                right, top = round(size.x * min(max(age / match.ticks, 0), 1)), 0.0
                for share, colour in zip(shares_of(scores), PALETTE, strict=False):
                    piece = ImVec2(right - left, share * _CHART)
                    box(start + ImVec2(left, top), piece, colour + shade)
                    top += share * _CHART
                left = right

    def _side(self, match: Match, team: int, corner: ImVec2, width: float) -> None:
        world, creature, colour = self._game.world, self._creatures[team], PALETTE[team]
        scores = match.history[-1][1:] if match.history else [0.0] * len(match.entrants)
        score = f"{shares_of(scores)[team]:.0%}  ·  {scores[team]:,.0f} "
        score += creatures_of(world).score_name
        rounds = ", ".join(f"{shares_of(scores)[team]:.0%}" for scores in match.results)
        if match.is_over:
            score = f"{match.shares[team]:.0%}  ·  by round {rounds}"
        won = match.is_over and leaders(match.shares) == [team]
        imgui.set_cursor_screen_pos(corner)
        imgui.dummy(ImVec2(width, _PORTRAIT))
        hint(f"{creature.name}\n{score}")
        paint_portrait(world, creature.genome, corner, _PORTRAIT, rim=colour)
        name = f"{icons.ICON_FA_TROPHY}  " * won + creature.name
        for line, (text, ink) in enumerate(((name, colour), (score, theme.TEXT))):
            at = corner + ImVec2(_PORTRAIT + 8, 4 + 21 * line)
            write(fitted(text, width - _PORTRAIT - 8), at, ink)
