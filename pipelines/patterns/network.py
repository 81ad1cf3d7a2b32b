"""The LSTM: its losses on packed sequences, and its embeddings of windows."""

from collections.abc import Iterator

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.tallies import Positions
from learnmap.pipelines.patterns.inputs import Singles, Steps
from learnmap.pipelines.patterns.trace import Windows

Memory = tuple[jax.Array, jax.Array]
INPUTS = 24
WINDOWS_AT_ONCE = 1_024


class Network(eqx.Module):
    """An action enters as a point of its own, moved along a direction of its own by its pace."""

    points: jax.Array
    directions: jax.Array
    cell: eqx.nn.LSTMCell
    head: eqx.nn.Linear

    def __init__(self, actions: int, dimensions: int, seed: int) -> None:
        keys = jax.random.split(jax.random.key(seed), 4)
        self.points = jax.random.normal(keys[0], (actions, INPUTS))
        self.directions = 0.3 * jax.random.normal(keys[1], (actions, INPUTS))
        self.cell = eqx.nn.LSTMCell(INPUTS, dimensions, key=keys[2])
        self.head = eqx.nn.Linear(dimensions, actions, key=keys[3])

    def blank(self, lanes: int) -> Memory:
        zeros = jnp.zeros((lanes, self.cell.hidden_size))
        return zeros, zeros

    def read(
        self, memory: Memory, action: jax.Array, pace: jax.Array, opens: jax.Array
    ) -> tuple[Memory, jax.Array]:
        """The memory after the last step, and the state after each, as (steps, lanes, dimensions)."""
        inputs = (self.points[action] + pace[..., None] * self.directions[action]) * (action >= 0)[..., None]

        def step(memory: Memory, now: tuple[jax.Array, jax.Array]) -> tuple[Memory, jax.Array]:
            given, wiped = now
            memory = jax.vmap(self.cell)(given, jax.tree.map(lambda one: one * ~wiped[:, None], memory))
            return memory, memory[0]

        return jax.lax.scan(step, memory, (inputs, opens))

    def losses(self, memory: Memory, steps: Steps) -> tuple[Memory, jax.Array]:
        """Nats at each step, and zero where nothing is scored."""
        action, pace, opens, target = map(jnp.asarray, steps)
        memory, states = self.read(memory, action, pace, opens)
        logits = jax.vmap(jax.vmap(self.head))(states)
        losses = optax.softmax_cross_entropy_with_integer_labels(logits, jnp.maximum(target, 0))
        return memory, losses * (target >= 0)


def weights_of(network: Network) -> Singles:
    return np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(network)])


def from_weights(weights: Singles, actions: int, dimensions: int) -> Network:
    leaves, structure = jax.tree.flatten(eqx.filter_eval_shape(Network, actions, dimensions, 0))
    *ends, size = np.cumsum([leaf.size for leaf in leaves])
    if size != len(weights):
        raise LearnmapError("The saved patterns are damaged. Save them again.")
    parts = zip(np.split(weights, ends), leaves, strict=True)
    return jax.tree.unflatten(structure, [jnp.asarray(part.reshape(leaf.shape)) for part, leaf in parts])


def mean_states(network: Network, codes: Positions, pace: Singles, windows: Windows) -> Iterator[Singles]:
    """Part by part, the mean state while a window is read from a blank memory: nothing outside it counts.

    The last state alone would mostly tell which action came last. The first knows only one action,
    which the later ones remember, so it counts only in a window of one.
    """
    width = int(windows.length.max())
    for first in range(0, len(windows), WINDOWS_AT_ONCE):
        # The last part is filled up, so that one shape is compiled.
        part = np.minimum(first + np.arange(WINDOWS_AT_ONCE), len(windows) - 1)
        position, counted = windows.take(part).grid(width)
        counted[:, 0] = windows.length[part] == 1
        states = _mean_state(network, codes[position.T], pace[position.T], counted.T)
        yield np.asarray(states)[: len(windows) - first]


@jax.jit
def _mean_state(network: Network, action: jax.Array, pace: jax.Array, counted: jax.Array) -> jax.Array:
    _, states = network.read(network.blank(action.shape[1]), action, pace, jnp.zeros_like(counted))
    return (states * counted[..., None]).sum(axis=0) / counted.sum(axis=0)[:, None]
