"""What the kernels of kernels.h compute according to NumPy, and the inputs that need making."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def mandelbrot() -> Array:
    axis = np.arange(1024) * 3 / 1024
    c = (axis - 2 + 1j * (axis[:, None] - 1.5)).ravel()
    steps, inside, z = np.zeros(c.size), np.arange(c.size), np.zeros_like(c)
    for _ in range(256):
        steps[inside] += 1
        z = z * z + c[inside]
        inside, z = inside[abs(z) <= 2], z[abs(z) <= 2]
    return steps


def stencil(a: Array) -> Array:
    neighbours = a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]
    return np.pad(0.2 * (a[1:-1, 1:-1] + neighbours), 1)


def nbody(bodies: Array) -> Array:
    pull = np.zeros_like(bodies)
    for index, body in enumerate(bodies):
        distances = bodies[:, :3] - body[:3]
        pull[index, :3] = bodies[:, 3] * ((distances**2).sum(axis=1) + 0.01) ** -1.5 @ distances
    return pull


def transcendental(x: Array) -> Array:
    result: Array = np.exp(-x) * np.sin(20 * x) + np.log(1 + x) * np.cos(9 * x) + np.sqrt(x)
    return result


def histogram(words: Array) -> Array:
    return np.array([np.bincount(row, minlength=256) for row in words.view(np.uint8)])


def sparse_inputs(generator: np.random.Generator, rows: int) -> list[Array]:
    """From 4 to 28 entries in a row, within 4,096 of the diagonal."""
    lengths = generator.integers(4, 29, rows)
    offsets = generator.integers(-4096, 4096, lengths.sum())
    columns = (np.repeat(np.arange(rows), lengths) + offsets) % rows
    indices = [np.r_[0, lengths.cumsum()].astype(np.int32), columns.astype(np.int32)]
    return indices + [generator.random(n, np.float32) for n in (columns.size, rows)]


def sparse(starts: Array, columns: Array, values: Array, x: Array) -> Array:
    return np.asarray(np.add.reduceat(values * x[columns], starts[:-1]))


def _mixed(h: Array) -> Array:
    h = (h ^ h >> 16) * np.uint32(0x85EBCA6B)
    h = (h ^ h >> 13) * np.uint32(0xC2B2AE35)
    return np.asarray(h ^ h >> 16)


def hashing(h: Array) -> Array:
    for number in range(16):
        h = _mixed(h + np.uint32(number))
    return h


def lookup_inputs(generator: np.random.Generator, slots: int) -> list[Array]:
    """A table that is half full, and as many keys as slots, of which half are in it."""
    keys = generator.integers(1, 1 << 32, slots, np.uint32)
    table, waiting = np.zeros(slots, np.uint32), keys[::2]
    while waiting.size:
        places = lookup(table, waiting)
        table[places] = waiting
        waiting = waiting[table[places] != waiting]
    return [table, generator.permutation(keys)]


def lookup(table: Array, keys: Array) -> Array:
    slots, searching = _mixed(keys) % np.uint32(table.size), np.arange(keys.size)
    while searching.size:
        found = table[slots[searching]]
        searching = searching[(found != keys[searching]) & (found != 0)]
        slots[searching] = (slots[searching] + 1) % table.size
    return slots


def convolution(image: Array, weights: Array) -> Array:
    padded, n = np.pad(image, 3, mode="edge"), len(image)
    return np.asarray(
        sum(w * padded[j : j + n, i : i + n] for (j, i), w in np.ndenumerate(weights))
    )


def spheres(generator: np.random.Generator) -> list[Array]:
    return [generator.uniform([-3, -3, 6, 0.2], [3, 3, 10, 0.7], (64, 4)).astype(np.float32)]


def _entry(sphere: Array, origins: Array, directions: Array) -> Array:
    centres = sphere[:3, None] - origins
    along = (centres * directions).sum(axis=0)
    depth = along**2 - (centres**2).sum(axis=0) + sphere[3] ** 2
    return np.where(depth > 0, along - np.sqrt(abs(depth)), -1)


def rays(spheres: Array, n: int) -> Array:
    v, u = np.indices((n, n)).reshape(2, -1) / n - 0.5
    directions = np.array([u, v, np.ones_like(u)]) / np.sqrt(u * u + v * v + 1)
    nearest, hits = np.full(n * n, 1e9), np.full(n * n, -1)
    for index, sphere in enumerate(spheres):
        t = _entry(sphere, np.zeros((3, 1)), directions)
        closer = (t > 0) & (t < nearest)
        nearest[closer], hits[closer] = t[closer], index
    points = directions * nearest
    light = np.maximum((points[1] - spheres[hits, 1]) / spheres[hits, 3], 0)
    for index, sphere in enumerate(spheres):
        light[(hits != index) & (_entry(sphere, points, np.array([[0], [1], [0]])) > 0)] = 0
    return np.where(hits >= 0, light + 0.25, 0)
