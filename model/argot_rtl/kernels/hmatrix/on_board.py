"""A matrix on a board, for ordinary code that awaits nothing."""

from collections.abc import Sequence
from contextlib import ExitStack, closing

from argot_rtl.host.transport import Board
from argot_rtl.host.waiting import run_now
from argot_rtl.kernels.float32 import Floats
from argot_rtl.kernels.hmatrix.driver import HMatrixKernel
from argot_rtl.kernels.hmatrix.image import pack
from argot_rtl.kernels.hmatrix.leaves import Doubles, Leaf
from argot_rtl.spec.kernels.hmatrix import TOP, VECTOR_WORDS


class OnBoard:
    """Loads a matrix, and keeps it there until `close`. Without a board, it simulates its own."""

    def __init__(self, shape: tuple[int, int], leaves: Sequence[Leaf], board: Board | None) -> None:
        with ExitStack() as stack:
            if board is None:
                from argot_rtl.cosim.design import Design
                from argot_rtl.cosim.harness import Harness

                image = pack(shape, leaves, VECTOR_WORDS)  # A refusal comes before the build.
                simulated = stack.enter_context(closing(Harness(Design(TOP.name))))
                self._kernel = run_now(HMatrixKernel.open(simulated))
            else:
                self._kernel = run_now(HMatrixKernel.open(board))
                image = pack(shape, leaves, run_now(self._kernel.read("vector_words")))
            self._matrix = run_now(self._kernel.load(image))
            stack.callback(self._kernel.unload, self._matrix)
            self.close = stack.pop_all().close
        self.cycles: int | None = None
        """Those of the last product."""

    def multiply(self, x: Doubles) -> Floats:
        """Return A·x."""
        y = run_now(self._kernel.multiply(self._matrix, x))
        self.cycles = self._kernel.results["cycles"]
        return y
