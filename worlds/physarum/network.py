"""Reads the trail as a graph, and measures it as Tero and others (2010) did.

The strong trail and the food are thinned to lines one square wide. Each patch of food is a town,
each meeting of lines a junction, and each line between two of those a link. Whatever leads to no
town is left out. The world's edges are not crossed.
"""

import itertools
import math
from typing import Any

import numpy as np

from animalcule import Array, Simulation, maths
from animalcule.systems.trails import Trail

from .rules.terrain import FoodMap
from .towns import MOST_TOWNS, read_towns

Graph = Any
"""A `networkx.MultiGraph`. NetworkX, SciPy and scikit-image are slow to import, so come late."""
_VEIN = 0.2
"""A vein holds at least this share of the typical trail."""
_SPECK = 30
"""In squares. A smaller hole in a vein is no loop."""
_AROUND = np.ones((3, 3), bool)


def read_network(sim: Simulation) -> Graph:
    """Nodes have `x`, `y` and `town`, and towns a `name`. Links have a `length` and a `path`."""
    import networkx as nx
    from scipy import ndimage

    patches, towns = ndimage.label(sim[FoodMap], _AROUND)
    graph, scale = nx.MultiGraph(), np.divide(sim.space[:2], patches.shape[::-1])
    if not 0 < towns <= MOST_TOWNS:
        return graph
    lines = _thinned(_veins(sim[Trail]) | (patches > 0), patches) & (patches == 0)
    # A line's last square before a town counts as the town's, and so is never a junction.
    nodes = np.where(lines | (patches > 0), ndimage.grey_dilation(patches, footprint=_AROUND), 0)
    lines &= nodes == 0
    taken = (lines | (nodes > 0)).astype(np.uint8)
    forks = lines & (ndimage.convolve(taken, _AROUND, mode="constant") > 3)
    nodes[forks] = towns + ndimage.label(forks, _AROUND)[0][forks]
    marked = np.where(forks, nodes, patches)
    y, x = marked.nonzero()
    sizes = np.bincount(marked[y, x])[1:]
    centres = np.stack([np.bincount(marked[y, x], c + 0.5)[1:] / sizes for c in (x, y)], 1) * scale
    for node, (across, down) in enumerate(centres.tolist(), 1):
        graph.add_node(node, x=across, y=down, town=node <= towns)
    for start, end, squares in _links(nodes, lines & ~forks):
        between = (np.reshape(squares, (-1, 2))[:, ::-1] + 0.5) * scale
        path = np.vstack([centres[start - 1], between, centres[end - 1]])
        graph.add_edge(start, end, path=path, start=start)
    _tidy(graph, float(scale.max()))
    _name_towns(graph, patches, str(sim.params["towns"]))
    return graph


def _veins(trail: Array) -> Array:
    from scipy import ndimage

    level = ndimage.gaussian_filter(trail.sum(axis=0, dtype=float), 1)
    veins = level * level.sum() > _VEIN * np.square(level).sum()
    holes = ndimage.label(~veins)[0]
    return np.asarray(veins | (np.bincount(holes.ravel()) < _SPECK)[holes])


def _thinned(slime: Array, patches: Array) -> Array:
    """The middle lines, and a spur to each town that lies in a wide vein but off its middle."""
    from skimage.draw import line
    from skimage.morphology import skeletonize

    lines = skeletonize(slime)
    middles = np.argwhere(lines)
    for town in np.setdiff1d(np.arange(1, patches.max() + 1), patches[lines]):
        centre = np.argwhere(patches == town).mean(axis=0).round().astype(int)
        spur = line(*centre, *middles[np.square(middles - centre).sum(axis=1).argmin()])
        lines[spur] |= slime[spur].all()
    return np.asarray(lines)


