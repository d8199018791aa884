"""The step in DeepXDE, on PyTorch: its PDE data, its derivatives and its training step.

It has neither our networks nor trained loss weights, so the first is a custom network and the
second a custom `losses`. Its training loop is left out, since that also scores and logs.
"""

from functools import reduce
from operator import add

import deepxde as dde
import numpy as np
import torch

from bench.peers.case import Case
from bench.peers.equations import Array, Arrays
from bench.peers.in_torch import TorchTraining, to_numpy


class DeepxdePeer(TorchTraining):
    def __init__(self, case: Case, device: str) -> None:
        dde.config.set_default_float(case.dtype)
        torch.set_default_device(None)  # DeepXDE takes any GPU as it loads
        super().__init__(case, device)
        self.about = f"DeepXDE {dde.__version__} on PyTorch {torch.__version__}"
        self.case = case
        self.misfit_terms = [term for term in case.settings["terms"] if term != "residual"]

        network = dde.nn.NN()
        network.own = torch.nn.ParameterList(self.parameters.values())
        network.forward = lambda points: self.model.network(self.parameters, points)
        data = self.make_data()
        self.solver = dde.Model(data, network)
        # With errors for its losses, `losses` can then weigh them as the paper does.
        self.solver.compile(self.adam, loss=lambda zeros, errors: errors, verbose=0)
        self.errors, data.losses = data.losses, self.losses
        self.inputs = data.train_next_batch()

    def make_data(self) -> Array:
        batch, model = self.case.batch, self.model

        def condition(term: str) -> Array:
            targets = (batch[f"targets/{term}"] - to_numpy(model.offsets)) / to_numpy(model.spreads)
            fields = list(range(targets.shape[1]))
            return dde.icbc.PointSetBC(batch[f"points/{term}"], targets, component=fields)

        half_sides = 1 / np.array(self.case.slopes)
        return dde.data.PDE(
            dde.geometry.Hypercube(-half_sides, half_sides),
            lambda points, outputs: self.residuals(points, outputs),  # it counts the arguments
            [condition(term) for term in self.misfit_terms],
            anchors=batch[f"points/{self.case.inside}"],
        )

    def residuals(self, points: Array, outputs: Array) -> list[Array]:
        def derivative(output: int, name: str) -> Array:
            y = outputs
            for axis in name:
                row = output if y is outputs else 0
                y = dde.grad.jacobian(y, points, i=row, j=self.case.axes.index(axis))
            return y

        streams = {"": outputs}
        for stream in self.case.equations.streams:
            parts = [[derivative(i, d) for d in stream.split("+")] for i in range(outputs.shape[1])]
            streams[stream] = torch.cat([reduce(add, each) for each in parts], dim=1)
        return [torch.stack(self.model.residuals(self.parameters, streams), dim=1)]

    def losses(self, *arguments: Array, **options: Array) -> list[Array]:
        residuals, *misfits = self.errors(*arguments, **options)
        errors = {
            t: m * self.model.spreads for t, m in zip(self.misfit_terms, misfits, strict=True)
        }
        loss, terms = self.model.weigh(self.parameters, {"residual": residuals, **errors})
        self.results = loss.detach(), terms.detach()
        return [loss]

    def first_step(self) -> tuple[Array, Array, Arrays]:
        self.steps(1)
        loss, terms = map(to_numpy, self.results)
        return loss, terms, self.gradient()

    def steps(self, count: int) -> None:
        for _ in range(count):
            self.solver.train_step(*self.inputs)
        self.wait()
