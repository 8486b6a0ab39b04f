"""The simulation that users hold: the engine's, with files and pictures at hand."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from ..chronicle.export import ChronicleCopy, tree_to_export
from ..ecs import snapshot
from ..ecs.params import Param, Parameter
from ..ecs.simulation import BaseSimulation
from ..errors import SystemFailure
from ..files.disk import user_path, write_text
from ..files.outputs import Output
from ..files.phylogeny_csv import is_table, write_phylogeny_csv
from ..files.recorders import Recorder, read_subject, start_recorder
from ..files.saving import save
from ..jit.diagnostics import is_compiler_error
from ..missions.referee import Mission
from ..mods.blame import explain
from ..mods.manifest import ModFile
from . import compiling
from .titles import preset_of, title_of

if TYPE_CHECKING:
    from PIL.Image import Image

    from ..film.film import Film


class Simulation(BaseSimulation):
    """Made by `animalcule.load`. The same world, seed and commands give the same state."""

    referee_kinds = (Mission,)
    _mods: Sequence[ModFile] = ()

    @property
    def mission(self) -> Mission | None:
        """The mission that is being played, if any. Its `verdict` is "open", "won" or "lost"."""
        return self.referee if isinstance(self.referee, Mission) else None

    def compile(self, progress: Callable[[str, int, int], None] | None = None) -> None:
        """Compile now what the first tick would, reporting (system, done, total) before each."""
        self.compile_with_help(progress, hurried=False)
        compiling.dismiss(self.world)

    def compile_with_help(
        self, progress: Callable[[str, int, int], None] | None, *, hurried: bool
    ) -> None:
        """If `hurried`, systems that wait for an event are left for workers to finish."""

        def before(system: str, done: int, total: int) -> None:
            if progress:
                progress(system, done, total)
            compiling.wait_for(self.world, system)

        try:
            with compiling.helped(self.world, self.threads):
                turns = compiling.in_turn(self.world, self.runner.bindings, hurried)
                self.runner.compile(self, turns, before)
        except SystemFailure as failure:
            # A notebook has no command around it to put the compiler's words plainly.
            if is_compiler_error(failure.cause) and (mistake := explain(failure, self._mods)):
                failure.args = (f"system {failure.system} failed to compile. {mistake}",)
            raise

    def _set_up(self) -> None:
        with compiling.helped(self.world, self.threads):
            super()._set_up()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a save or, to a name that ends in .replay, a replay.

        Called by a system, it waits for the tick's end.
        """
        if self.is_ticking:
            self.after_tick.append(partial(save, self, user_path(path)))
        else:
            save(self, user_path(path))

    def recorder(
        self, what: str, path: str | os.PathLike[str] | None = None, every: int = 1
    ) -> Recorder:
        """Record "lives", "events.KIND" or, `every` so many ticks, "TABLE: COLUMN, COLUMN".

        Use it in a `with` block. Rows stream to a .csv or .parquet `path`, or are kept in memory.
        """
        every = int(Parameter("every", int, Param(1, 10**12)).check(every))
        subject = read_subject(self, what)
        return start_recorder(self, subject, Output(user_path(path)) if path else None, every)

    def write_chronicle(self, path: str | os.PathLike[str]) -> None:
        """Write the story: to a name that ends in .html as a whole page, or else as Markdown."""
        from ..render.page import chronicle_page  # noqa: PLC0415 - stepping never needs Pillow

        is_page = (file := user_path(path)).suffix.lower() in (".html", ".htm")
        write_text(file, chronicle_page(self) if is_page else ChronicleCopy.of(self).markdown())

    def write_phylogeny(self, path: str | os.PathLike[str]) -> None:
        """Write the family tree: to a name that ends in .csv as a table, or else as Newick."""
        if is_table(file := user_path(path)):
            write_phylogeny_csv(self, file)
        else:
            write_text(file, tree_to_export(self).newick())

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write one of the world's own kinds of file, by its suffix, such as Physarum's .svg."""
        file = user_path(path)
        write_text(file, self.call(self.world.exporter_for(file)))

    def image(
        self, size: tuple[int, int] = (960, 540), overlays: Sequence[str] = (), zoom: float = 1
    ) -> "Image":
        """The present frame as a Pillow image, which a notebook shows inline."""
        from ..film.offscreen import portrait  # noqa: PLC0415 - stepping never needs OpenGL

        return portrait(self, size, overlays, zoom)

    def film(
        self,
        path: str | os.PathLike[str],
        size: tuple[int, int] | str = (1280, 720),
        fps: int = 30,
        audio: str | os.PathLike[str] | None = None,
    ) -> "Film":
        """Begin an .mp4, .webm or .gif, for a `with` block that calls its `frame` or `shot`."""
        from ..film.film import Film  # noqa: PLC0415 - stepping never needs OpenGL

        pace, sound = preset_of(self).view.pace, user_path(audio) if audio else None
        return Film(self, title_of(self), pace, user_path(path), size, fps, sound)

    def _repr_png_(self) -> bytes | None:
        return self.image()._repr_png_()

    def __reduce__(self) -> tuple[Any, ...]:
        from .pickling import PickledWorld  # noqa: PLC0415 - few programs need it

        return snapshot.rebuild, (Simulation, PickledWorld(self.world), snapshot.whole_state(self))
