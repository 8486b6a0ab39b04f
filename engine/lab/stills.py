"""Pictures of the ends of runs. They are drawn from saves, so that no worker needs OpenGL."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import log
from ..files.disk import replacing
from ..film.offscreen import THUMBNAIL
from ..loading.targets import open_target
from ..mods.manifest import ModFile

MOST_STILLS = 256


def draw_still(save: Path, mods: Sequence[ModFile], still: Path) -> None:
    picture = open_target(save, mods=mods, threads=1).sim.image(THUMBNAIL)
    with replacing(still) as partial:
        picture.save(partial, "JPEG", quality=88)


class Stills:
    """Turns each `NAME.world` in a folder into `NAME.jpg`. A sweep is whole without them."""

    def __init__(self, folder: Path, mods: Sequence[ModFile]) -> None:
        self._folder, self._mods, self._can_draw = folder, mods, True

    def draw_waiting(self) -> None:
        for save in sorted(self._folder.glob("[0-9]*.world")):
            try:
                if self._can_draw:
                    draw_still(save, self._mods, save.with_suffix(".jpg"))
            except Exception as error:  # a mod's layer can raise anything
                self._can_draw = False
                log.warning("the report will lack stills: %s", error)
            save.unlink(missing_ok=True)
