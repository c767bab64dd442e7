"""The base of every scene class: frozen, strict, and with one readable error."""

import difflib
from collections.abc import Collection, Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from seasmoke.errors import SceneError

_PROBLEMS = {
    "float_type": "must be a number",
    "int_type": "must be a whole number",
    "bool_type": "must be true or false",
    "string_type": "must be text in quotes",
    "finite_number": "must be a finite number",
    "tuple_type": "must be a list",
    "dict_type": "must be a table",
    "model_type": "must be a table",
    "model_attributes_type": "must be a table",
}


def key(default: Any, unit: str, meaning: str) -> Any:
    """A scene key with its default (`...` for none), unit and meaning."""
    return Field(default, description=meaning, json_schema_extra={"unit": unit})


def _nearest(name: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.65)), None)


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for a name that is not among the `known`."""
    if close := _nearest(name, known := list(known)):
        return f'Did you mean "{close}"?'
    return f"Choose from {', '.join(known)}." if known else "There is none to choose from: add it."


def chosen(name: Any, known: Collection[str], kind: str, key: str = "") -> str:
    """A name that is among the `known`."""
    if not isinstance(name, str) or name not in known:
        raise SceneError(f'there is no {kind} "{name!s:.60}". {suggest(str(name), known)}', key)
    return name


class Table(BaseModel):
    """One table of a scene file. Its keys are the keyword arguments."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    exclusive: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Pairs of keys that contradict each other."""

    def __init__(self, /, **keys: Any) -> None:
        try:
            super().__init__(**{name: _plain(value) for name, value in keys.items()})
        except RecursionError:
            raise SceneError("holds tables or lists that are nested without end.") from None
        except ValidationError as error:
            # A misspelt key also makes the right one missing; the misspelling is the cause.
            first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
            raise self._explain(dict(first)) from None
        for one, other in self.exclusive:
            if keys.get(one) is not None and keys.get(other) is not None:
                raise SceneError(f'contradicts "{one}". Give one of the two.', other)

    @classmethod
    def of(cls, keys: Mapping[Any, Any]) -> Self:
        return cls(**{str(name): value for name, value in keys.items()})

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels to another process as its keys, as classes made for keyframes have no name there."""
        return _from_keys, (self.__pydantic_generic_metadata__["origin"] or type(self), self.given())

    def given(self) -> dict[str, Any]:
        """The keys that were set, shaped like the file."""
        names = [name for name in type(self).model_fields if name == "type" or name in self.model_fields_set]
        return {name: _as_file(getattr(self, name)) for name in names if getattr(self, name) is not None}

    @classmethod
    def unit(cls, name: str) -> str:
        extra = cls.model_fields[name].json_schema_extra
        return str(extra["unit"]) if isinstance(extra, dict) else ""

    @classmethod
    def _explain(cls, error: dict[str, Any]) -> SceneError:
        kind, context, location = error["type"], error.get("ctx", {}), error["loc"]
        if location and location[0] in ("objects", "effects") and location[-1] != "[key]":
            location = location[:2]  # what follows is the `type`
        steps = [step for step in location if not str(step).startswith(("<", "["))]
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
        if isinstance(context.get("error"), SceneError):
            nested: SceneError = context["error"]
            return nested.under(path)
        if kind == "extra_forbidden":
            path = path or str(location[-1])
            close = _nearest(path, cls.model_fields)
            unit = f" ({cls.unit(close)})?" if close and cls.unit(close) else "?"
            return SceneError("unknown key. " + suggest(path, cls.model_fields).replace("?", unit), path)
        if kind == "union_tag_invalid":
            types = context["expected_tags"].replace("'", "").split(", ")
            return SceneError(f'unknown type "{context["tag"]}". {suggest(context["tag"], types)}', f"{path}.type")
        if kind == "union_tag_not_found":
            example = "box" if location[0] == "objects" else "smoke"
            return SceneError(f'missing. Say what this is, as in type = "{example}".', f"{path}.type")
        if kind == "missing":
            return SceneError("missing. Give it a value.", path)
        problem = _PROBLEMS.get(kind) or error["msg"].replace("Input should", "must")
        unit = cls.unit(location[0]) if location and location[0] in cls.model_fields else ""
        return SceneError(f"{problem}{f' ({unit})' if unit else ''}, not {error['input']!r:.60}.", path)


def _from_keys(kind: type[Table], keys: dict[str, Any]) -> Table:
    return kind(**keys)


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    return value


def _as_file(value: Any) -> Any:
    if isinstance(value, Table):
        return value.given()
    if isinstance(value, dict):
        return {name: _as_file(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return [_as_file(item) for item in value]
    return value
