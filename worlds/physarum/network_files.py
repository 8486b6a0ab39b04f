"""The network as a drawing, and as data."""

import io
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from animalcule import Array, InputError, Simulation

from .network import Graph, read_network


def _network(sim: Simulation) -> Graph:
    if not len(graph := read_network(sim)):
        raise InputError("a network joins patches of food, and this world has none, or too many.")
    return graph


def _points(path: Array) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in path.tolist())


def network_graphml(sim: Simulation) -> str:
    import networkx as nx

    graph = _network(sim)
    for number, (*_, link) in enumerate(graph.edges(data=True)):
        link.update(path=_points(link["path"]), id=f"link{number}")
    nx.write_graphml_xml(
        graph, file := io.BytesIO(), named_key_ids=True, edge_id_from_attribute="id"
    )
    return file.getvalue().decode()


def network_svg(sim: Simulation) -> str:
    graph, box = _network(sim), f"0 0 {sim.space.width:g} {sim.space.height:g}"
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=box)
    styles = {
        "links": "fill:none;stroke:#c98a00;stroke-width:1.2;stroke-linecap:round",
        "towns": "fill:#fff;stroke:#222;stroke-width:0.7",
        "names": "fill:#222;font:4px sans-serif;text-anchor:middle",
    }
    links, towns, names = (SubElement(svg, "g", id=name, style=s) for name, s in styles.items())
    for *_, path in graph.edges(data="path"):
        SubElement(links, "polyline", points=_points(path))
    for node in graph.nodes.values():
        x, y = node["x"], node["y"]
        if node["town"]:
            SubElement(towns, "circle", cx=f"{x:.1f}", cy=f"{y:.1f}", r="2")
        if node.get("name"):
            SubElement(names, "text", x=f"{x:.1f}", y=f"{y - 3.5:.1f}").text = node["name"]
    indent(svg)
    return tostring(svg, "unicode") + "\n"
