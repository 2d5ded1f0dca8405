"""Reads a geometry, with the skin and morph controllers that deform it."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from scenec import limits
from scenec.arrays import Floats
from scenec.importing import Influences, Vertices, influences_of
from scenec.scene import Morph
from scenec_plugins.collada.document import Document, name_of
from scenec_plugins.collada.geometry import Part, parts_of, positions_of


class Binding(NamedTuple):
    """A skin whose joints are still names, since each instance finds them in its own skeleton."""

    joint_names: list[str]
    inverse_binds: Floats
    """A matrix for each joint, and a last one for the vertices that no joint moves."""
    influences: Influences


class Model(NamedTuple):
    """A COLLADA <geometry> converted to shapes, with the skin and morph weights of its <controller>s, if any."""

    geometry: Element
    parts: list[Part]
    binding: Binding | None
    weights: Element | None
    """The <source> of the morph targets' weights."""


def model_of(document: Document, element: Element) -> Model:
    """Reads a <geometry>, or a <controller> with the geometry that it deforms."""
    deformers: dict[str, Element] = {}
    while element.tag == "controller":
        deformer = next((part for part in element if part.tag in ("skin", "morph")), None)
        if deformer is None or deformer.tag in deformers:
            raise document.error("a geometry must have at most one <skin> and one <morph> controller", element)
        deformers[deformer.tag] = deformer
        base = document.source(deformer, "geometry", "controller")
        element = document.source(deformer, "geometry") if base is element else base
    vertices, binding, weights = Vertices(positions_of(document, element)), None, None
    if "morph" in deformers:
        vertices, weights = _with_morphs(document, deformers["morph"], vertices)
    if "skin" in deformers and (binding := _binding(document, deformers["skin"], len(vertices.points))):
        vertices = vertices._replace(influences=binding.influences)
    return Model(element, list(parts_of(document, element, vertices)), binding, weights)


def _with_morphs(document: Document, morph: Element, vertices: Vertices) -> tuple[Vertices, Element | None]:
    """Adds the targets of a <morph> to the vertices. Returns the result, and the <source> of the targets' weights."""
    sources = document.inputs(morph.find("targets"), morph)
    if not sources.keys() >= {"MORPH_TARGET", "MORPH_WEIGHT"}:
        raise document.error("<morph> needs the inputs MORPH_TARGET and MORPH_WEIGHT", morph)
    ids, weights = document.names(sources["MORPH_TARGET"]), sources["MORPH_WEIGHT"]
    if document.finite(document.table(weights), weights).size != len(ids):
        raise document.error("<morph> does not have one weight for each target", morph)
    limits.GENERATED.check(len(ids) * len(vertices.points), document.path)
    morphs, names = [], []
    for target in (document.find(name, "geometry") for name in ids):
        if target is None or (points := positions_of(document, target)).shape != vertices.points.shape:
            raise document.error("a morph target is missing, or does not have the same vertices as its mesh", morph)
        morphs.append(Morph(points if morph.get("method") == "RELATIVE" else points - vertices.points))
        names.append(name_of(target))
    return vertices._replace(morphs=tuple(morphs), morph_names=tuple(names)), weights if ids else None


def _binding(document: Document, skin: Element, vertex_count: int) -> Binding:
    sources, table = document.inputs(skin.find("joints"), skin), skin.find("vertex_weights")
    weight_sources = document.inputs(table, skin)
    if table is None or not (
        sources.keys() >= {"JOINT", "INV_BIND_MATRIX"} and weight_sources.keys() >= {"JOINT", "WEIGHT"}
    ):
        raise document.error("<skin> needs joints, their inverse bind matrices and <vertex_weights>", skin)
    names = document.names(sources["JOINT"])
    binds = document.finite(document.table(sources["INV_BIND_MATRIX"]), skin)
    if binds.size != 16 * len(names):
        raise document.error("<skin> does not have one inverse bind matrix for each joint", skin)
    shape = skin.find("bind_shape_matrix")
    bind_shape = np.eye(4) if shape is None else document.vector(shape, 16).reshape(4, 4)

    offsets = {entry.get("semantic"): document.count(entry, "offset", 0) for entry in table.findall("input")}
    stride = 1 + max(offsets.values())
    counts, indices = document.integers(table.find("vcount")), document.integers(table.find("v"))
    if counts.sum() * stride != len(indices) or ((counts < 0) | (counts > len(indices))).any():
        raise document.error("<vcount> does not match the number of indices in <v>", table)
    joints, rows = indices[offsets["JOINT"] :: stride], indices[offsets["WEIGHT"] :: stride]
    weights, listed = document.table(weight_sources["WEIGHT"]).ravel(), document.names(weight_sources["JOINT"])
    if ((joints < -1) | (joints >= len(listed)) | (rows < 0) | (rows >= len(weights))).any():
        raise document.error("an index in <v> refers to a joint or a weight that the skin does not have", table)
    if listed != names:
        numbers = {name: number for number, name in enumerate(names)}
        joints = np.array([*(numbers.get(name, -1) for name in listed), -1])[joints]
    joints = np.where(joints < 0, len(names), joints)  # The index -1 means the bind shape itself.
    vertices = np.arange(len(counts)).repeat(counts)
    exists = vertices < vertex_count
    influences = influences_of(vertices[exists], joints[exists], weights[rows[exists]], vertex_count, len(names))
    return Binding(names, np.concatenate([binds.reshape(-1, 4, 4), [np.eye(4)]]) @ bind_shape, influences)
