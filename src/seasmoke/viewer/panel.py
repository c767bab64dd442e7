"""The panel of controls. Every callback only leaves a task for the viewer's loop."""

import html
from collections.abc import Callable
from typing import Any

import viser

from seasmoke.scene import built_in
from seasmoke.viewer.knobs import Knob, groups, knobs_of, present_values
from seasmoke.viewer.playback import Playback

Post = Callable[[str, Any, viser.ClientHandle | None], None]
"""Called with what the user did, its value, and the tab."""
ACTIONS = (("Play", "Pause", "Step", "Reset"), ("The scene's camera",), ("Scene", "Still", "Clip"))
NOTHING = "(nothing)"
_FIGURES = {
    "held_kg": "{:.3g} kg in the air",
    "count": "{:,.0f} particles",
    "hs_m": "waves of {:.2f} m",
    "tp_s": "{:.1f} s apart",
    "depth_m": "{:.3f} m deep",
    "lying_kg": "{:,.0f} kg lying",
}


class Panel:
    """Names from a scene reach the page only as labels, or escaped."""

    def __init__(self, server: viser.ViserServer, post: Post) -> None:
        self._gui, self._post = server.gui, post
        self._gui.configure_theme(
            dark_mode=True,
            show_logo=False,
            show_share_button=False,
            control_width="medium",
            brand_color=(235, 130, 45),
        )
        self._gui.main_panel.dock_right()
        self._gui.set_panel_label("seasmoke")
        self._status = self._gui.add_html("")
        for label, actions in zip(("time", "view", "download"), ACTIONS):
            self._watch("action", self._gui.add_button_group(label, actions), "on_click")
        self._watch("speed", self._gui.add_slider("speed (×)", 0.05, 4, 0.05, 1))
        self._scenes = self._watch("scene", self._gui.add_dropdown("built-in scene", [NOTHING, *built_in()]))
        self._objects = self._watch("handle", self._gui.add_dropdown("drag", [NOTHING]))
        self._folders: list[Any] = []
        self._knobs: dict[Knob, Any] = {}

    def build(self, playback: Playback, dragged: str | None) -> None:
        """The controls of a new scene."""
        scene, values = playback.sim.scene, present_values(playback.sim)
        for folder in self._folders:
            folder.remove()
        self._folders, self._knobs = [], {}
        self._scenes.value = playback.name if playback.name in built_in() else NOTHING
        self._objects.options = [NOTHING, *(name for name in scene.objects if name != NOTHING)]
        self._objects.value = dragged or NOTHING
        for path, table in groups(scene).items():
            with self._gui.add_folder(
                path.removeprefix("effects."), expand_by_default=path in ("wind", "sun")
            ) as folder:
                for knob in knobs_of(path, table, values):
                    self._knobs[knob] = self._watch(knob.path, self._add(knob, _shown(knob, values[knob.path])))
            self._folders.append(folder)

    def refresh(self, playback: Playback, pace: str, resting: set[str]) -> None:
        """The figures, any message, and the knobs that are `resting`, which follow their keyframes."""
        lines = [f"<b>{html.escape(playback.name)}</b> at {playback.sim.time:.2f} s", html.escape(pace)]
        for name, stats in playback.sim.stats().items():
            figures = ", ".join(text.format(stats[key]) for key, text in _FIGURES.items() if key in stats)
            lines.append(f"<b>{html.escape(name)}</b>: {figures}")
        if playback.message:
            lines.append(f'<span style="color: #ff8787" role="alert">{html.escape(playback.message)}</span>')
        self._status.content = f'<div style="font-size: 0.8em; padding: 0 0.9em 0.6em">{"<br>".join(lines)}</div>'
        values = present_values(playback.sim)
        for knob, control in self._knobs.items():
            if knob.path in resting and values.get(knob.path) is not None:
                if control.value != (value := _shown(knob, values[knob.path])):
                    control.value = value

    @property
    def paths(self) -> set[str]:
        return {knob.path for knob in self._knobs}

    def _add(self, knob: Knob, value: Any) -> Any:
        if knob.kind == "number":
            return self._gui.add_slider(knob.label, *map(float, knob.span), initial_value=value, hint=knob.hint)  # type: ignore[misc]
        if knob.kind == "choice":
            return self._gui.add_dropdown(knob.label, knob.span, initial_value=value, hint=knob.hint)
        return (self._gui.add_rgb if knob.kind == "color" else self._gui.add_checkbox)(
            knob.label, value, hint=knob.hint
        )

    def _watch(self, what: str, control: Any, event: str = "on_update") -> Any:
        async def post(event: viser.GuiEvent[Any]) -> None:
            if event.client is not None:  # and not the viewer itself
                value = control.value
                self._post(what, [part / 255 for part in value] if isinstance(value, tuple) else value, event.client)

        getattr(control, event)(post)
        return control


def _shown(knob: Knob, value: Any) -> Any:
    if knob.kind == "number":
        return float(min(max(float(f"{value:.4g}"), knob.span[0]), knob.span[1]))
    return tuple(round(255 * part) for part in value) if knob.kind == "color" else value
