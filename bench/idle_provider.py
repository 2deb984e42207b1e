"""A provider of synthetic children that does no work."""


class Provider:
    def __init__(self, _value: object, _session: object) -> None:
        pass

    def num_children(self) -> int:
        return 0
