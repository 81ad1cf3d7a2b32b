"""The E-step of every model: the log-likelihood, and the expected use of each parameter."""

from learnmap.pipelines.models.kernels.arrays import Scratch, Shape, Units
from learnmap.pipelines.models.kernels.lanes import (
    Floats,
    Lanes,
    View,
    clear,
    inlined,
    lane,
    log,
    part,
    softmax,
    spread,
    view,
)
from learnmap.pipelines.models.kernels.phrases import pass_down, sweep, tabulate
from learnmap.pipelines.models.kernels.recursions import backward, forward


@inlined
def membership_logits(coefficients: View, covariates: Floats, clusters: int, logits: View) -> None:
    for cluster in range(clusters):
        total = spread(0.0)
        for term in range(len(covariates)):
            total += coefficients[cluster * len(covariates) + term] * covariates[term]
        logits[cluster] = total


@part
def prepare(shape: Shape, units: Units, parameters: View, work: Scratch) -> None:
    """Tabulate what all units share, and zero the tallies."""
    clusters, states = len(shape.states), shape.first_state[-1]
    for tally in (work.counts, work.members, work.gradient, work.emitted):
        clear(tally)
    if len(units.cells):
        for cell in range(shape.moves_at[-1]):
            view(work.logs)[cell] = log(parameters[cell])
    for profile in range(len(units.design)):
        logits = view(work.log_prior) + profile * clusters
        membership_logits(parameters + len(shape.allowed), units.design[profile], clusters, logits)
        total = softmax(logits, clusters, view(work.posterior))
        for cluster in range(clusters):
            logits[cluster] -= total
    for combination in range(len(units.alphabet)):
        symbols = units.alphabet[combination]
        for state in range(states):
            other_symbol = len(shape.symbols) == 0 and 0 <= symbols[0] != state % shape.states[0]
            probability = spread(0.0 if other_symbol else 1.0)
            for channel in range(len(shape.symbols)):
                if symbols[channel] >= 0:
                    row = shape.emissions_at[channel] + state * shape.symbols[channel]
                    probability *= parameters[row + symbols[channel]]
            view(work.emits)[combination * states + state] = probability


@inlined
def trellis_at(shape: Shape, units: Units, unit: int, cluster: int, segment: int) -> int:
    """Where the forward rows of one segment and cluster begin."""
    first, stop = units.events_at[units.segments_at[unit]], units.events_at[units.segments_at[unit + 1]]
    earlier_clusters = (stop - first) * (shape.first_state[cluster] + cluster)
    return earlier_clusters + (units.events_at[segment] - first) * (shape.states[cluster] + 1)


@inlined
def weigh_clusters(shape: Shape, units: Units, unit: int, parameters: View, work: Scratch) -> Lanes:
    """The log-likelihood of a unit. Its cluster probabilities are left in `work.posterior`."""
    clusters, joint = len(shape.states), view(work.joint)
    for cluster in range(clusters):
        total = view(work.log_prior)[units.profile[unit] * clusters + cluster]
        logs = view(work.logs) + shape.moves_at[cluster]
        for counted in range(units.cells_at[unit], units.cells_at[unit + 1]):
            total += logs[units.cells[counted]] * units.counts[counted]
        for segment in range(units.segments_at[unit], units.segments_at[unit + 1]):
            total += forward(
                shape.states[cluster],
                view(work.held),
                parameters + shape.moves_at[cluster],
                units.entry[segment],
                units.events[units.events_at[segment] : units.events_at[segment + 1]],
                view(work.emits) + shape.first_state[cluster],
                shape.first_state[clusters],
                view(work.trellis) + trellis_at(shape, units, unit, cluster, segment),
            )
        joint[cluster] = total
    if clusters == 1:
        view(work.posterior)[0] = 1.0
        return joint[0]
    return softmax(joint, clusters, view(work.posterior))


@inlined
def tally_unit(shape: Shape, units: Units, unit: int, weight: float, parameters: View, work: Scratch) -> None:
    clusters = len(shape.states)
    for cluster in range(clusters):
        share = view(work.posterior)[cluster] * weight
        view(work.members)[units.profile[unit] * clusters + cluster] += share
        counts = view(work.counts) + shape.moves_at[cluster]
        for counted in range(units.cells_at[unit], units.cells_at[unit + 1]):
            counts[units.cells[counted]] += share * units.counts[counted]
        for segment in range(units.segments_at[unit], units.segments_at[unit + 1]):
            backward(
                shape.states[cluster],
                view(work.held),
                parameters + shape.moves_at[cluster],
                units.entry[segment],
                units.events[units.events_at[segment] : units.events_at[segment + 1]],
                view(work.emits) + shape.first_state[cluster],
                shape.first_state[clusters],
                view(work.trellis) + trellis_at(shape, units, unit, cluster, segment),
                share,
                view(work.gradient) + shape.moves_at[cluster],
                view(work.emitted) + shape.first_state[cluster],
            )


@part
def expect(
    shape: Shape,
    units: Units,
    weights: Floats,
    parameters: View,
    work: Scratch,
    logliks: Floats,
    posterior: Floats,
) -> Lanes:
    """The log-likelihood. Expectations are left in `work.counts` and `work.members`.

    Unless they are empty, `logliks` gets each unit's lanes and `posterior` the first lane's
    cluster probabilities.
    """
    prepare(shape, units, parameters, work)
    total = spread(0.0)
    if len(units.phrases):
        tabulate(shape.states[0], units, parameters, work)
        total = sweep(shape.states[0], units, weights, parameters, work)
        pass_down(shape.states[0], units, work)
    for unit in range(0 if len(units.phrases) else len(weights)):
        if weights[unit] == 0 and len(logliks) == 0:
            continue
        loglik = weigh_clusters(shape, units, unit, parameters, work)
        total += loglik * weights[unit]
        tally_unit(shape, units, unit, weights[unit], parameters, work)
        if len(logliks):
            view(logliks)[unit] = loglik
            for cluster in range(len(shape.states)):
                posterior[unit, cluster] = lane(view(work.posterior)[cluster], 0)

    for cell in range(shape.moves_at[-1]):
        view(work.counts)[cell] += parameters[cell] * view(work.gradient)[cell]
    count_emissions(shape, units, work)
    return total


@part
def count_emissions(shape: Shape, units: Units, work: Scratch) -> None:
    counts, states = view(work.counts), shape.first_state[-1]
    for combination in range(len(units.alphabet)):
        for channel in range(len(shape.symbols)):
            symbol = units.alphabet[combination, channel]
            if symbol >= 0:
                for state in range(states):
                    cell = shape.emissions_at[channel] + state * shape.symbols[channel] + symbol
                    counts[cell] += view(work.emitted)[combination * states + state]
