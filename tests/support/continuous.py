"""A model's continuous mechanics, integrated by SciPy. No stepper of Maegeri's plays a part."""

import itertools

import numpy as np
from scipy.integrate import solve_ivp

import maegeri
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input
from maegeri.mechanics.system import Mechanics

# Virtual Muscle's rates jump where a rising frequency starts to fall. A Jacobian by differences across that
# jump is huge, and on some processors it stalls LSODA and misleads Radau. This method needs no Jacobian.
METHOD = "DOP853"
# Ten times what the hardest case needs. Every step is kept, so a stalled integrator would fill the memory.
MOST_EVALUATIONS = 200_000


class Equations:
    """dy/dt for y = (q, speeds, every force's state), in SI units."""

    def __init__(self, model, initial=None):
        self.mechanics = Mechanics(maegeri.load_model(model))
        tree = self.mechanics.tree
        initial = initial or {}
        self.inputs = list(self.mechanics.model.inputs)
        self._q = tree.pose(initial)
        self._speeds = [initial.get(f"{c.name}/speed", 0) * tree.si_factors[c.name] for c in tree.free]

    def start(self, excitations):
        instant = self.mechanics.instant(self._q, self._speeds)
        states = self.mechanics.initial_state(instant, dict(zip(self.inputs, excitations, strict=True)))
        self.keys = [(force, key) for force, state in states.items() for key in state]
        return np.array([*self._q, *self._speeds, *(states[force][key] for force, key in self.keys)])

    def balance(self, y, excitations):
        size = len(self._q)
        states = {}
        for (force, key), value in zip(self.keys, y[2 * size :], strict=True):
            states.setdefault(force, {})[key] = value
        instant = self.mechanics.instant(y[:size], y[size : 2 * size])
        return self.mechanics.balance(instant, states, dict(zip(self.inputs, excitations, strict=True)))

    def rates(self, y, excitations):
        balance = self.balance(y, excitations)
        rates = balance.rates()
        return [*balance.instant.speeds, *balance.accelerations(), *(rates[f][key] for f, key in self.keys)]

    def compiled(self, size):
        """The same as `rates`, but quick enough for an integrator."""
        values = [lane_input(np.zeros(1, int), place) for place in range(size + len(self.inputs))]
        kernel = Kernel(Loop(1), self.rates(values[:size], values[size:]), input_shape=(1, len(values)))
        return lambda y, excitations: kernel(np.concatenate([y, excitations])[None, None])[0][:, 0]


def integrated(model, times, table=None, initial=None, tolerance=1e-10):
    """The free coordinates at `times` in degrees and metres, under a `table` of excitations that hold."""
    equations = Equations(model, initial)
    table = table or {"time": [0]}
    rows = [[table[name][row] for name in equations.inputs] for row in range(len(table["time"]))]
    y = equations.start(rows[0])
    rates = equations.compiled(len(y))
    evaluations = itertools.count()

    def counted_rates(time, y, excitations):
        assert next(evaluations) < MOST_EVALUATIONS, f"SciPy's integrator stalled at {time} s"
        return rates(y, excitations)

    found = np.empty((len(y), len(times)))
    for start, end, row in zip(table["time"], [*table["time"][1:], times[-1]], rows, strict=True):
        solution = solve_ivp(
            counted_rates,
            (start, end),
            y,
            args=(row,),
            method=METHOD,
            rtol=tolerance,
            atol=tolerance,
            max_step=1e-3,
            dense_output=True,
        )
        assert solution.success, solution.message
        inside = (times >= start) & (times <= end)
        found[:, inside] = solution.sol(times[inside])
        y = solution.y[:, -1]
    tree = equations.mechanics.tree
    return {c.name: found[j] / tree.si_factors[c.name] for j, c in enumerate(tree.free)}
