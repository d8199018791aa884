"""Taylor streams by hand: our own method, as an expert would write it in PyTorch or JAX.

It takes the same short cuts as we do. Only the streams that the equations need are carried; a sum
such as "xx+yy" is one stream; an input's RBF features have derivatives along that input alone; and
the last block's second layer is folded into the output layer. The loops over names run while
tracing, so the compiler sees straight-line code.
"""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import add, mul

from bench.peers.equations import Array, Arrays
from bench.peers.model import Model


def partitions(derivative: str) -> Iterator[tuple[str, ...]]:
    """Every way to group its letters: "xy" gives ("x", "y") and ("xy",)."""
    if not derivative:
        yield ()
        return
    first = derivative[0]
    for rest in partitions(derivative[1:]):
        yield (first, *rest)
        for i, group in enumerate(rest):
            yield (*rest[:i], first + group, *rest[i + 1 :])


class Taylor:
    """`stacked` chooses between one tall matrix product a layer, and one for each stream."""

    def __init__(self, wanted: tuple[str, ...], stacked: bool) -> None:
        self.stacked = stacked
        # Faà di Bruno: a stream of f(z) is f'·(that stream of z) + Σ count · f⁽ᵏ⁾ · k streams of z.
        self.rules: dict[str, dict[tuple[str, ...], int]] = {}
        for stream in wanted:
            self.carry(stream)

    def carry(self, stream: str) -> None:
        products = [tuple(sorted(p)) for d in stream.split("+") for p in partitions(d) if p[1:]]
        self.rules[stream] = {(stream,): 1, **Counter(products)}
        for factor in sorted({f for product in products for f in product} - set(self.rules)):
            self.carry(factor)

    def tanh(self, model: Model, z: Arrays) -> Arrays:
        """A stream that `z` lacks is zero."""
        t = model.xp.tanh(z[""])
        slope = 1 - t * t
        f = [t, slope, -2 * t * slope, (6 * t * t - 2) * slope, (16 - 24 * t * t) * t * slope]
        streams = {"": t}
        for stream, rule in self.rules.items():
            by_order: dict[int, Array] = {}
            for factors, count in rule.items():
                if all(name in z for name in factors):
                    term, k = count * reduce(mul, [z[name] for name in factors]), len(factors)
                    by_order[k] = by_order[k] + term if k in by_order else term
            streams[stream] = reduce(add, [f[k] * terms for k, terms in by_order.items()])
        return streams

    def linear(self, model: Model, h: Arrays, weight: Array, bias: Array) -> Arrays:
        if self.stacked:
            products = model.xp.stack(list(h.values())) @ weight.T
            z = {name: products[i] for i, name in enumerate(h)}
        else:
            z = {name: stream @ weight.T for name, stream in h.items()}
        return {**z, "": z[""] + bias}

    def input_layer(self, model: Model, weights: Arrays, points: Array) -> Arrays:
        axes, s, weight = model.case.axes, points * model.slopes, weights["input.weight"]
        z = {
            "": model.affine(
                points * model.raw_slopes, weight[:, : len(axes)], weights["input.bias"]
            )
        }
        z.update({axis: model.raw_slopes[i] * weight[:, i] for i, axis in enumerate(axes)})
        if not model.has_encoder:
            return z

        centres, sharpness = model.bumps(weights)
        feature_weights = weight[:, len(axes) :].reshape(len(weight), len(axes), -1)
        for i, axis in enumerate(axes):
            y = (s[:, i, None] - centres[i]) * sharpness[i]
            gaussian, gain = model.xp.exp(-0.5 * y * y), -model.slopes[i] * sharpness[i]
            hermite = [1, y, y * y - 1, (y * y - 3) * y, (y * y - 6) * y * y + 3]
            for stream in ["", *self.rules]:
                for k in [len(d) for d in stream.split("+") if d == axis * len(d)]:
                    share = (gain**k * hermite[k] * gaussian) @ feature_weights[:, i].T
                    z[stream] = z[stream] + share if stream in z else share
        return z

    def __call__(self, model: Model, weights: Arrays, points: Array) -> Arrays:
        def layer(name: str) -> tuple[Array, Array]:
            return weights[f"{name}.weight"], weights[f"{name}.bias"]

        def plus(a: Arrays, b: Arrays) -> Arrays:
            return {name: a[name] + b[name] for name in a}

        h = self.tanh(model, self.input_layer(model, weights, points))
        for name in model.layers:
            h = self.tanh(model, self.linear(model, h, *layer(name)))
        output, output_bias = layer("output")
        for block in model.blocks:
            inner = self.tanh(model, self.linear(model, h, *layer(f"{block}.linear1")))
            weight, bias = layer(f"{block}.linear2")
            if block == model.blocks[-1]:
                folded = self.linear(model, inner, output @ weight, output @ bias)
                return plus(self.linear(model, h, output, output_bias), folded)
            h = plus(h, self.linear(model, inner, weight, bias))
        return self.linear(model, h, output, output_bias)
