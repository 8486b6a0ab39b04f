"""The bestiary: kept creatures to browse, place, rename and enter in a contest."""

import os
import time
from collections import Counter

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...chronicle.creature import Creature, creatures_of
from ...ecs.world import World
from ...errors import printable
from ...files.bestiary import Bestiary, Page
from ...loading.creatures import new_match
from ...naming import counted
from ...render.colours import PALETTE
from ..game import Game
from ..request import Request
from . import theme
from .portraits import paint_portrait, show_portrait
from .widgets import fitted, flow, font, hint, paragraph, styled, text_field, toggle, write

_TILE, _GAP, _CAPTION = 104, 8, 22
_DETAILS, _PORTRAIT, _ENTRANT = 320, 132, 44
_RESCAN_SECONDS = 2
_DIFFERENCES_SHOWN = 5


class BestiaryPanel:
    def __init__(self, game: Game) -> None:
        self._game, self._collection = game, game.collection
        self._world = self._wanted = self._name = ""
        self._shown: Page | None = None
        self._playing = ""
        self._rescan_at = 0.0

    def draw(self) -> None:
        collection = self._collection
        if collection.is_busy or time.monotonic() > self._rescan_at:
            self._rescan_at = time.monotonic() + _RESCAN_SECONDS
            collection.rescan()
        if (bestiary := collection.bestiary) is None:
            imgui.text_disabled("Opening…")
            return
        self._tabs(bestiary)
        pages = [page for page in collection.pages[:] if page.world == self._world]
        pages = [page for page in pages if self._wanted.casefold() in page.name.casefold()]
        if collection.chosen not in pages and not collection.is_busy:
            collection.chosen = self._shown = pages[0] if pages else None
            self._name = pages[0].name if pages else ""
        world, foot = bestiary.worlds[self._world], _ENTRANT + 16
        details = min(_DETAILS, imgui.get_content_region_avail().x / 2)
        imgui.begin_child("pages", ImVec2(-details - 6, -foot))
        self._skipped(bestiary)
        self._grid(world, pages)
        imgui.end_child()
        imgui.same_line()
        imgui.begin_child("details", ImVec2(0, -foot))
        page = collection.chosen
        if page and page.world == world.name and (creature := collection.creature(page)):
            self._details(world, page, creature)
        imgui.end_child()
        imgui.separator()
        self._entrants(bestiary)

    def _tabs(self, bestiary: Bestiary) -> None:
        """They turn to the world that is being played, and to a creature that was just kept."""
        game, chosen = self._game, self._collection.chosen
        if self._playing != game.world.name:
            self._playing = self._world = game.world.name
        if chosen and chosen != self._shown:
            self._world, self._name = chosen.world, chosen.name
            self._wanted *= self._wanted.casefold() in chosen.name.casefold()
        self._shown = chosen
        if self._world not in bestiary.worlds:
            self._world = next(iter(bestiary.worlds))
        counts = Counter(page.world for page in self._collection.pages[:])
        for name, world in bestiary.worlds.items():
            if toggle(f"{world.heading}  {counts[name]:,}###tab.{name}", name == self._world):
                self._world = name
            flow(world.heading * 2)
        self._wanted = text_field("##find", "Find by name", self._wanted, -38)
        imgui.same_line()
        if imgui.button(f"{icons.ICON_FA_FOLDER_PLUS}###add creature", ImVec2(32, 0)):
            game.ask_for_file("Add a creature", "", self._collection.keep)
        folder = printable(str(bestiary.folder))
        hint(f"Add a file, or drop it on the window.\nTo share, copy from {folder}")

    def _skipped(self, bestiary: Bestiary) -> None:
        if skipped := bestiary.skipped:
            title = f"Skipped {counted(len(skipped), 'file')}###skipped"
            flags = imgui.TreeNodeFlags_.default_open * (len(skipped) < 3)
            with styled(text=theme.WARNING):
                is_open = imgui.collapsing_header(title, flags)
            for problem in skipped[:100] if is_open else ():
                paragraph(problem.replace(printable(f"{bestiary.folder}{os.sep}"), ""), theme.MUTED)

    def _grid(self, world: World, pages: list[Page]) -> None:
        if not pages and not self._wanted:
            key = self._game.keymap.label_for("keep") or "Keep"
            paragraph(f"None yet. Select a creature and press {key}, or drop its file here.")
        columns = max(int(imgui.get_content_region_avail().x + _GAP) // (_TILE + _GAP), 1)
        size = (imgui.get_content_region_avail().x + _GAP) // columns - _GAP
        clipper = imgui.ListClipper()
        clipper.begin(-(-len(pages) // columns))
        while clipper.step():
            for row in range(clipper.display_start, clipper.display_end):
                for column, page in enumerate(pages[row * columns : (row + 1) * columns]):
                    if column:
                        imgui.same_line(spacing=_GAP)
                    self._tile(world, page, max(size, 1))

    def _tile(self, world: World, page: Page, size: float) -> None:
        collection, corner = self._collection, imgui.get_cursor_screen_pos()
        path = printable(str(page.path))
        if imgui.invisible_button(f"###page.{path}", ImVec2(size, size + _CAPTION)):
            collection.chosen = page
        creature, is_chosen = collection.creature(page), page == collection.chosen
        rim = theme.TEXT if is_chosen else theme.MUTED * imgui.is_item_hovered()
        paint_portrait(world, creature and creature.genome, corner, size, rim=rim)
        if creature in collection.entrants:
            colour = PALETTE[collection.entrants.index(creature)]
            write(icons.ICON_FA_FLAG, corner + ImVec2(7, 5), colour)
        name = fitted(page.name, size)
        at = corner + ImVec2(round((size - imgui.calc_text_size(name).x) / 2), size + 3)
        write(name, at, theme.TEXT if is_chosen else theme.MUTED)
        hint(page.name * (name != page.name))

    def _details(self, world: World, page: Page, creature: Creature) -> None:
        game, is_here = self._game, world.name == self._game.world.name
        show_portrait(world, creature.genome, _PORTRAIT)
        imgui.same_line(spacing=10)
        imgui.begin_group()
        self._buttons(page, creature, is_here)
        imgui.end_group()
        with font(19):
            imgui.set_next_item_width(-1)
            if page.is_shipped:
                paragraph(page.name)
            else:
                imgui.push_id(printable(str(page.path)))  # or a half-typed name would pass on
                self._name = imgui.input_text("##rename", self._name)[1]
                imgui.pop_id()
        if not page.is_shipped:
            hint("Type here to rename it")
            if imgui.is_item_deactivated_after_edit() and self._name != page.name:
                self._collection.rename(page, self._name)
        if creature.note:
            paragraph(creature.note, theme.ACCENT)
        paragraph(creatures_of(world).describe(creature.genome))
        paragraph(f"Found in {creature.origin}." if creature.origin else "", theme.MUTED)
        if is_here and creature.home:
            self._differences(game.watch("far from home", creature.far_from_home))

    def _buttons(self, page: Page, creature: Creature, is_here: bool) -> None:
        game, collection = self._game, self._collection
        imgui.begin_disabled(not is_here)
        if toggle(f"{icons.ICON_FA_LOCATION_DOT}  Place###place", is_here, width=-1):
            game.take_up(creature)
            game.open_panels.pop("bestiary", None)
        hint("Put copies in this world, by clicking" if is_here else "It lives in another world")
        imgui.end_disabled()
        is_entered = creature in collection.entrants
        text = "Withdraw" if is_entered else "Enter in a contest"
        if toggle(f"{icons.ICON_FA_FLAG}  {text}###enter", False, width=-1):
            (collection.entrants.remove if is_entered else collection.enter)(creature)
        if toggle(f"{icons.ICON_FA_SEEDLING}  Found a world###found", False, width=-1):
            game.open(Request(str(page.path), keeps_example=is_here))
        hint("Begin a new game with this creature alone")
        if not page.is_shipped:
            if toggle(f"{icons.ICON_FA_BOX_ARCHIVE}  Retire###retire", False, width=-1):
                collection.retire(page)
            hint(f"Move its file, {printable(page.path.name)}, to the folder 'retired'")

    def _differences(self, differences: list[str] | None) -> None:
        if differences == []:
            paragraph("This world is like its home.", theme.MUTED)
        elif differences:
            imgui.separator_text("Here, unlike its home")
            for difference in differences[:_DIFFERENCES_SHOWN]:
                paragraph(difference[:1].upper() + difference[1:], theme.WARNING)
            if more := differences[_DIFFERENCES_SHOWN:]:
                imgui.text_disabled(f"and {len(more)} more")
                hint("\n".join(more[:30]))

    def _entrants(self, bestiary: Bestiary) -> None:
        entrants, top = self._collection.entrants, imgui.get_cursor_pos_y() + 3
        entrants[:] = [one for one in entrants if one.world in bestiary.worlds]
        imgui.set_cursor_pos_y(top)
        for team, creature in enumerate(entrants[:]):
            corner, world = imgui.get_cursor_screen_pos(), bestiary.worlds[creature.world]
            if imgui.invisible_button(f"###entrant.{team}", ImVec2(_ENTRANT, _ENTRANT)):
                entrants.remove(creature)
            paint_portrait(world, creature.genome, corner, _ENTRANT, rim=PALETTE[team])
            hint(f"{creature.name}\nClick to withdraw it.")
            imgui.same_line()
        imgui.set_cursor_pos_y(top + 10)
        if len(entrants) < 2:
            imgui.align_text_to_frame_padding()
            wanted = "another creature" if entrants else "two or more creatures"
            imgui.text_disabled(f"Enter {wanted} in a contest, and watch them compete.")
        elif toggle(f"{icons.ICON_FA_FLAG_CHECKERED}  Start the contest###start", True):
            self._game.play_round(new_match(entrants, bestiary.worlds[entrants[0].world]))
