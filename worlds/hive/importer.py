"""Opens The Life Engine's world, organism and controls files, and those of its neural fork."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from animalcule import Imported, InputError, counted
from animalcule.files import Parameter, Value, read_json

from .leftovers import left_of_controls, left_of_networks, left_of_organism, left_of_world
from .loose_json import number, shaped, truth
from .organism import Organism
from .organism_files import read_organism
from .rules.grid import STEP_X, STEP_Y, Neighbourhood, Square
from .world_files import MOST_SIDE, read_scene

_NEWER_CONTROLS = {
    "dontKillSameSpecies": "spare_kin",
    "brainMutationChance": "brain_mutation_chance",
    "mutationSymmetryChance": "symmetry_chance",
    "evolveIndependentEyeDecisions": "evolve_independent_eyes",
}
_CONTROLS = {
    **_NEWER_CONTROLS,
    "lifespanMultiplier": "lifespan_per_cell",
    "foodProdProb": "food_production",
    "moversCanProduce": "sighted_production",
    "sightedProducerRate": "sighted_production",
    "extraMoverFoodCost": "sighted_food_cost",
    "sightedFoodCost": "sighted_food_cost",
    "foodDropProb": "food_drop",
    "foodBlocksReproduction": "food_blocks",
    "instaKill": "one_touch_kill",
    "rotationEnabled": "rotation",
    "maxOrganisms": "max_organisms",
    "lookRange": "look_range",
    "seeThroughSelf": "see_through_self",
    "useGlobalMutability": "use_global_mutability",
    "globalMutability": "global_mutability",
    "addProb": "add_chance",
    "changeProb": "change_chance",
    "removeProb": "remove_chance",
    "edibleNeighbors": "mouth_reach",
    "growableNeighbors": "producer_reach",
    "killableNeighbors": "killer_reach",
    "brainN": "brain_size",
    "brainSharedFrac": "shared_fraction",
    "brainInitScale": "weight_scale",
    "brainMutationSigma": "brain_noise",
    "brainActionThreshold": "action_threshold",
    "collectiveTileSize": "tile_size",
    "collectiveRadius": "field_radius",
    "collectiveLeak": "field_leak",
    "maxStartPopulation": "max_founders",
}
_CLASSIC_DEFAULTS: dict[str, Value] = {
    "controller": "classic",
    "sighted_production": 0.0,
    "see_through_self": False,
    "global_mutability": 5.0,
    "founder_mutability": 5.0,
}
_NEWER_DEFAULTS: dict[str, Value] = {
    "state_machines": True,
    "look_range": 30,
    "symmetry_chance": 10.0,
    **{f"{name}_chance": 25.0 for name in ("add", "change", "remove", "brain_mutation")},
}
_STEPS = list(zip(STEP_X.tolist(), STEP_Y.tolist(), strict=True))
_NEIGHBOURHOODS = {
    frozenset(_STEPS[:4]): Neighbourhood.SIDES,
    frozenset(_STEPS[4:]): Neighbourhood.CORNERS,
    frozenset(_STEPS): Neighbourhood.AROUND,
}


def import_file(
    path: Path, settings: Mapping[str, Any], parameters: Mapping[str, Parameter]
) -> Imported | None:
    """None for JSON that is not The Life Engine's."""
    data = read_json(path)
    try:
        if _is_catalogue(data):
            raise InputError("it is a catalogue of The Life Engine's files. Open one of those.")
        return _import(data, settings, parameters) if isinstance(data, dict) else None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _is_catalogue(data: object) -> bool:
    entries = data if isinstance(data, list) and data else [None]
    shapes = ({"name", "value"}, {"name", "value", "subname"})
    return all(isinstance(entry, dict) and entry.keys() in shapes for entry in entries)


def _is_world(data: dict[str, Any]) -> bool:
    """Other programs have a grid or organisms too. A damaged world must still be recognised."""
    grid, organisms = data.get("grid"), data.get("organisms")
    if isinstance(grid, dict) and {"food", "walls"} <= grid.keys():
        return True
    if isinstance(organisms, list):
        return not organisms or any(isinstance(one, dict) and "anatomy" in one for one in organisms)
    return "organisms" in data and isinstance(grid, dict) and "cols" in grid


