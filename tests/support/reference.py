"""The thigh as a plain differential equation for SciPy. It shares no code with the simulator."""

import itertools
from math import exp, log, log1p, radians, sin

import numpy as np
from scipy.integrate import solve_ivp

F0, L0, L0T, LMAX = 4500.0, 0.081, 0.3536, 1.2302
_SLOW_SHAPE = {
    "omega": 1.1244,
    "beta": 2.3,
    "rho": 1.62,
    "cv": (5.88, 0),
    "av": (-4.7, 8.41, -5.31),
    "nf1": 5,
}
FIBERS = {
    "super-slow": _SLOW_SHAPE
    | {"vmax": -3.94, "bv": 0.17468, "tf": (0.068567, 0.045333, 0.094067, 0.050433)},
    "slow": _SLOW_SHAPE | {"vmax": -7.88, "bv": 0.34936, "tf": (0.034283, 0.022667, 0.047033, 0.025217)},
    "fast": {
        "omega": 0.74633,
        "beta": 1.55,
        "rho": 2.12,
        "cv": (-5.7, 9.18),
        "av": (-1.53, 0, 0),
        "nf1": 3.31,
    }
    | {"vmax": -9.1516, "bv": 0.68637, "tf": (0.02057, 0.0136, 0.02822, 0.01513), "sag": True},
}


def _softplus(x):
    return x if x > 35 else log1p(exp(x))


def _unit(fiber, f_env, state, length, velocity):
    """The unit's force per share, and the rates of its four states."""
    f_int, f_eff, l_eff, z = state
    lg = max(length, 0.1)
    nf = max(0.5, 2.11 + fiber["nf1"] * (1 / max(l_eff, 0.1) - 1))
    af = 1 - exp(-((max(0, z * f_eff) / (0.56 * nf)) ** nf))
    fl = exp(-(abs((lg ** fiber["beta"] - 1) / fiber["omega"]) ** fiber["rho"]))
    if velocity < 0:
        fv = (fiber["vmax"] - velocity) / (
            fiber["vmax"] + max(0, fiber["cv"][0] + fiber["cv"][1] * lg) * velocity
        )
    else:
        av = fiber["av"][0] + fiber["av"][1] * lg + fiber["av"][2] * lg**2
        fv = (fiber["bv"] - av * velocity) / (fiber["bv"] + velocity)
    pe2 = min(0, -0.02 * (exp(-21.0375 * (lg - 0.70222)) - 1))
    tf1, tf2, tf3, tf4 = fiber["tf"]
    tf = tf1 * lg**2 + tf2 * f_env if f_int >= f_eff else (tf3 + tf4 * af) / lg
    if fiber.get("sag"):
        dz = ((1.76 if f_eff < 0.1 else 0.96) - z) / 0.043
    else:
        dz = (1 - 0.35 * (1 - exp(-abs(velocity) / 0.1)) - z) / 0.2
    dl_eff = (length - l_eff) ** 3 / (8.8e-5 * max(1 - af, 1e-6))
    return af * (fl * fv + pe2), [(f_env - f_int) / tf, (f_int - f_eff) / tf, dl_eff, dz]


def hip_angles(units, excitation, edges, times):
    """Degrees at `times`. `units` are (fibre, share) in order; `excitation(t)` is smooth between `edges`."""
    thresholds = [max(0.001, 0.8 * total) for total in itertools.accumulate(share for _, share in units)]

    def rates(t, y, start, end):
        angle, speed, length, velocity = y[:4]
        u = excitation(min(max(t, start + 1e-11), end - 1e-11))
        active, unit_rates = 0.0, []
        for index, ((fiber, share), threshold) in enumerate(zip(units, thresholds, strict=True)):
            f_env = 0.0 if u < threshold - 1e-12 else 0.5 + 1.5 * (u - threshold) / (1 - threshold)
            force, own = _unit(fiber, f_env, y[4 + 4 * index : 8 + 4 * index], length, velocity)
            active, unit_rates = active + share * force, unit_rates + own
        tendon = (
            F0 * 27.8 * 0.0047 * _softplus(((0.418 - 0.035 * angle - length * L0) / L0T - 0.964) / 0.0047)
        )
        passive = 23 * 0.046 * _softplus((length / LMAX - 1.17) / 0.046) + 0.01 * velocity
        beyond = angle - min(max(angle, radians(-5)), radians(110))
        moment = 0.035 * tendon - (100 * beyond + 40 * speed if beyond else 0)
        pull = (tendon - F0 * max(0, passive + active)) / (0.5 * 1060 * L0 * F0 / 318000 * L0)
        return [speed, (moment - 34.9063344 * sin(angle)) / 1.1652304, velocity, pull, *unit_rates]

    slack = L0T * (0.964 + 0.0047 * log(23 * 0.046 / (27.8 * 0.0047)) - 0.0047 * 1.17 / 0.046)
    state = [0, 0, (0.418 - slack) / (L0 + 0.0047 * L0T / (0.046 * LMAX)), 0]
    for fiber, _ in units:
        state += [0, 0, 1, 1.76 if fiber.get("sag") else 1]
    angles = np.zeros(len(times))
    for start, end in itertools.pairwise(sorted({0.0, *edges, times[-1]})):
        piece = solve_ivp(
            rates,
            (start, end),
            state,
            "RK45",
            args=(start, end),
            rtol=1e-7,
            atol=1e-9,
            dense_output=True,
            max_step=2e-4,
        )
        if (inside := (times >= start) & (times <= end)).any():
            angles[inside] = piece.sol(times[inside])[0]
        state = piece.y[:, -1]
    return np.degrees(angles)
