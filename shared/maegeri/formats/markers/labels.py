"""Finds the model's markers among a recording's labels, despite prefixes and differences of spelling."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from maegeri.errors import Fault, InputError, listed, unknown
from maegeri.formats.markers.trial import Trial
from maegeri.formats.table import loose_name

_SEPARATORS = ":_. -"  # that may end a subject's prefix
_SECOND_SUBJECT_SHARE = 0.5  # a prefix with more than this share of the best one's matches is no accident
_UNLABELLED = re.compile(r"(?:.*:)?(?:\*|point)\d+")  # as Vicon, and our own readers, name such points
_FEWEST_AMONG_UNLABELLED = 6  # markers, enough for two segments


class Matches(NamedTuple):
    recorded: dict[int, str]  # by column, the subject's markers that have data, without the subject's prefix
    columns: dict[str, int]  # the column of each of the model's markers that is among those
    warnings: list[str]


def match_labels(names: list[str], trial: Trial, subject: str | None) -> Matches:
    """`names` are those of the model's markers. An exact match goes before a loose one."""
    samples = (~np.isnan(trial.positions[..., 0])).sum(axis=0)
    prefix = _subject_prefix(names, trial, subject)
    recorded = {
        column: label.removeprefix(prefix)
        for column, label in enumerate(trial.labels)
        if samples[column] and (label.startswith(prefix) or ":" not in label)
    }
    by_label = defaultdict(list)
    by_bare_label = defaultdict(list)
    for column, label in recorded.items():
        by_label[label].append(column)
        by_bare_label[bare_label(label)].append(column)

    columns = {}
    warnings = []
    for name in names:
        found = by_label[name] or by_bare_label[bare_label(name)]
        if found:
            columns[name] = max(found, key=lambda column: samples[column])
        if len(found) > 1:
            warnings.append(f"{trial.name} has {len(found)} markers named {name}; the most complete is used.")
    return Matches(recorded, columns, warnings)


def bare_label(label: str) -> str:
    """Without a prefix such as `Anna:`, and spelt so that case and spaces make no difference."""
    _, _, name = label.rpartition(":")
    return loose_name(name.strip())


def describe_shortfall(source: str, matches: Matches, wanted: list[str], used: list[str]) -> str | None:
    """The counts, if most markers of both sides find no match. Either side may well be part of the other."""
    used_columns = {matches.columns[name] for name in used}
    spare = [label for column, label in matches.recorded.items() if column not in used_columns]
    if len(used) >= _FEWEST_AMONG_UNLABELLED:
        spare = [label for label in spare if not _UNLABELLED.fullmatch(label)]
    absent = [name for name in wanted if name not in used]
    if len(used) >= min(len(spare), len(absent)):
        return None
    return (
        f"Only {len(used)} of the {len(used) + len(spare)} markers in {source} can be used, and only "
        f"{len(used)} of the {len(wanted)} that the model and its weights ask for. The recording also has "
        f"{listed(spare)}. There is no match for {listed(absent)}."
    )


def _subject_prefix(names: list[str], trial: Trial, subject: str | None) -> str:
    """What stands before the model's names in the trial's labels, such as `Anna:` or `S01_`."""
    counts = _prefix_counts(names, trial.labels)
    prefixes = [prefix for prefix, _ in counts.most_common()]
    subjects = {prefix.rstrip(_SEPARATORS): prefix for prefix in prefixes if prefix}
    if subject is not None:
        if subject not in subjects:
            raise InputError([Fault("subject", unknown("subject", subject, subjects))])
        return subjects[subject]
    if len(prefixes) > 1:
        best, second = prefixes[:2]
        if best and second and counts[second] > _SECOND_SUBJECT_SHARE * counts[best]:
            raise InputError(
                f"{trial.name} holds several subjects: {listed(list(subjects))}. Choose one as `subject`."
            )
    return prefixes[0] if prefixes else ""


def _prefix_counts(names: list[str], labels: list[str]) -> Counter[str]:
    """How many different labels are one of the `names` behind each prefix, the empty one included."""
    wanted = {bare_label(name) for name in names}
    counts = Counter[str]()
    for label in dict.fromkeys(labels):
        after_separators = [place + 1 for place, character in enumerate(label) if character in _SEPARATORS]
        for cut in [0, *after_separators]:
            if loose_name(label[cut:]) in wanted:
                counts[label[:cut]] += 1
                break
    return counts
