"""The kinds of objective term. A new one is a module here and a member of `AnyTerm`."""

from typing import Annotated

from pydantic import Field

from maegeri.problem.terms.hold import Hold

AnyTerm = Annotated[Hold, Field(discriminator="kind")]
