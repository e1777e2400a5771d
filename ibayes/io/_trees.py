"""Converts a tree of dataclasses to JSON values plus a table of arrays, and back.

A file never names a class. Type annotations decide what is built, and every value is checked against them.
"""

import dataclasses
import types
from collections.abc import Mapping
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from ibayes._types import Array

_ARRAY, _SCALAR = "$array", "$scalar"
# What may stand for each plain type. Users give settings such as upright=1 or beta=20.
_JSON_TYPES: dict[Any, tuple[type, ...]] = {
    bool: (bool, int),
    int: (int, bool),
    float: (float, int),
    str: (str,),
    types.NoneType: (types.NoneType,),
}


class Mismatch(ValueError):
    """A stored value that does not fit its annotation."""


def flatten(value: Any, arrays: dict[str, Array]) -> Any:
    """Return `value` as JSON values. Its arrays are added to `arrays`, and replaced by their names."""
    # NumPy scalars keep their type: a Python float in their place could change the rounding of a resumed run.
    if isinstance(value, np.ndarray | np.number | np.bool_):
        if value.dtype.kind not in "buifc":
            raise TypeError(f"only arrays of numbers can be saved, not of {value.dtype}")
        name = f"array_{len(arrays)}"
        arrays[name] = np.asarray(value)
        return {_ARRAY if isinstance(value, np.ndarray) else _SCALAR: name}
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
    if isinstance(value, dict):
        return {key: flatten(item, arrays) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [flatten(item, arrays) for item in value]
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(f"a {type(value).__name__} cannot be saved")


def rebuild(stored: Any, hint: Any, arrays: Mapping[str, Array], where: str) -> Any:
    """Undo `flatten` for a value of the type `hint`. `where` names the value in an error."""
    hint = getattr(hint, "__value__", hint)  # what a `type` alias stands for
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    origin = get_origin(getattr(origin, "__value__", None)) or origin
    if origin in (Union, types.UnionType):
        return _rebuild_union(stored, arguments, arrays, where)
    if isinstance(stored, dict) and stored.keys() in ({_ARRAY}, {_SCALAR}):
        return _look_up(stored, origin, arrays, where)
    if isinstance(stored, dict) and dataclasses.is_dataclass(origin):
        return _rebuild_dataclass(stored, origin, arguments, arrays, where)
    if isinstance(stored, dict) and origin in (dict, Mapping, Any):
        item_hint = arguments[1] if arguments else Any
        return {key: rebuild(item, item_hint, arrays, f"{where}.{key}") for key, item in stored.items()}
    if isinstance(stored, list) and (origin in (list, Any) or (isinstance(origin, type) and issubclass(origin, tuple))):
        return _rebuild_sequence(stored, origin, arguments, arrays, where)
    if origin is int and isinstance(stored, float) and stored.is_integer():
        return int(stored)
    if origin is Any or (origin is Literal and stored in arguments) or type(stored) in _JSON_TYPES.get(origin, ()):
        return stored
    raise Mismatch(f"{where} has the wrong type")


def _rebuild_union(stored: Any, options: tuple[Any, ...], arrays: Mapping[str, Array], where: str) -> Any:
    mismatches = []
    for option in options:
        try:
            return rebuild(stored, option, arrays, where)
        except Mismatch as mismatch:
            mismatches.append(mismatch)
    raise mismatches[0]


def _look_up(stored: dict[str, Any], origin: Any, arrays: Mapping[str, Array], where: str) -> Any:
    [(tag, name)] = stored.items()
    if name not in arrays:
        raise Mismatch(f"the array for {where} is missing")
    array = arrays[name]
    if tag == _ARRAY and origin in (np.ndarray, Any):
        return array
    if tag == _ARRAY and origin is tuple and array.ndim == 1:
        return tuple(array)
    if tag == _SCALAR and array.ndim == 0 and (origin is Any or type(array.item()) in _JSON_TYPES.get(origin, ())):
        return array[()]
    raise Mismatch(f"{where} has the wrong type")


def _rebuild_dataclass(
    stored: dict[str, Any], cls: Any, arguments: tuple[Any, ...], arrays: Mapping[str, Array], where: str
) -> Any:
    hints = get_type_hints(cls)
    bound = dict(zip(getattr(cls, "__parameters__", ()), arguments, strict=False))
    if unknown := stored.keys() - hints.keys():
        raise Mismatch(f"{where} has the unknown field {min(unknown)!r}")
    fields = {name: rebuild(stored[name], _bind(hints[name], bound), arrays, f"{where}.{name}") for name in stored}
    try:
        return cls(**fields)  # a field that a later release adds takes its default
    except TypeError as error:
        raise Mismatch(f"{where} is incomplete: {error}") from None


def _bind(hint: Any, bound: dict[Any, Any]) -> Any:
    """Put a generic dataclass's arguments in the place of the type variables in one of its annotations."""
    if isinstance(hint, TypeVar):
        return bound[hint]
    variables = getattr(hint, "__parameters__", ())
    if variables and all(variable in bound for variable in variables):
        return hint[tuple(bound[variable] for variable in variables)]
    return hint


def _rebuild_sequence(
    stored: list[Any], origin: Any, arguments: tuple[Any, ...], arrays: Mapping[str, Array], where: str
) -> Any:
    named = hasattr(origin, "_fields")
    if named:
        arguments = tuple(get_type_hints(origin).values())
    elif origin is not tuple or not arguments or arguments[-1] is Ellipsis:
        arguments = (arguments[:1] or (Any,)) * len(stored)
    if len(arguments) != len(stored):
        raise Mismatch(f"{where} has {len(stored)} items, not {len(arguments)}")
    items = [rebuild(item, arguments[index], arrays, f"{where}[{index}]") for index, item in enumerate(stored)]
    return origin(*items) if named else tuple(items) if origin is tuple else items
