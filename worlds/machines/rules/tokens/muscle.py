"""The muscle: it changes the length of the bond that a token came by, and may push off it."""

from animalcule import Phase, Write, system

from ..softbody.bonds import slot_of
from ..softbody.geometry import bearing, direction
from ..softbody.matter import CLOSEST, Cell, Skeleton, Velocity
from .state import Job, Tokens, is_on
from .symbols import At, Flexed, Stroke

_STRETCH = 1.2
_LONGEST = 1.3
_STROKES = len(Stroke)


@system(Phase.INTERACT)
def flex(tokens: Tokens, body: Skeleton, velocity: Write[Velocity, Cell]) -> None:
    """Contract or expand each muscle that a token has reached."""
    for token in range(len(tokens.host)):
        if not is_on(tokens, token, Job.MUSCLE):
            continue
        muscle, source = tokens.host[token] + 0, tokens.source[token] + 0
        memory = tokens.memory[token]
        stroke, slot = memory[At.MUSCLE_IN] % _STROKES, slot_of(body.bonds, muscle, source)
        memory[At.MUSCLE_OUT] = Flexed.SUCCESS.value
        if stroke == Stroke.DO_NOTHING or source < 0 or slot < 0:
            continue
        old = body.lengths[muscle, slot]
        new = old / _STRETCH if stroke <= Stroke.CONTRACT_RELAX else old * _STRETCH
        if not CLOSEST < new < _LONGEST:
            memory[At.MUSCLE_OUT] = Flexed.LIMIT_REACHED.value
            continue
        body.lengths[muscle, slot] = body.lengths[source, slot_of(body.bonds, source, muscle)] = new
        body.rebonded[muscle] = body.rebonded[source] = True
        if stroke == Stroke.CONTRACT or stroke == Stroke.EXPAND:
            dx, dy = direction(bearing(body.position, body.space, source, muscle))
            velocity[muscle, 0] += 0.5 * (old - new) * dx
            velocity[muscle, 1] += 0.5 * (old - new) * dy
