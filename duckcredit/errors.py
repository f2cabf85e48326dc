"""The errors that duckcredit raises, and what its checks of arguments share."""

import math
from collections.abc import Hashable
from numbers import Real


class DuckCreditError(Exception):
    """Base of every error of ours. The message names the cause and the remedy."""


class InputError(DuckCreditError):
    """An argument, or the data that it names, cannot be used."""


class FitError(DuckCreditError):
    """The data have no maximum likelihood estimate: separation, or no convergence."""


class DatabaseError(DuckCreditError):
    """The database cannot be opened or changed as asked. It is left as it was."""


def shown(value: object) -> str:
    """An argument for a message. A frame, a model or a connection goes by its type."""
    text = repr(value)
    if "\n" in text or text.startswith("<"):
        return f"the {type(value).__name__} given"
    return text if len(text) <= 80 else text[:77] + "..."


def is_real(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def check_choice(option: str, value: object, choices: tuple[object, ...] = (False, True)) -> None:
    if not isinstance(value, Hashable) or value not in choices:
        raise InputError(f"{option} is one of {', '.join(map(repr, choices))}, not {shown(value)}.")
