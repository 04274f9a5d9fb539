"""Where Maegeri, on purpose, does not do with a model what OpenSim 4.6 does."""

from collections.abc import Iterator

from maegeri.errors import listed, quoted
from maegeri.formats.osim.components import Components, Data
from maegeri.formats.osim.functions import function_in, inputs_of
from maegeri.formats.osim.xml import Element
from maegeri.model.hill import DeGrooteFregly

_ONCE_DIFFERENTIABLE = ("ExpressionBasedFunction", "MultivariatePolynomialFunction")
_METRES = ("", "m", "meter", "meters", "metre", "metres", "unassigned")
_SHARED_BY_ALL = {
    key: DeGrooteFregly.model_fields[key].default
    for key in ("activation_time", "deactivation_time", "activation_smoothing")
}


def departures(components: Components, document: Data) -> Iterator[Data]:
    """Notes for the model's `document`."""
    if (unit := components.model.word("length_units")).lower() not in _METRES:
        yield note("pose", f"The model states its lengths in {quoted(unit)}. Maegeri takes them for metres.")
    for text in [
        *_of_muscles(components, document["muscles"]),
        *_of_clutches(components),
        *_of_the_start(document),
        *of_joints(components),
    ]:
        yield note("forces", text)


def note(affects: str, text: str) -> Data:
    return {"affects": affects, "text": text}


def _of_muscles(components: Components, muscles: list[Data]) -> Iterator[str]:
    smooth = {muscle["name"]: muscle for muscle in muscles if muscle["kind"] == "degroote-fregly"}
    elastic = [m for m in components.of_type("DeGrooteFregly2016Muscle") if _is_elastic(smooth.get(m.name))]
    if implicit := [m.name for m in elastic if m.word("tendon_compliance_dynamics_mode") == "implicit"]:
        yield (
            f"The tendons of {listed(implicit)} have implicit dynamics. Maegeri solves their balance with "
            "the fibre in every step, as Moco does. A forward simulation in OpenSim keeps their first force."
        )
    if own_speed := [m.name for m in elastic if _has_its_own_speed(smooth[m.name]["path"])]:
        yield (
            f"The tendons of {listed(own_speed)} follow their paths' lengths. In OpenSim they follow the "
            "speed that the paths' other functions give, which differs where those are not the exact slopes."
        )
    delayed = [muscle for muscle in smooth.values() if not muscle["instant_activation"]]
    constants = [[muscle.get(key, usual) for key, usual in _SHARED_BY_ALL.items()] for muscle in delayed]
    unlike = [muscle["name"] for muscle, own in zip(delayed, constants, strict=True) if own != constants[0]]
    if unlike:
        yield (
            f"Maegeri activates {listed(unlike)} with their own time constants. OpenSim 4.6 gives every "
            f"DeGrooteFregly2016Muscle those of the first, {delayed[0]['name']}."
        )


def of_joints(components: Components) -> Iterator[str]:
    """Where OpenSim's own dynamics do not fit its poses."""
    if curved := [joint.name for joint in components.of_type("ConstantCurvatureJoint")]:
        yield (
            f"OpenSim 4.6 moves {listed(curved)} wrongly, though its poses are right: it gives a bent "
            "ConstantCurvatureJoint velocities that do not fit them. Maegeri's do."
        )
    if tangled := [joint.name for joint in components.of_type("CustomJoint") if _has_tangled_turns(joint)]:
        yield (
            f"OpenSim 4.6 moves {listed(tangled)} wrongly, though its poses are right: it reckons as if each "
            "rotation of a CustomJoint had a coordinate of its own, in their order. Maegeri does not."
        )
    holders = components.of_type("CustomJoint", "CoordinateCouplerConstraint")
    holders += [c for c in components.of_type("Coordinate") if c.switch("prescribed")]
    if names := [
        h.name or h.tag for h in holders if any(e.tag in _ONCE_DIFFERENTIABLE for e in h.descendants())
    ]:
        yield _second_derivative_warning(names)


def _has_tangled_turns(joint: Element) -> bool:
    """Whether OpenSim gets wrong how fast the joint's second and third axes swing.

    It takes the second to swing with the first coordinate alone, and the third with all but the third.
    Knees of one coordinate are left out: their small side turns make the error negligible.
    """
    order = [coordinate.name for coordinate in joint.members("coordinates", "CoordinateSet")]
    axes = {axis.name: axis for axis in joint.descendants() if axis.tag == "TransformAxis"}
    first, second, third = (_turning_with(axes.get(f"rotation{number}")) for number in (1, 2, 3))
    second_is_wrong = second and (first - set(order[:1]) or third & set(order[:1]))
    third_is_wrong = third and (first | second) & set(order[2:3])
    return len(order) > 1 and bool(second_is_wrong or third_is_wrong)


def _turning_with(axis: Element | None) -> set[str]:
    function = axis and function_in(axis, "function")
    return (
        set(axis.word("coordinates").split()) if axis and function and function.tag != "Constant" else set()
    )


def _second_derivative_warning(names: list[str]) -> str:
    return (
        f"OpenSim 4.6 moves {listed(names)} wrongly, though its poses are right: it has no second derivative "
        f"of an {' or a '.join(_ONCE_DIFFERENTIABLE)}, and takes the first. Maegeri has the exact one."
    )


def _of_clutches(components: Components) -> Iterator[str]:
    if off := [
        c.name for c in components.of_type("ClutchedPathSpring") if not c.switch("appliesForce", True)
    ]:
        yield f"Maegeri leaves out {listed(off)}. OpenSim 4.6 cannot switch a ClutchedPathSpring off."


def _of_the_start(document: Data) -> Iterator[str]:
    coordinates = {c["name"]: c for c in document["coordinates"]}
    moving = [name for name, c in coordinates.items() if c["default_speed"] and not c["locked"]]
    if moving and any(map(_is_elastic, document["muscles"])):
        yield (
            f"The model starts with a speed in {listed(moving)}. Maegeri's muscle fibres start still, while "
            "OpenSim's take a share of that speed, so the first forces differ."
        )
    balls = [
        [a["coordinate"] for a in b["joint"]["rotations"]] for b in document["bodies"] if b["joint"]["ball"]
    ]
    hindered = [ball for ball in balls if any(coordinates[name]["locked"] for name in ball)]
    if turning := [name for ball in hindered for name in ball if name in moving]:
        yield (
            f"Maegeri starts {listed(turning)} as if no angle of their joint were locked. OpenSim changes "
            "their speeds to suit the lock."
        )
    pairs = [(name, leader) for name, c in coordinates.items() for leader in inputs_of(c.get("follows", {}))]
    if sped := list(dict.fromkeys(pair[0] for pair in pairs if set(pair) & set(moving))):
        yield (
            f"Maegeri starts {listed(sped)} at the speeds that their couplers give. OpenSim also changes the "
            "speeds of the coordinates that they follow, unless the defaults agree."
        )
    loose = {name for name, c in coordinates.items() if c["yields"] and not c["locked"]}
    if yielding := list(dict.fromkeys(leader for _, leader in pairs if leader in loose)):
        yield (
            f"Maegeri starts {listed(yielding)} at their defaults. OpenSim moves them to meet their "
            "couplers, unless the defaults agree, since they have `is_free_to_satisfy_constraints`."
        )


def _is_elastic(muscle: Data | None) -> bool:
    return muscle is not None and not muscle["rigid_tendon"]


def _has_its_own_speed(path: Data) -> bool:
    return bool(path.get("speed") or path.get("moment_arms"))
