"""The largest errors of joint angles, in degrees.

python -m benchmarks.accuracy
"""

import numpy as np

import maegeri
from tests.support.batches import standard_errors
from tests.support.samples import INDEX, golden, golden_motion


def golden_error(name: str, accuracy: str) -> float:
    motion, truth = golden_motion(name, accuracy), golden(name)
    return max(float(np.abs(motion[joint] - truth[f"{joint}_deg"]).max()) for joint in motion.coordinates)


if __name__ == "__main__":
    for label, names in {"Golden thighs": INDEX.keys() - {"leg9_kick"}, "Golden kick": ["leg9_kick"]}.items():
        errors = {
            accuracy: max(golden_error(name, accuracy) for name in names)
            for accuracy in ("fast", "standard", "fine")
        }
        print(f"{label}:", ", ".join(f"{accuracy} {error:.4f}" for accuracy, error in errors.items()))
    for model, duration, pulses in [
        ("thigh", 1, 40),
        ("thigh-fast", 1, 40),
        ("thigh-fast", 1, 80),
        ("leg9", 0.5, 20),
        ("leg9", 0.4, 8),
    ]:
        trains = np.random.default_rng(1).integers(
            0, 2, (1000, pulses, len(maegeri.load_model(model).muscles))
        )
        percentile, worst = np.percentile(standard_errors(model, duration, trains), [99, 100])
        print(
            f"{model}, {pulses} random pulses, standard against fine: 99% {percentile:.4f}, worst {worst:.4f}"
        )
