"""What every peer offers."""

from typing import Protocol

from bench.peers.equations import Array, Arrays


class Peer(Protocol):
    about: str

    def evaluate(self) -> tuple[Array, Array, Arrays]:
        """The loss, its terms and its gradient, in NumPy."""

    def weights(self) -> Arrays:
        """As they are now, in NumPy."""

    def steps(self, count: int) -> None:
        """Trains, and waits for the device."""
