"""Teaching the network to predict the next action, until other learners stop gaining from it."""

from collections.abc import Callable

import jax
import numpy as np
import optax

from learnmap.pipelines.inference.tallies import Floats, Positions
from learnmap.pipelines.patterns.against_markov import Round
from learnmap.pipelines.patterns.inputs import STEPS, Singles, Steps, lanes_for, pack
from learnmap.pipelines.patterns.network import Memory, Network
from learnmap.pipelines.patterns.trace import Trace

ACTIONS_PER_ROUND = 150_000  # a larger log shows a fresh sample of its sequences in each round
UPDATES_PER_ROUND = 40  # at least, as far as fewer lanes can see to it
MOST_LANES = 32
PATIENCE = 3
SMALLEST_GAIN = 5e-4
# The network that is judged and kept is a running average, which is steadier than the last update's.
AVERAGING = 0.04
_DIRECTION = optax.chain(
    optax.clip_by_global_norm(1.0), optax.scale_by_adam(), optax.add_decayed_weights(0.05)
)
_losses = jax.jit(Network.losses)


def train(
    trace: Trace,
    pace: Singles,
    *,
    learn: Positions,
    stop: Positions,
    dimensions: int,
    rounds: int,
    seed: int,
    report: Callable[[tuple[Round, ...]], None],
) -> Network:
    """The network that did best on the sequences `stop`, having learnt from the sequences `learn`."""
    rng = np.random.default_rng(seed)
    network = average = best = _new(len(trace.sequences.actions), dimensions, seed)
    state = jax.jit(_DIRECTION.init)(network)
    rate = 0.012 * min(1, (64 / dimensions) ** 0.75)
    wanted = np.clip(trace.sequences.lengths[learn].sum() // (STEPS * UPDATES_PER_ROUND), 2, MOST_LANES)
    lanes = lanes_for(trace, learn, wanted)
    stop = _a_round(trace, stop, rng)
    curve: tuple[Round, ...] = ()
    lowest, waited = np.inf, 0
    while len(curve) < rounds and waited < PATIENCE:
        runs, position = pack(trace, pace, _a_round(trace, learn, rng), lanes)
        memory, total = network.blank(lanes), 0.0
        for steps in runs:
            network, average, state, memory, loss = _update(network, average, state, memory, steps, rate)
            total += float(loss)
        held_out = float(np.nanmean(losses(average, trace, pace, stop)))
        curve += (Round(total / int((position >= 0).sum()), held_out),)
        report(curve)
        waited = 0 if held_out < lowest - SMALLEST_GAIN else waited + 1
        if held_out < lowest:
            best, lowest = average, held_out
    return best


def losses(network: Network, trace: Trace, pace: Singles, chosen: Positions) -> Floats:
    """At each action of the `chosen` sequences, the nats lost on the action after it; missing elsewhere."""
    lanes = lanes_for(trace, chosen, MOST_LANES)
    runs, position = pack(trace, pace, chosen, lanes)
    memory, parts = network.blank(lanes), []
    for steps in runs:
        memory, part = _losses(network, memory, steps)
        parts.append(part)
    found = np.full(len(pace), np.nan)
    found[position[position >= 0]] = np.concatenate(parts)[position >= 0]
    return found


def _a_round(trace: Trace, chosen: Positions, rng: np.random.Generator) -> Positions:
    shuffled = rng.permutation(chosen)
    return shuffled[: np.searchsorted(np.cumsum(trace.sequences.lengths[shuffled]), ACTIONS_PER_ROUND) + 1]


_new = jax.jit(lambda actions, dimensions, seed: Network(actions, dimensions, seed), static_argnums=(0, 1))


@jax.jit
def _update(
    network: Network, average: Network, state: optax.OptState, memory: Memory, steps: Steps, rate: float
) -> tuple[Network, Network, optax.OptState, Memory, jax.Array]:
    def mean_loss(network: Network) -> tuple[jax.Array, tuple[Memory, jax.Array]]:
        after, each = network.losses(memory, steps)
        return each.mean(), (after, each.sum())

    gradient, (after, total) = jax.grad(mean_loss, has_aux=True)(network)
    direction, state = _DIRECTION.update(gradient, state, network)
    network = jax.tree.map(lambda weight, change: weight - rate * change, network, direction)
    return network, optax.incremental_update(network, average, AVERAGING), state, after, total
