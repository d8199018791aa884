"""The step in PyTorch: eager or compiled, and on a GPU as a CUDA graph."""

from collections.abc import Callable
from functools import cache, partial, reduce
from operator import add

import torch

from bench.peers.case import Case
from bench.peers.equations import Array, Arrays
from bench.peers.model import Derivatives, Model


def nested(model: Model, weights: Arrays, points: Array) -> Arrays:
    """As in the paper: one more `autograd.grad` for each order, which yields every axis."""
    points = points.detach().requires_grad_()
    outputs = model.network(weights, points)

    @cache
    def gradient(output: int, name: str) -> Array:
        y = derivative(output, name)
        return torch.autograd.grad(y, points, torch.ones_like(y), create_graph=True)[0]

    def derivative(output: int, name: str) -> Array:
        if not name:
            return outputs[:, output]
        return gradient(output, name[:-1])[:, model.case.axes.index(name[-1])]

    streams = {"": outputs}
    for stream in model.case.equations.streams:
        parts = [[derivative(i, d) for d in stream.split("+")] for i in range(outputs.shape[1])]
        streams[stream] = torch.stack([reduce(add, each) for each in parts], dim=1)
    gradient.cache_clear()  # or the graph would live until the next garbage collection
    return streams


def to_numpy(tensor: Array) -> Array:
    return tensor.detach().cpu().numpy().copy()


class TorchTraining:
    """The weights and their two Adams."""

    def __init__(self, case: Case, device: str, capturable: bool = False) -> None:
        torch.set_flush_denormal(True)  # before any thread starts, so that all inherit it
        if device != "cpu":  # this slows each call a little, so the CPU is spared it
            torch.set_default_device(device)
        self.device = device
        self.model = Model(case, torch, torch.nn.functional.linear)
        self.parameters = {n: torch.nn.Parameter(torch.tensor(w)) for n, w in case.weights.items()}
        groups: dict[float, list[Array]] = {}
        for name, parameter in self.parameters.items():
            groups.setdefault(case.rate(name), []).append(parameter)
        self.adam = torch.optim.Adam(
            [{"params": group, "lr": rate} for rate, group in groups.items()],
            fused=True,
            capturable=capturable,
        )

    def weights(self) -> Arrays:
        return {name: to_numpy(parameter) for name, parameter in self.parameters.items()}

    def gradient(self) -> Arrays:
        return {name: to_numpy(parameter.grad) for name, parameter in self.parameters.items()}

    def wait(self) -> None:
        if self.device == "cuda":
            torch.cuda.synchronize()


class TorchPeer(TorchTraining):
    def __init__(
        self,
        case: Case,
        device: str,
        derivatives: Derivatives,
        chunk: int,
        compiled: bool = False,
        graphed: bool = False,
    ) -> None:
        super().__init__(case, device, capturable=graphed)
        self.about = f"PyTorch {torch.__version__}"
        chunks = case.chunks(chunk)
        self.batches = [
            dict(zip(chunks, map(torch.tensor, arrays), strict=True))
            for arrays in zip(*chunks.values(), strict=True)
        ]
        self.loss: Callable[..., tuple[Array, Array]] = partial(self.model.loss, derivatives)
        if compiled:
            self.loss = torch.compile(self.loss, fullgraph=True, dynamic=False)
        self.run = self.capture(case) if graphed else self.step

    def step(self) -> None:
        self.adam.zero_grad()
        self.results: list[tuple[Array, Array]] = []
        for batch in self.batches:
            loss, terms = self.loss(self.parameters, batch)
            (loss / len(self.batches)).backward()
            self.results.append((loss.detach(), terms.detach()))
        self.adam.step()

    def capture(self, case: Case) -> Callable[[], None]:
        """The whole step as one graph. Capture needs a warm-up, which is then undone."""
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        self.wait()
        with torch.cuda.stream(stream):
            for _ in range(3):
                self.step()
        self.wait()
        with torch.cuda.graph(graph, stream=stream):
            self.step()
        for name, parameter in self.parameters.items():
            parameter.detach().copy_(torch.tensor(case.weights[name]))
            for moment in self.adam.state[parameter].values():
                moment.zero_()
        return lambda: graph.replay()

    def first_step(self) -> tuple[Array, Array, Arrays]:
        self.steps(1)
        losses, terms = (torch.stack(each) for each in zip(*self.results, strict=True))
        return to_numpy(losses.mean()), to_numpy(terms.mean(dim=0)), self.gradient()

    def steps(self, count: int) -> None:
        for _ in range(count):
            self.run()
        self.wait()
