"""What every peer offers."""

from typing import Protocol

from bench.peers.equations import Array, Arrays


class Peer(Protocol):
    about: str

    def first_step(self) -> tuple[Array, Array, Arrays]:
        """Takes it with the very code that is timed. Returns its loss, terms and gradient."""

    def weights(self) -> Arrays:
        """As they are now, in NumPy."""

    def steps(self, count: int) -> None:
        """Trains, and waits for the device."""
