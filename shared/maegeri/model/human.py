"""The built-in `human`: a standing body of 55 coordinates, for any stature, mass and sex.

Segment lengths, masses and radii of gyration are de Leva's (1996). The rest are Maegeri's own defaults.
"""

import math
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator

from maegeri.documents import Document, Number, reject
from maegeri.model.figure import Sex
from maegeri.model.percentiles import PERCENTILES, Size, size_at

Data = dict[str, Any]
Triple = tuple[float, float, float]


class Build(Document):
    """The size and sex of a person, which shape the built-in model `human`."""

    stature: Annotated[Number, Field(ge=0.5, le=2.8)] | None = None
    """The height of the model `human`, in metres. By default it is that of the `percentile`, or else 1.741
    for a man and 1.735 for a woman.
    """

    mass: Annotated[Number, Field(ge=5, le=400)] | None = None
    """The body mass of the model `human`, in kilograms. By default it is that of the `percentile`, or else 73
    for a man and 61.9 for a woman.
    """

    sex: Sex = "male"
    """Chooses the segment proportions, the usual size and the joint strengths of the model `human`."""

    percentile: Annotated[Number, Field(ge=PERCENTILES[0], le=PERCENTILES[-1])] | None = None
    """Gives `human` the stature and the mass of this percentile of its `sex`, in the ANSUR II survey. It
    needs `sex`, and takes the place of `stature`.
    """

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.percentile is not None and "sex" not in self.model_fields_set:
            reject(("percentile",), "Say of whom: give `sex` as well, male or female.")
        if self.percentile is not None and self.stature is not None:
            reject(("percentile",), "Give a percentile or a stature, not both.")
        return self

    @property
    def size(self) -> Size:
        usual = _REFERENCE[self.sex] if self.percentile is None else size_at(self.percentile, self.sex)
        return Size(self.stature or usual.stature, self.mass or usual.mass)


class _Segment(NamedTuple):
    length: float  # in statures
    mass: float  # per cent of the body's
    centre: float  # per cent of the length, from the upper end
    radii: Triple  # of gyration about x, y and z, in per cent of the length


# Male, then female.
_SEGMENTS = {
    "head": ((0.1395, 6.94, 50.02, (30.3, 26.1, 31.5)), (0.1405, 6.68, 48.41, (27.1, 26.1, 29.5))),
    "chest": ((0.1391, 15.96, 50.66, (50.5, 46.5, 32.0)), (0.1314, 15.45, 50.50, (46.6, 44.9, 31.4))),
    "waist": ((0.1238, 16.33, 45.02, (48.2, 46.8, 38.3)), (0.1183, 14.65, 45.12, (43.3, 41.5, 35.4))),
    "pelvis": ((0.0837, 11.17, 61.15, (61.5, 58.7, 55.1)), (0.1046, 12.47, 49.20, (43.3, 44.4, 40.2))),
    "upper_arm": ((0.1618, 2.71, 57.72, (28.5, 15.8, 26.9)), (0.1586, 2.55, 57.54, (27.8, 14.8, 26.0))),
    "forearm": ((0.1545, 1.62, 45.74, (27.6, 12.1, 26.5)), (0.1523, 1.38, 45.59, (26.1, 9.4, 25.7))),
    "hand": ((0.1079, 0.61, 36.24, (28.8, 18.4, 23.5)), (0.0980, 0.56, 34.27, (24.4, 15.4, 20.8))),
    "thigh": ((0.2425, 14.16, 40.95, (32.9, 14.9, 32.9)), (0.2124, 14.78, 36.12, (36.9, 16.2, 36.4))),
    "shank": ((0.2529, 4.33, 43.95, (25.1, 10.2, 24.6)), (0.2528, 4.81, 43.52, (26.7, 9.2, 26.3))),
    "foot": ((0.1482, 1.37, 44.15, (12.4, 25.7, 24.5)), (0.1316, 1.29, 40.14, (13.9, 29.9, 27.9))),
}
_REFERENCE = {"male": Size(1.741, 73.0), "female": Size(1.735, 61.9)}
_STANDING = ("head", "chest", "waist", "pelvis", "thigh", "shank")
_ANKLE_HEIGHT, _HIP_WIDTH, _SHOULDER_WIDTH, _SHOULDER_DROP, _SOLE_WIDTH = 0.039, 0.048, 0.105, 0.04, 0.0275
_CLAVICLE_SHARE, _NECK_SHARE, _TOES_SHARE = 0.06, 0.2, 0.15  # of the chest's, head's and foot's mass