def _import(
    data: dict[str, Any], settings: Mapping[str, Any], parameters: Mapping[str, Parameter]
) -> Imported | None:
    scene: Any = data
    warnings: list[str] = []
    params: dict[str, Value] = {}
    home: dict[str, Value] = {}
    if isinstance(data.get("anatomy"), dict):
        creatures, controls = [read_organism(data, "organism")], {}
        home = _home_of(data, parameters)
        params = _room_for(creatures[0], home | dict(settings), warnings)
        warnings += left_of_organism(data, creatures[0])
        if network := creatures[0].network:
            size = len(network.bias)
            shared = number(data["brain"].get("shared_n"), "brain.shared_n", size / 2)
            controls = {"brainN": size, "brainSharedFrac": shared / size}
    elif _is_world(data):
        world = read_scene(data)
        creatures, controls = world.creatures, shaped(data.get("controls", {}), dict, "controls")
        scene = {"grid": data["grid"], "organisms": data["organisms"]}
        params = {"width": world.width, "height": world.height}
        if any(settings.get(side, size) < size for side, size in params.items()):
            warnings.append("the grid is smaller than the file's, so what lay outside is lost.")
        rotation = controls.get("rotationEnabled") in (None, True, "true")
        warnings += left_of_world(data, creatures, rotation)
    elif data.keys() & _CONTROLS.keys():
        scene, creatures, controls = None, [], data
        params = {"founders": "crowd" if data.get("randomStart") is True else "ancestor"}
    else:
        return None

    neural = all(one.neural for one in creatures) if creatures else "brainN" in controls
    if not neural:
        newer = controls.keys() & _NEWER_CONTROLS.keys() or any(one.machine for one in creatures)
        params |= _CLASSIC_DEFAULTS | (_NEWER_DEFAULTS if newer else {})
    params |= _read_controls(controls, parameters, warnings) | home
    warnings += left_of_controls(controls, [*_CONTROLS, "randomStart"])
    size = {"brain_size": parameters["brain_size"].default, **params, **settings}["brain_size"]
    warnings += left_of_networks(creatures, int(size))
    if settings.get("controller") == "neural":
        warnings += conversion_report(creatures)
    return Imported(scene, params, warnings)


def _home_of(data: dict[str, Any], parameters: Mapping[str, Parameter]) -> dict[str, Value]:
    """The rules that a kept organism lived under, but for those of mods."""
    label = shaped(data.get("animalcule", {}), dict, "animalcule")
    home = shaped(label.get("home", {}), dict, "animalcule.home")
    return {name: parameters[name].check(home[name]) for name in home if name in parameters}


def _room_for(
    creature: Organism, settings: Mapping[str, Any], warnings: list[str]
) -> dict[str, Value]:
    """A world large enough for it and its children, with food if it cannot grow its own."""
    if 2 * creature.radius >= min(settings.get(side, MOST_SIDE) for side in ("width", "height")):
        raise InputError(f"its body needs a width and height of {2 * creature.radius + 1}.")
    height = min(max(180, 7 * creature.radius), MOST_SIDE)
    params: dict[str, Value] = {"width": min(height * 16 // 9, MOST_SIDE), "height": height}
    if creature.moves or not creature.count(Square.PRODUCER):
        params |= {"starting_food": 0.02, "food_drop": 5.0}
        if "food_drop" not in settings:
            warnings.append("it cannot live off its own crop, so food falls (food_drop = 5).")
    return params


def _read_controls(
    controls: dict[str, Any], parameters: Mapping[str, Parameter], warnings: list[str]
) -> dict[str, Value]:
    params: dict[str, Value] = {}
    for key, name in _CONTROLS.items():
        if (value := controls.get(key)) is None:
            continue
        parameter, where = parameters[name], f"controls.{key}"
        if parameter.choices:
            params[name] = _read_neighbourhood(value, where)
        elif parameter.kind is bool:
            params[name] = truth(value, where)
        else:
            given = number(value, where, default=0)  # a box left blank counts as 0 there too
            params[name] = parameter.kind(min(max(given, parameter.spec.low), parameter.spec.high))
            if params[name] != given:
                warnings.append(f"{where} is {given:.6g}; the nearest allowed is {params[name]:g}.")
    return params


def _read_neighbourhood(value: object, where: str) -> str:
    steps = frozenset(
        tuple(number(part, where) for part in shaped(step, list, f"each step of {where}"))
        for step in shaped(value, list, where)
    )
    if (found := _NEIGHBOURHOODS.get(steps - {(0, 0)})) is None:  # type: ignore[arg-type]
        raise InputError(f"{where} must list the four sides, the four corners, or all eight.")
    return found.name.lower()


def conversion_report(creatures: Sequence[Organism]) -> Iterator[str]:
    """What `Organism.converted` does to these."""
    classic = (creature for creature in creatures if not creature.neural)
    cases = Counter((one.moves, one.count(Square.EYE) > 0) for one in classic)
    for case, change in (
        ((True, True), "movers became eyes, and a random brain replaced the decision table"),
        ((True, False), "movers became eyes, and a random brain replaced the blind walk"),
        ((False, True), "eyes became armor, since an eye would uproot a body with no mover"),
        ((False, False), "the body is unchanged, and carries a dormant brain"),
    ):
        if cases[case]:
            yield f"converted {counted(cases[case], 'organism')}: {change}."
