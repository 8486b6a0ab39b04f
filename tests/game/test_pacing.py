"""When the window draws."""

from types import SimpleNamespace

import pytest

from animalcule.engine.player import pacing


def rates(monkeypatch, cost, flat_out=True, touched=False):
    """Frames and layouts in the last of three seconds, of the 60 a second that are offered."""
    session = SimpleNamespace(is_flat_out=flat_out, progress=None, publishing_seconds=cost)
    now, frames, layouts = 0, [], []
    monkeypatch.setattr(pacing, "time", SimpleNamespace(perf_counter=lambda: now))
    paced = pacing.Pacing(SimpleNamespace(session=session, flight=None))
    for now in (count / 60 for count in range(180)):
        paced.last_input = now if touched else paced.last_input
        if paced.is_frame_due:
            paced.last_draw = now
            frames.append(now)
            if paced.is_layout_due:
                paced.last_layout = now
                layouts.append(now)
            paced.drawn()
    return [sum(moment >= 2 for moment in moments) for moments in (frames, layouts)]


@pytest.mark.parametrize(("cost", "frames"), [(0.001, 20), (0.022, 12), (0.5, 8.6)])
def test_flat_out_dear_frames_are_fewer_but_never_too_few(monkeypatch, cost, frames):
    assert rates(monkeypatch, cost) == pytest.approx([frames, 3], abs=1)


def test_a_player_who_watches_at_a_set_speed_or_does_anything_gets_every_frame(monkeypatch):
    assert rates(monkeypatch, 0.5, flat_out=False) == [60, 60]
    assert rates(monkeypatch, 0.5, touched=True) == [60, 60]
