"""Follows a token hop by hop: its memory by name, and the code of the cell that it is on."""

from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from animalcule import Id, PanelHost, Simulation, Table, WorldPanel
from animalcule.ui import button, label, monospace, paragraph, tabs, theme

from .anatomy import cluster_of, listing_of
from .code_view import show_listing
from .look import FUNCTION_COLOURS
from .rules.softbody.matter import Energy
from .rules.tokens.state import (
    USABLE_CELL_BYTES,
    Branch,
    CellMemory,
    Function,
    Host,
    Job,
    Memory,
    Source,
)
from .rules.tokens.symbols import At, address_name, decode_angle, decode_distance, value_name

_MOST_TOKENS = 50
_COPIED = range(At.CONSTR_IN_CELL_FUNCTION_DATA + 1, At.CONSTR_IN_CELL_FUNCTION_DATA + 66)
"""Where a scanned cell's program and memory lie. It is too long to list by default."""


class _CellView(NamedTuple):
    id: int
    job: Job
    branch: int
    energy: float
    listing: str
    memory: bytes


class _TokenView(NamedTuple):
    id: int
    energy: float
    memory: bytes
    host: _CellView
    came_from: Job


class _Seen(NamedTuple):
    tick: int
    selected: _CellView
    tokens: list[_TokenView]


def _view(cells: Table, row: int) -> _CellView:
    job = Job(cells[Function][row])
    return _CellView(
        int(cells[Id][row]),
        job,
        int(cells[Branch][row]),
        float(cells[Energy][row]),
        listing_of(cells, row),
        cells[CellMemory][row, :USABLE_CELL_BYTES].tobytes(),
    )


def _token_view(cells: Table, tokens: Table, row: int) -> _TokenView:
    source = tokens[Source][row]
    return _TokenView(
        int(tokens[Id][row]),
        float(tokens[Energy][row]),
        tokens[Memory][row].tobytes(),
        _view(cells, tokens[Host][row]),
        Job(cells[Function][source]) if source >= 0 else Job.INERT,
    )


class TokenPanel(WorldPanel):
    def __init__(self) -> None:
        self._token, self._tick, self._all_bytes = -1, -1, False
        self._memory = self._memory_before = b""

    def look(self, sim: Simulation) -> _Seen | None:
        cells, tokens = sim["cells"], sim["tokens"]
        if (row := cells.row_of(sim.selected)) < 0:
            return None
        aboard = np.flatnonzero(np.isin(tokens[Host], list(cluster_of(cells, row))))
        views = [_token_view(cells, tokens, token) for token in aboard[:_MOST_TOKENS]]
        return _Seen(sim.tick, _view(cells, row), views)

    def draw(self, seen: _Seen | None, game: PanelHost) -> None:
        if seen is None:
            paragraph("Select a cell to see its program and its machine's token.", theme.MUTED)
            return
        if button("Hop", "Pause, and let every token make one hop.", first=True):
            game.step(1)
        if button("10 hops"):
            game.step(10)
        if button("Scan order"):
            game.show_overlay("scan-order")
        if tabs("Token", "Selected cell") == 0:
            self._draw_token(seen, game)
        else:
            _draw_cell(seen.selected)

    def _draw_token(self, seen: _Seen, game: PanelHost) -> None:
        if not seen.tokens:
            paragraph("No token is on this body. The editor can add one.", theme.MUTED)
            return
        ids = [token.id for token in seen.tokens]
        chosen = ids.index(self._token) if self._token in ids else 0
        if len(ids) > 1:
            _, chosen = imgui.combo("Which", chosen, [f"#{token}" for token in ids])
        token = seen.tokens[chosen]
        if token.id != self._token:
            self._token, self._memory, self._memory_before = token.id, token.memory, token.memory
        if seen.tick != self._tick:
            self._tick, self._memory_before = seen.tick, self._memory
        self._memory = token.memory
        imgui.align_text_to_frame_padding()
        imgui.text(f"Token #{token.id} holds {token.energy:.1f} energy")
        imgui.same_line()
        _, self._all_bytes = imgui.checkbox("All bytes", self._all_bytes)
        self._draw_memory(token, game)
        imgui.separator_text("It is on")
        _draw_cell(token.host)

    def _draw_memory(self, token: _TokenView, game: PanelHost) -> None:
        """The bytes in use. Those that the last step changed are amber, and any can be retyped."""
        last_to_report = token.came_from if token.host.job is Job.COMPUTATION else token.host.job
        imgui.begin_child("memory", imgui.ImVec2(0, 190))
        with monospace():
            imgui.push_style_var(imgui.StyleVar_.frame_padding, imgui.ImVec2(4, 0))
            for address in (*range(255, At.m - 1, -1), *range(At.m)):
                byte = token.memory[address]
                changed = byte != self._memory_before[address]
                in_use = byte or changed or address in (At.i, At.BRANCH_NUMBER, At.CONSTR_OUT)
                if not self._all_bytes and (not in_use or address in _COPIED):
                    continue
                name = address_name(address, last_to_report)
                imgui.set_next_item_width(34)
                flags = (
                    imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
                )
                entered, text = imgui.input_text(f"##byte{address}", str(byte), flags)
                if entered:
                    game.apply("set_token", token=token.id, address=address, value=text)
                imgui.same_line()
                imgui.text_colored(theme.colour(theme.WARNING if changed else theme.TEXT), name)
                imgui.same_line()
                imgui.text_disabled(_meaning(name, byte))
            imgui.pop_style_var()
        imgui.end_child()


def _meaning(name: str, byte: int) -> str:
    if name.endswith("_ANGLE"):
        return f"{decode_angle(byte):.0f}°"
    if name == "CONSTR_IN_DIST":
        return f"{decode_distance(byte):.2f} units"
    return value_name(name, byte) or ""


def _draw_cell(cell: _CellView) -> None:
    imgui.text_colored(theme.colour(FUNCTION_COLOURS[cell.job]), label(cell.job.name.lower()))
    imgui.same_line()
    imgui.text(f"cell #{cell.id}, branch {cell.branch}, energy {cell.energy:.1f}")
    if cell.job is Job.COMPUTATION:
        imgui.text_disabled(f"Cell memory: {' '.join(map(str, cell.memory))}")
    elif cell.listing:
        imgui.text_disabled("It carries this code, but does not run it:")
    if cell.listing:
        show_listing(cell.listing)
