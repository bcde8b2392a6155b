"""Textual's command palette, made quiet and safe for keys that come before its list does."""

from textual.command import CommandInput, CommandList, CommandPalette


class Palette(CommandPalette):
    def on_mount(self) -> None:
        self.query_one(CommandInput).cursor_blink = False

    def _action_command_list(self, action: str) -> None:
        if self.query_one(CommandList).size.height:
            super()._action_command_list(action)