def _links(nodes: Array, lines: Array) -> list[tuple[int, int, list[tuple[int, int]]]]:
    """Walk from each node along each line that leaves it, to the node at its other end."""
    from scipy import ndimage

    beside = ndimage.grey_dilation(np.where(lines, nodes.max() + 1, nodes), 3)
    rims = map(tuple, np.argwhere((nodes > 0) & (beside > nodes)).tolist())
    owner = dict(
        zip(map(tuple, np.argwhere(nodes).tolist()), nodes[nodes > 0].tolist(), strict=True)
    )
    unwalked = set(map(tuple, np.argwhere(lines).tolist()))

    def around(y: int, x: int) -> list[tuple[int, int]]:
        return [(y + dy, x + dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]

    links, touching = [], set()
    for square in rims:
        start = owner[square]
        for step in around(*square):
            if owner.get(step, 0) > start:
                touching.add((start, owner[step]))
            path, ahead = [], [step] if step in unwalked else []
            while ahead:
                path.append(ahead[0])
                unwalked.remove(ahead[0])
                ahead = [near for near in around(*ahead[0]) if near in unwalked]
            ends = {owner.get(near, start) for near in around(*path[-1])} - {start} if path else ()
            links += [(start, end, path) for end in ends]
    return links + [(start, end, []) for start, end in sorted(touching)]


def _tidy(graph: Graph, square: float) -> None:
    """Drop what leads to no town, join links that merely continue, and smooth their steps."""
    import networkx as nx
    from skimage.measure import approximate_polygon

    for part in list(nx.connected_components(graph)):
        if not any(graph.nodes[node]["town"] for node in part):
            graph.remove_nodes_from(part)
    while idle := [n for n, town in graph.nodes(data="town") if not town and graph.degree(n) < 3]:
        for node in idle:
            links = list(graph.edges(node, data=True))
            graph.remove_node(node)
            if len(links) == 2 and links[0][1] != links[1][1]:
                back, on = (
                    link["path"][:: 1 if link["start"] == node else -1] for *_, link in links
                )
                path = np.concatenate([back[:0:-1], on])
                graph.add_edge(links[0][1], links[1][1], path=path, start=links[0][1])
    for *_, link in graph.edges(data=True):
        del link["start"]
        link["path"] = approximate_polygon(link["path"], square)
        link["length"] = float(maths.hypot(*np.diff(link["path"], axis=0).T).sum())


def _name_towns(graph: Graph, patches: Array, table: str) -> None:
    """Towns that share a patch of food go by the first one's name and coordinates."""
    if table.strip():
        towns = read_towns(table)
        x, y = (towns.fitted()[0] * patches.shape[::-1]).T.astype(int)
        found = zip(patches[y, x].tolist(), towns.names, towns.coordinates.tolist(), strict=True)
        axes = [axis if len(axis) > 1 else f"given_{axis}" for axis in towns.axes]
        for node, name, coordinates in reversed(list(found)):
            if node:
                graph.nodes[node].update(zip(axes, coordinates, strict=True), name=name)


def measure(graph: Graph) -> dict[str, float]:
    """Of the part that joins the most towns, against their minimum spanning tree."""
    import networkx as nx
    from scipy.sparse import csgraph
    from scipy.spatial.distance import pdist, squareform

    everywhere = {node for node, town in graph.nodes(data="town") if town}
    if len(everywhere) < 2:
        return {}
    part = graph.subgraph(
        max(nx.connected_components(graph), key=lambda p: len(p & everywhere))
    ).copy()
    towns = [k for k, node in enumerate(part) if node in everywhere]
    joined = {"joined": len(towns) / len(everywhere)}
    if len(towns) < 2:
        return joined | dict.fromkeys(("cost", "distance", "fragility"), math.nan)
    places = np.array([(node["x"], node["y"]) for node in part.nodes.values()])[towns]
    tree = csgraph.minimum_spanning_tree(squareform(pdist(places) + 1e-6))
    roads = np.full((len(part), len(part)), np.inf)
    index = dict(zip(part, itertools.count()))
    for a, b, length in part.edges(data="length"):
        roads[index[a], index[b]] = min(roads[index[a], index[b]], length + 1e-6)
    by_slime = csgraph.dijkstra(roads, directed=False, indices=towns)[:, towns]
    return joined | {
        "cost": part.size("length") / tree.sum(),
        "distance": by_slime.sum() / csgraph.dijkstra(tree, directed=False).sum(),
        "fragility": len(list(nx.bridges(part))) / part.number_of_edges(),
    }
