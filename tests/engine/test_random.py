import numpy as np

from animalcule import kernel
from animalcule.engine.ecs.random import dice, stream_key, tick_key

COUNT = 40_000


@kernel(allocates=True)
def roll(random, first, draw):
    rolls = np.empty((4, COUNT))
    for k in range(COUNT):
        rolls[0, k] = random.uniform(first + k, draw)
        rolls[1, k] = random.normal(first + k, draw)
        rolls[2, k] = random.below(6, first + k, draw)
        rolls[3, k] = random.fork(first + k, draw).uniform(0, 0)
    return rolls


def rolls(seed=1, name="a", tick=0, first=0, draw=0):
    return roll(dice(tick_key(stream_key(seed, name), tick)), first, draw)


def test_distributions():
    uniform, normal, die, forked = rolls()
    for values in (uniform, forked):
        counts = np.histogram(values, 100, (0, 1))[0]
        assert counts.sum() == COUNT
        assert 60 < ((counts - COUNT / 100) ** 2 / (COUNT / 100)).sum() < 150  # chi squared, 99 df
    assert np.allclose([normal.mean(), normal.std(), (normal**4).mean() / 3], [0, 1, 1], atol=0.04)
    assert np.allclose(np.bincount(die.astype(int)), COUNT / 6, rtol=0.05)


def test_every_part_of_the_key_gives_unrelated_numbers():
    changes = [
        {},
        {"seed": 2},
        {"name": "b"},
        {"tick": 1},
        {"first": 1},
        {"first": 1 << 32},
        {"draw": 1},
    ]
    correlation = np.corrcoef([rolls(**change)[0] for change in changes] + [rolls()[3]])
    assert np.abs(correlation - np.eye(len(correlation))).max() < 0.02


def test_plain_python_rolls_the_same():
    random, compiled = dice(tick_key(stream_key(1, "a"), 0)), rolls(first=1 << 40, draw=3)
    for k in range(50):
        who = (1 << 40) + k
        plain = random.uniform(who, 3), random.normal(who, 3), random.below(6, who, 3)
        assert np.allclose(compiled[:, k], [*plain, random.fork(who, 3).uniform(0, 0)], atol=1e-5)
