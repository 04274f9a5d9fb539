"""The usual names of a leg's muscles, and the groups that walking controllers know them by."""

import re
from collections.abc import Iterable

from maegeri.model.sides import side_of, without_side

# Matched against a name's letters alone, in lower case, so `vas_med_r` and `VastusMedialis.R` both fit.
_USUAL_NAMES = {
    "glut_med": "gl(ut|uteus)?(med(ius)?|min(imus)?)|(hip)?abd(uctors?)?|hab",
    "add_mag": "add(uctor)?(mag(nus)?|long(us)?|brev(is)?).*|(hip)?add(uctors?)?|had",
    "hamstrings": "ham(s|strings?)?|semi(mem|ten).*|bifemlh|bflh|bicepsfemoris(lh|long(head)?)?",
    "bifemsh": "bifemsh|bfsh|bicepsfemoris(sh|short(head)?)",
    "glut_max": "gl(ut|uteus)?max(imus)?|glu|glutei",
    "iliopsoas": "iliopsoas|iliacus|psoas(major)?|hipflexors?|hfl",
    "rect_fem": "rect?(us)?fem(oris)?|rf",
    "vasti": "vas(ti|tii|tus)?((med|int|lat).*)?",
    "gastroc": "gas(troc(nemius|nemii|s)?)?((med|lat).*)?|(med|lat)(ial|eral)?gas(troc(nemius)?)?",
    "soleus": "sol(eus)?",
    "tib_ant": "tib(ialis)?ant(erior)?|ta|ext(ensor)?(dig|hal).*|edl|ehl|per(oneus)?tert(ius)?",
}
GROUPS = tuple(_USUAL_NAMES)


def muscle_groups(muscles: Iterable[str]) -> dict[str, list[str]]:
    """The muscles that have a usual name, by their group and side, such as `vasti_r`."""
    groups: dict[str, list[str]] = {}
    for muscle in muscles:
        letters = re.sub("[^a-z]", "", without_side(muscle).lower())
        group = next((group for group, names in _USUAL_NAMES.items() if re.fullmatch(names, letters)), None)
        if group and side_of(muscle):
            groups.setdefault(group + side_of(muscle), []).append(muscle)
    return groups
