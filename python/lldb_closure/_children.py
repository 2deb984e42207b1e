"""The provider of synthetic children. It only forwards to formatters/children.h."""

from __future__ import annotations

import lldb

from ._native import api, encode, pointer, take


class Provider:
    def __init__(self, value: lldb.SBValue, _session: object) -> None:
        self._value = value

    def update(self) -> bool:
        """False tells LLDB to drop the children that it has."""
        return False

    def num_children(self) -> int:
        return int(api().lldb_closure_count_children(pointer(self._value)))

    def has_children(self) -> bool:
        return self.num_children() > 0

    def get_child_at_index(self, index: int) -> lldb.SBValue | None:
        child = lldb.SBValue()
        api().lldb_closure_child_at(pointer(self._value), index, pointer(child))
        return child if child.IsValid() else None

    def get_child_index(self, name: str) -> int:
        return int(api().lldb_closure_child_index(pointer(self._value), encode(name)))


class CarrierProvider(Provider):
    """For a capture that LLDB has no type for."""

    def get_type_name(self) -> str:
        return take(api().lldb_closure_carried_type(pointer(self._value)))

    def get_value(self) -> lldb.SBValue | None:
        # LLDB drops its reference to the result before it reads it, so one must be kept here.
        self._number = lldb.SBValue()
        api().lldb_closure_carried_number(pointer(self._value), pointer(self._number))
        return self._number if self._number.IsValid() else None
