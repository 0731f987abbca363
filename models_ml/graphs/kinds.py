"""What kind of thing each entity is, as a short vector.

TransE learns little about an entity with one or two triples. Its types, their ancestors and the relations that it
takes part in still say what it is, so the commonest of those are reduced to their principal components.
"""

import numpy as np
from numpy.typing import NDArray

from models_ml.graphs.collecting import Collected

KIND_SIZE = 48
_TYPES = _ROLES = 256  # how many of the commonest count
_DEPTH = 12
_CHUNK = 20_000


def kind_vectors(graph: Collected) -> NDArray[np.float32]:
    """(entities, KIND_SIZE)."""
    bits = np.concatenate([_type_bits(graph), _role_bits(graph)], 1)
    # Text mentions well-connected entities most, so they weigh more in what the components describe.
    weights = np.sqrt(graph.degrees + 1.0)
    sample = _unit(bits[np.random.default_rng(0).choice(len(bits), 50_000, p=weights / weights.sum())])
    values, components = np.linalg.eigh(sample.T @ sample / len(sample))
    # Half whitened: a rare kind is not drowned by a common one, and noise is not blown up.
    basis = components[:, -KIND_SIZE:] / (values[-KIND_SIZE:].clip(0) + 1e-3) ** 0.25
    chunks = [_unit(bits[start : start + _CHUNK]) @ basis for start in range(0, len(bits), _CHUNK)]
    return np.concatenate(chunks).astype(np.float32)


def _unit(bits: NDArray[np.uint8]) -> NDArray[np.float32]:
    rows = np.unpackbits(bits, axis=1, bitorder="little").astype(np.float32)
    rows /= np.sqrt(rows.sum(1, keepdims=True)).clip(1)
    return rows


def _set(size: int, rows: NDArray[np.integer], columns: NDArray[np.integer], width: int) -> NDArray[np.uint8]:
    bits = np.zeros((size, width // 8), np.uint8)
    np.bitwise_or.at(bits, (rows, columns // 8), (1 << columns % 8).astype(np.uint8))
    return bits


def _type_bits(graph: Collected) -> NDArray[np.uint8]:
    size = len(graph.ids)
    children, _, parents = graph.triples[graph.type_triples()].T
    below = np.zeros(size)
    share = 1 / np.bincount(children, minlength=size)[children]
    for _ in range(_DEPTH):
        below = np.bincount(parents, (1 + below[children]) * share, size).astype(float)
    common = np.argsort(-below, kind="stable")[: min(_TYPES, np.count_nonzero(below))]
    bits = _set(size, common, np.arange(len(common)), _TYPES)
    wide = bits.view(np.uint64)
    for _ in range(_DEPTH):
        np.bitwise_or.at(wide, children, wide[parents])
    return bits


def _role_bits(graph: Collected) -> NDArray[np.uint8]:
    """A role is one end of one relation."""
    heads, relations, tails = graph.triples.T
    entities, roles = np.concatenate([heads, tails]), np.concatenate([2 * relations, 2 * relations + 1])
    ranks = np.argsort(np.argsort(-np.bincount(roles, minlength=1), kind="stable"))[roles]
    return _set(len(graph.ids), entities[ranks < _ROLES], ranks[ranks < _ROLES], _ROLES)
