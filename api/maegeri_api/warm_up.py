"""Imported by the process that the server's children are forked from, so that they start with all this done.

A child that had to do it would take a second over its first request.
"""

import gc
import importlib

from maegeri.formats.models import load_model
from maegeri.model.library import builtin_names
from maegeri.optimization.job import Job
from maegeri.optimization.kind import SearchKind
from maegeri.queue.registry import kind_named, kind_names

for module in ("maegeri_api.app", "maegeri.queue.workplaces", "charset_normalizer", "psycopg"):
    importlib.import_module(module)
for kind in kind_names():
    kind_named(kind)
for name in builtin_names():
    load_model(name)
Job.parse(SearchKind.example).to_dict()
gc.freeze()  # or each child's collector would touch, and so copy, all that they share
