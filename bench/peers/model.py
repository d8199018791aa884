"""The four networks and the δ-weighted loss, written once for PyTorch and JAX."""

from collections.abc import Callable
from types import ModuleType

import numpy as np

from bench.peers.case import Case
from bench.peers.equations import Array, Arrays

# From the weights and the points to the network's value, "", and each of the equations' streams.
Derivatives = Callable[["Model", Arrays, Array], Arrays]


class Model:
    def __init__(
        self, case: Case, xp: ModuleType, affine: Callable[[Array, Array, Array], Array]
    ) -> None:
        self.case, self.xp, self.affine = case, xp, affine
        firsts = [name.removesuffix(".bias") for name in sorted(case.weights) if ".bias" in name]
        self.blocks = [name.removesuffix(".linear1") for name in firsts if ".linear1" in name]
        self.layers = [name for name in firsts if name.startswith("layers.")]
        self.has_encoder = "encoder.a_raw" in case.weights
        if self.has_encoder:
            self.grid = self.constant(np.linspace(-1, 1, case.weights["encoder.a_raw"].shape[1]))
        self.slopes = self.constant(case.slopes)
        self.raw_slopes = self.constant(np.multiply(case.slopes, case.settings["reach"]))
        self.offsets, self.spreads = self.constant(list(case.settings["fields"].values())).T
        self.factors = {term: self.constant(f) for term, f in case.settings["factors"].items()}

    def constant(self, values: Array) -> Array:
        return self.xp.asarray(np.array(values, self.case.dtype))

    def linear(self, weights: Arrays, name: str, x: Array) -> Array:
        return self.affine(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def bumps(self, weights: Arrays) -> tuple[Array, Array]:
        """The Gaussians' centres and inverse widths, a row for each axis."""
        xp = self.xp
        b = 0.1 + xp.log1p(xp.exp(weights["encoder.b_raw"]))
        centres = (1 + 0.5 * xp.tanh(weights["encoder.a_raw"])) * self.grid
        return centres, 1 / xp.sqrt((b * self.case.settings["sigma"]) ** 2 + 1e-8)

    def network(self, weights: Arrays, points: Array) -> Array:
        xp, s, h = self.xp, points * self.slopes, points * self.raw_slopes
        if self.has_encoder:
            centres, sharpness = self.bumps(weights)
            features = xp.exp((s[:, :, None] - centres) ** 2 * (-0.5 * sharpness**2))
            h = xp.concatenate([h, features.reshape(len(h), -1)], axis=1)
        h = xp.tanh(self.linear(weights, "input", h))
        for block in self.blocks:
            inner = xp.tanh(self.linear(weights, f"{block}.linear1", h))
            h = h + self.linear(weights, f"{block}.linear2", inner)
        for layer in self.layers:
            h = xp.tanh(self.linear(weights, layer, h))
        return self.linear(weights, "output", h)

    def residuals(self, weights: Arrays, streams: Arrays) -> list[Array]:
        scaled = {name: stream * self.spreads for name, stream in streams.items()}
        scaled[""] = scaled[""] + self.offsets
        fields = [{name: s[:, i] for name, s in scaled.items()} for i in range(len(self.spreads))]
        return self.case.equations.residuals(self.xp, weights, *fields)

    def misfits(self, outputs: Array, targets: Array) -> Array:
        return self.offsets + self.spreads * outputs - targets

    def weigh(self, weights: Arrays, errors: Arrays) -> tuple[Array, Array]:
        """The loss and its terms, from each term's errors: a row a point, a column an equation."""
        xp = self.xp
        squares = [(errors[t] * self.factors[t]) ** 2 for t in self.case.settings["terms"]]
        terms = xp.stack([square.sum() / len(square) for square in squares])
        variances = weights["delta"] ** 2 + 1 / self.case.settings["gamma"]
        return (terms / (2 * variances) + xp.log(variances)).sum(), terms

    def loss(self, derivatives: Derivatives, weights: Arrays, batch: Arrays) -> tuple[Array, Array]:
        xp, inside = self.xp, self.case.inside
        streams = derivatives(self, weights, batch[f"points/{inside}"])
        errors = {"residual": xp.stack(self.residuals(weights, streams), axis=1)}
        if inside == "data":  # one pass serves both terms
            errors["data"] = self.misfits(streams[""], batch["targets/data"])

        # All conditions share one pass, which carries no derivatives.
        if edges := [term for term in self.case.settings["terms"] if term not in errors]:
            outputs = self.network(weights, xp.concatenate([batch[f"points/{t}"] for t in edges]))
            for term in edges:
                targets = batch[f"targets/{term}"]
                errors[term] = self.misfits(outputs[: len(targets)], targets)
                outputs = outputs[len(targets) :]
        return self.weigh(weights, errors)