# Each coordinate of a joint on the right: its name, axis, range, neutral angle and reluctance.
Turn = tuple[str, str, float, float, float, float]
_SPINE: list[Turn] = [
    ("flexion", "-z", -7, 20, 0, 14),
    ("bend", "x", -9, 9, 0, 30),
    ("twist", "y", -12, 12, 0, 14),
]
_TURNS: dict[str, list[Turn]] = {
    "pelvis": [("rotation", "y", 0, 0, 0, 8), ("tilt", "-z", -30, 90, 0, 1.5), ("list", "x", -45, 45, 0, 15)],
    "neck": [("flexion", "-z", -35, 35, 0, 3), ("bend", "x", -35, 35, 0, 8), ("twist", "y", -35, 35, 0, 2)],
    "head": [("flexion", "-z", -25, 20, 0, 3), ("twist", "y", -45, 45, 0, 2)],
    "clavicle": [("elevation", "-x", -5, 45, 0, 5), ("protraction", "y", -15, 15, 0, 8)],
    "shoulder": [
        ("flexion", "z", -60, 180, 0, 0.3),
        ("abduction", "-x", -45, 170, 8, 1),
        ("rotation", "y", -90, 90, 0, 0.4),
    ],
    "elbow": [("flexion", "z", 0, 150, 12, 0.3), ("pronation", "y", -80, 80, 0, 0.3)],
    "wrist": [("flexion", "x", -70, 80, 0, 2), ("deviation", "z", -30, 20, 0, 4)],
    "hip": [
        ("flexion", "z", -20, 130, 2, 0.4),
        ("adduction", "x", -45, 30, 0, 3),
        ("rotation", "y", -45, 40, 0, 3),
    ],
    "knee": [("flexion", "-z", 0, 140, 4, 0.25)],
    "ankle": [("flexion", "z", -50, 30, 2, 1), ("inversion", "x", -15, 35, 0, 3)],
    "toes": [("flexion", "z", -30, 70, 0, 3)],
}
_LOCATION_RELUCTANCE = {"x": 10.0, "y": 2.0, "z": 20.0}
# An idle arm hangs, and people bend their knees rather than let the trunk go level.
_PLUMB = {"thorax": 6.0, "head": 0.3, "upper_arm_r": 1.2, "upper_arm_l": 1.2}
_LEAN = math.radians(2)


def human_document(build: Build) -> Data:
    return _Human(build).document


