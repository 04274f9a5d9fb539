"""The forces' states by name, so that one movement can go on from where another was."""

from collections.abc import Mapping

from maegeri.compiler.loop import Loop
from maegeri.compiler.trace import Expr, Scalar
from maegeri.errors import Fault, InputError, quoted


class StateLoop(Loop):
    """A loop whose named states start from `saved` values, if there are any."""

    def __init__(self, steps: int, saved: Mapping[str, float] | None) -> None:
        super().__init__(steps)
        self._saved, self.resumed = saved, saved is not None
        self._named: dict[str, Expr] = {}

    def require(self, name: str) -> None:
        """Refuses saved values that lack this one."""
        if self._saved is not None and name not in self._saved:
            raise _mismatch(f"it lacks {quoted(name)}")

    def state(self, name: str, at_rest: Scalar) -> Expr:
        self.require(name)
        self._named[name] = self.carry(at_rest if self._saved is None else self._saved[name])
        return self._named[name]

    def latest(self, skeleton: Mapping[str, Scalar]) -> dict[str, Scalar]:
        """The whole state at this pass: the `skeleton`'s, and every named one after its step."""
        whole = {**skeleton, **{name: self.updates[state] for name, state in self._named.items()}}
        if surplus := sorted((self._saved or {}).keys() - whole.keys()):
            raise _mismatch(f"this model has no {quoted(surplus[0])}")
        return whole


def _mismatch(cause: str) -> InputError:
    message = (
        f"The state does not fit: {cause}. Both models need the same coordinates, muscles and motor units."
    )
    return InputError([Fault("start", message)])
