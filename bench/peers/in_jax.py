"""The step in JAX: loss, gradient and Adam under one `jit`."""

from collections.abc import Callable
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bench.peers.case import Case
from bench.peers.equations import Array, Arrays
from bench.peers.model import Derivatives, Model


class State(NamedTuple):
    weights: Arrays
    means: Arrays
    variances: Arrays
    step: Array
    loss: Array
    terms: Array


def nested(model: Model, weights: Arrays, points: Array) -> Arrays:
    """Forward mode, nested: one pass serves every output, and XLA merges what passes share."""

    def along(function: Callable[[Array], Array], axis: str) -> Callable[[Array], Array]:
        direction = jnp.zeros_like(points).at[:, model.case.axes.index(axis)].set(1)
        return lambda x: jax.jvp(function, (x,), (direction,))[1]

    network: Callable[[Array], Array] = partial(model.network, weights)
    return {
        stream: reduce(add, [reduce(along, d, network)(points) for d in stream.split("+")])
        for stream in ("", *model.case.equations.streams)
    }


class JaxPeer:
    """With `looped`, many steps share one dispatch."""

    def __init__(
        self, case: Case, device: str, derivatives: Derivatives, chunk: int, looped: bool
    ) -> None:
        jax.config.update("jax_platforms", device)
        jax.config.update("jax_enable_x64", case.dtype == "float64")
        jax.config.update("jax_default_matmul_precision", "highest")  # a GPU's default is TF32
        self.about = f"JAX {jax.__version__}"
        self.case, self.looped = case, looped
        model = Model(case, jnp, lambda x, weight, bias: x @ weight.T + bias)
        self.differentiate = jax.value_and_grad(partial(model.loss, derivatives), has_aux=True)
        self.chunks = jax.device_put(case.chunks(chunk))
        zeros, zero = jax.tree.map(np.zeros_like, case.weights), np.zeros((), case.dtype)
        terms = np.zeros(len(case.settings["terms"]), case.dtype)
        self.state = jax.tree.map(jnp.array, State(case.weights, zeros, zeros, zero, zero, terms))
        self.compiled = jax.jit(self.loop if looped else self.step, donate_argnums=0)

    def mean_over_chunks(self, weights: Arrays, chunks: Arrays) -> Array:
        count = len(next(iter(chunks.values())))
        first = partial(self.differentiate, weights, {key: a[0] for key, a in chunks.items()})
        if count == 1:
            return first()

        def accumulate(total: Array, batch: Arrays) -> Array:
            return jax.tree.map(add, total, self.differentiate(weights, batch)), None

        zeros = jax.tree.map(jnp.zeros_like, jax.eval_shape(first))
        return jax.tree.map(lambda total: total / count, jax.lax.scan(accumulate, zeros, chunks)[0])

    def step(self, state: State, chunks: Arrays) -> State:
        weights, means, variances, step, _, _ = state
        (loss, terms), gradient = self.mean_over_chunks(weights, chunks)
        step += 1
        for name, g in gradient.items():
            means[name] = 0.9 * means[name] + 0.1 * g
            variances[name] = 0.999 * variances[name] + 0.001 * g * g
            deviation = jnp.sqrt(variances[name] / (1 - 0.999**step)) + 1e-8
            weights[name] -= self.case.rate(name) / (1 - 0.9**step) * means[name] / deviation
        return State(weights, means, variances, step, loss, terms)

    def loop(self, state: State, chunks: Arrays, count: int) -> Array:
        return jax.lax.fori_loop(0, count, lambda _, now: self.step(now, chunks), state)

    def first_step(self) -> tuple[Array, Array, Arrays]:
        self.steps(1)
        state = jax.tree.map(np.array, self.state)
        return state.loss, state.terms, {name: mean / 0.1 for name, mean in state.means.items()}

    def weights(self) -> Arrays:
        return {name: np.array(array) for name, array in self.state.weights.items()}

    def steps(self, count: int) -> None:
        if self.looped:
            self.state = self.compiled(self.state, self.chunks, count)
        else:
            for _ in range(count):
                self.state = self.compiled(self.state, self.chunks)
        jax.block_until_ready(self.state)
