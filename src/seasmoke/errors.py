"""The errors that users see."""


class SceneError(ValueError):
    """Bad input. `key` is the dotted path of the offending key, where there is one."""

    def __init__(self, problem: str, key: str = "") -> None:
        super().__init__((f"{key}: {problem}" if key else problem).encode(errors="backslashreplace").decode())
        self.problem = problem
        self.key = key

    def under(self, parent: str) -> "SceneError":
        """The same error, as seen from the table that holds this one."""
        dot = "." if parent and self.key and not self.key.startswith("[") else ""
        return type(self)(self.problem, f"{parent}{dot}{self.key}")


class DivergenceError(SceneError):
    """The scene asks for a flow that the solver cannot follow."""
