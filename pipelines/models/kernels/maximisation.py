"""The M-step: the parameters that make the expected counts most likely."""

from learnmap.pipelines.models.kernels.arrays import Scratch, Shape
from learnmap.pipelines.models.kernels.expectation import membership_logits
from learnmap.pipelines.models.kernels.lanes import (
    Floats,
    Lanes,
    View,
    anywhere,
    clear,
    inlined,
    larger,
    part,
    smaller,
    softmax,
    spread,
    view,
    where,
)

# EM can never leave an exact zero, so a probability that the user did not fix stays above this.
FLOOR = 1e-14
NEWTON_STEPS = 20
NEWTON_TOLERANCE = 1e-12
RIDGE = 1e-10


@part
def normalise(shape: Shape, counts: View, probabilities: View) -> None:
    """A row with no counts at all becomes uniform over what is allowed."""
    for row in range(len(shape.rows_at) - 1):
        total = spread(0.0)
        for cell in range(shape.rows_at[row], shape.rows_at[row + 1]):
            probabilities[cell] = (counts[cell] + 1e-200) * shape.allowed[cell]
            total += probabilities[cell]
        inverse = 1.0 / total
        for cell in range(shape.rows_at[row], shape.rows_at[row + 1]):
            probabilities[cell] = larger(probabilities[cell] * inverse, spread(FLOOR * shape.allowed[cell]))


@part
def _solve(matrix: View, vector: View, size: int, ridge: Lanes) -> None:
    """Overwrite `vector` with the solution. Only the upper triangle of the symmetric matrix is read."""
    for pivot in range(size):
        diagonal = larger(matrix[pivot * size + pivot], spread(0.0)) + ridge
        matrix[pivot * size + pivot] = diagonal
        for row in range(pivot + 1, size):
            multiple = matrix[pivot * size + row] / diagonal
            vector[row] -= multiple * vector[pivot]
            for column in range(row, size):
                matrix[row * size + column] -= multiple * matrix[pivot * size + column]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            vector[row] -= matrix[row * size + column] * vector[column]
        vector[row] /= matrix[row * size + row]


@inlined
def _differentiate(
    clusters: int, design: Floats, observed: View, stride: int, coefficients: View, work: Scratch
) -> Lanes:
    """Add up a regression's derivatives in `work.newton`, and return the weight of all that was observed."""
    terms, prior = design.shape[1], view(work.posterior)
    size, everyone = (clusters - 1) * terms, spread(0.0)
    gradient, hessian = view(work.newton), view(work.newton) + 2 * size
    for profile in range(len(design)):
        covariates, members, total = design[profile], observed + profile * stride, spread(0.0)
        for cluster in range(clusters):
            total += members[cluster]
        if not anywhere(total > 0.0):
            continue
        everyone += total
        membership_logits(coefficients, covariates, clusters, view(work.joint))
        softmax(view(work.joint), clusters, prior)
        for cluster in range(1, clusters):
            expected = total * prior[cluster]
            for term in range(terms):
                row = (cluster - 1) * terms + term
                gradient[row] += (members[cluster] - expected) * covariates[term]
                for other in range(cluster, clusters):
                    curvature = (
                        expected * ((1.0 if other == cluster else 0.0) - prior[other]) * covariates[term]
                    )
                    cells = hessian + (row * size + (other - 1) * terms)
                    for other_term in range(terms):
                        cells[other_term] += curvature * covariates[other_term]
    return everyone


@part
def regress(
    clusters: int, design: Floats, observed: View, stride: int, coefficients: View, steps: int, work: Scratch
) -> None:
    """Multinomial regression of expected counts on covariates, by at most so many damped Newton steps.

    The outcomes are `clusters`, or the targets of a move. Each row of the design has a count for each in
    `observed`, `stride` after those of the row before. The first outcome's coefficients are zero.

    If a full step would spread some unit's logits by d, the fraction 2 / (2 + d) of it is sure to
    gain, because the third derivative is at most d times the second. So no line search is needed,
    and a singular Hessian costs only a short step.
    """
    terms = design.shape[1]
    size = (clusters - 1) * terms
    gradient = view(work.newton)
    step, hessian, logits = gradient + size, gradient + 2 * size, view(work.joint)
    moving = spread(1.0)
    for _ in range(steps):
        clear(work.newton)
        everyone = _differentiate(clusters, design, observed, stride, coefficients, work)
        for index in range(size):
            step[index] = gradient[index]
        _solve(hessian, step, size, everyone * RIDGE)
        widest = spread(0.0)
        for profile in range(len(design)):
            membership_logits(step, design[profile], clusters - 1, logits)
            low = high = spread(0.0)
            for cluster in range(clusters - 1):
                low, high = smaller(low, logits[cluster]), larger(high, logits[cluster])
            widest = larger(widest, high - low)
        fraction, gain = moving * 2.0 / (2.0 + widest), spread(0.0)
        for index in range(size):
            coefficients[terms + index] += fraction * step[index]
            gain += gradient[index] * step[index]
        moving = where(gain > NEWTON_TOLERANCE, moving, 0.0)
        if not anywhere(moving > 0.0):
            break
