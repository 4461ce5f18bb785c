"""What the buttons share that add a row to one of the sidebar's lists, or remove one."""

from bpy.props import IntProperty
from bpy.types import Context

from ..core.errors import RestrideError
from ..scene.properties.rows import Group, Groups, remove_row
from ..scene.session import edited
from .base import CharacterOperator


class ListOperator(CharacterOperator):
    bl_options = {"UNDO", "INTERNAL"}
    row_name = "entry"  # what the user calls one row

    def edited_list(self, context: Context) -> Groups:
        raise NotImplementedError

    def remove_at(self, context: Context, index: int) -> None:
        """Refuses an index at which the sidebar shows no row."""
        items = self.edited_list(context)
        if index >= len(items) or items[index].removed:
            raise RestrideError(f"There is no {self.row_name} at index {index}, so nothing was removed.")
        remove_row(items, index)


class RemoveRowOperator(ListOperator):
    """Removes the row at `index`."""

    index: IntProperty(description="The row to remove, counted from 0", min=0)

    def run(self, context: Context) -> None:
        self.remove_at(context, self.index)


class AddOrRemoveRowOperator(ListOperator):
    """Removes the row at `remove`, or with none adds one. Its docstring is the tooltip for adding."""

    remove: IntProperty(description="The row to remove; -1 adds one", default=-1, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: Group) -> str:
        return f"Remove this {cls.row_name}" if properties.remove >= 0 else str(cls.__doc__)

    def fill(self, context: Context, row: Group) -> None:
        """Give a new row its first values."""

    def run(self, context: Context) -> None:
        if self.remove >= 0:
            self.remove_at(context, self.remove)
        else:
            row = self.edited_list(context).add()
            self.fill(context, row)
            edited(row)
