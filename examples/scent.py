"""The arena's bots lay a trail and follow it, by Physarum's own systems."""

import animalcule as ac

trails = ac.systems.trails

# No random turn: the bots wander enough as it is.
SYSTEMS = [system.using(on="bots", fixed={"random_turn": 0}) for system in trails.SYSTEMS]

MOD = ac.Mod(
    worlds=["arena"],
    components={"bots": [trails.Colony]},
    # The dish is 2 units across, where Physarum's world is hundreds.
    defaults={
        "resolution": 64,
        "sensor_distance": 0.12,
        "turn_angle": 0.06,
        "diffusion": 0.01,
        "retention": 0.998,
    },
)


@ac.layer
def scent(trail: ac.Read[trails.Trail]) -> ac.Picture:
    return ac.Picture(ac.ramp(trail[0] ** 0.5, 0, 4, ["#a86bff00", "#a86bff50", "#d9b8ff80"]))