class _Human:
    """Each body's origin is at its joint, with axes about the ground's at rest. The soles are at y = 0."""

    def __init__(self, build: Build) -> None:
        self._stature, self._mass = build.size
        table = {name: _Segment(*pair[build.sex == "female"]) for name, pair in _SEGMENTS.items()}
        self._segments, self._whole = (
            table,
            sum(s.mass * (1 + (n not in _STANDING[:4])) for n, s in table.items()),
        )
        # The table's segments do not quite add up to the stature.
        stretch = (1 - _ANKLE_HEIGHT) / sum(table[name].length for name in _STANDING)
        self._lengths = {
            n: s.length * self._stature * (stretch if n in _STANDING else 1) for n, s in table.items()
        }
        self._girth = self._stature * (self._mass / self._stature**3 / (73.0 / 1.741**3)) ** 0.5
        self._figure: Data = {"reluctance": {}, "plumb": dict(_PLUMB), "feet": [], "capsules": []}
        self._figure["sex"] = build.sex
        self.document: Data = {
            "name": "human",
            "description": f"A {build.sex} body of {self._stature:g} m and {self._mass:g} kg, for postures",
            **{key: [] for key in ("coordinates", "bodies", "markers")},
            "figure": self._figure,
        }
        self._add_trunk()
        for side, sign in (("_r", 1.0), ("_l", -1.0)):
            self._add_arm(side, sign)
            self._add_leg(side, sign)

    def _add_trunk(self) -> None:
        length, stature = self._lengths, self._stature
        # The neutral leg leans 2° at the hip and bends 4° at the knee.
        legs = length["thigh"] + length["shank"]
        hips = (
            math.sin(_LEAN) * (length["shank"] - length["thigh"]),
            _ANKLE_HEIGHT * stature + math.cos(_LEAN) * legs,
            0.0,
        )
        pelvis = self._add(
            "pelvis", "ground", (0, 0, 0), self._turns("pelvis", "pelvis"), "pelvis", length["pelvis"]
        )
        pelvis["joint"]["translations"] = [{"axis": axis, "coordinate": f"pelvis_{axis}"} for axis in "xyz"]
        for axis, default in zip("xyz", hips, strict=True):
            self.document["coordinates"].append({"name": f"pelvis_{axis}", "default": default})
            self._figure["reluctance"][f"pelvis_{axis}"] = _LOCATION_RELUCTANCE[axis]
        self._across("pelvis", 0.2 * length["pelvis"], 0.03, 0.058)

        parent, height = "pelvis", length["pelvis"]
        for number, (name, segment) in enumerate(
            [("abdomen", "waist"), ("midriff", "waist"), ("thorax", "chest"), ("chest", "chest")], start=1
        ):
            share = 0.5 - 2 * _CLAVICLE_SHARE * (name == "chest")
            turns = self._turns(f"spine{number}", _SPINE)
            self._add(name, parent, (0, height, 0), turns, segment, height := length[segment] / 2, share)
            self._across(
                name, 0.0 if name == "chest" else 0.1 * height, 0.028 + 0.008 * (segment == "chest"), 0.056
            )
            parent = name

        neck, skull = 0.3 * length["head"], 0.7 * length["head"]
        self._add("neck", "chest", (0, height, 0), self._turns("neck", "neck"), "head", neck, _NECK_SHARE)
        self._add("head", "neck", (0, neck, 0), self._turns("head", "head"), "head", skull, 1 - _NECK_SHARE)
        self._capsule("neck", (0, -0.3 * neck, 0), (0, neck, 0), 0.028 * self._girth)
        self._capsule(
            "head",
            (0.008 * stature, 0.22 * skull, 0),
            (0.004 * stature, skull - 0.048 * stature, 0),
            0.048 * stature,
        )
        eye = (0.052 * stature, skull - 0.064 * stature, 0.0)
        self._figure["eye"] = {"body": "head", "location": eye}
        self._mark(
            eyes=("head", eye), vertex=("head", (0, skull, 0)), sternum=("chest", (0.056 * self._girth, 0, 0))
        )

    def _add_arm(self, side: str, sign: float) -> None:
        length, stature = self._lengths, self._stature
        inner, reach = (
            0.012 * stature,
            (_SHOULDER_WIDTH - 0.012) * stature * max(1.0, self._girth / stature) ** 0.5,
        )
        at = (0, length["chest"] / 2 - _SHOULDER_DROP * stature, sign * inner)
        turns = self._turns("clavicle", "clavicle", side)
        clavicle = self._add(f"clavicle{side}", "chest", at, turns, "chest", reach, _CLAVICLE_SHARE)
        clavicle["center_of_mass"] = (0, 0, sign * reach / 2)
        self._capsule(f"clavicle{side}", (0, 0, 0), (0, 0, sign * reach), 0.028 * self._girth)
        parent, at = f"clavicle{side}", (0, 0, sign * reach)
        for segment, joint, radius in (
            ("upper_arm", "shoulder", 0.025),
            ("forearm", "elbow", 0.021),
            ("hand", "wrist", 0.017),
        ):
            self._limb(segment + side, parent, at, self._turns(joint, joint, side), segment, radius)
            self._mark(**{joint + side: (segment + side, (0, 0, 0))})
            parent, at = segment + side, (0, -length[segment], 0)
        self._mark(
            **{f"palm{side}": (parent, (0, -0.42 * length["hand"], 0)), f"fingertip{side}": (parent, at)}
        )

    def _add_leg(self, side: str, sign: float) -> None:
        length, height, wide = self._lengths, _ANKLE_HEIGHT * self._stature, _SOLE_WIDTH * self._stature
        parent, at = "pelvis", (0.0, 0.0, sign * _HIP_WIDTH * self._stature)
        for segment, joint, radius in (("thigh", "hip", 0.04), ("shank", "knee", 0.03)):
            self._limb(segment + side, parent, at, self._turns(joint, joint, side), segment, radius)
            self._mark(**{joint + side: (segment + side, (0, 0, 0))})
            parent, at = segment + side, (0, -length[segment], 0)
        heel, ball, tip = (share * length["foot"] for share in (-0.25, 0.5, 0.25))
        foot, toes, low = f"foot{side}", f"toes{side}", 0.3 * height
        turns = self._turns("ankle", "ankle", side), self._turns("toes", "toes", side)
        body = self._add(foot, parent, at, turns[0], "foot", length["foot"], 1 - _TOES_SHARE)
        body["center_of_mass"] = (0.12 * length["foot"], -height / 2, 0)
        body = self._add(toes, foot, (ball, low - height, 0), turns[1], "foot", tip, _TOES_SHARE)
        body["center_of_mass"] = (tip / 2, 0, 0)
        self._capsule(foot, (heel + height / 2, -height / 2, 0), (ball - low, -height / 2, 0), height / 2)
        self._capsule(toes, (0, 0, 0), (tip - low, 0, 0), low)
        self._figure["feet"] += [
            {"body": foot, "sole": [(x, -height, z) for x in (heel, ball) for z in (-wide, wide)]},
            {"body": toes, "sole": [(0.6 * tip, -low, z) for z in (-wide, wide)]},
        ]
        self._mark(
            **{
                f"ankle{side}": (foot, (0, 0, 0)),
                f"heel{side}": (foot, (heel, -height, 0)),
                f"toe{side}": (toes, (tip, -low, 0)),
            }
        )

    def _turns(self, joint: str, turns: str | list[Turn], side: str = "") -> list[Data]:
        """Adds a joint's coordinates, and returns its rotations. On the left they are mirrored."""
        rotations = []
        for motion, axis, low, high, neutral, reluctance in (
            _TURNS[turns] if isinstance(turns, str) else turns
        ):
            name = f"{joint}_{motion}{side}"
            self.document["coordinates"].append(
                {"name": name, "default": neutral, "range": (low, high) if low < high else None}
            )
            self._figure["reluctance"][name] = reluctance
            mirrored = side == "_l" and not axis.endswith("z")
            rotations.append(
                {"coordinate": name, "axis": f"-{axis}".removeprefix("--") if mirrored else axis}
            )
        return rotations

    def _add(
        self,
        name: str,
        parent: str,
        at: Triple,
        turns: list[Data],
        segment: str,
        length: float,
        share: float = 1,
    ) -> Data:
        """A share of a segment, which rises by `length` from its joint, or hangs if that is negative."""
        table, mass = self._segments[segment], share * self._mass * self._segments[segment].mass / self._whole
        below_top = table.centre / 100 if share == 1 else 0.5
        body = {
            "name": name,
            "parent": parent,
            "joint": {"location": at, "rotations": turns},
            "mass": mass,
            "center_of_mass": (0, max(length, 0) - abs(length) * below_top, 0),
            "inertia": [mass * (radius / 100 * self._lengths[segment]) ** 2 for radius in table.radii],
        }
        self.document["bodies"].append(body)
        return body

    def _limb(
        self, name: str, parent: str, at: Triple, turns: list[Data], segment: str, girth: float
    ) -> None:
        length, radius = self._lengths[segment], girth * self._girth
        self._add(name, parent, at, turns, segment, -length)
        self._capsule(
            name, (0, -radius / 2, 0), (0, radius * (1 if segment == "hand" else 0.3) - length, 0), radius
        )

    def _across(self, body: str, height: float, half_width: float, radius: float) -> None:
        side = half_width * self._girth
        self._capsule(body, (0, height, -side), (0, height, side), radius * self._girth)

    def _capsule(self, body: str, start: Triple, end: Triple, radius: float) -> None:
        self._figure["capsules"].append({"body": body, "ends": (start, end), "radius": radius})

    def _mark(self, **places: tuple[str, Triple]) -> None:
        self.document["markers"] += [
            {"name": n, "body": body, "location": at} for n, (body, at) in places.items()
        ]
