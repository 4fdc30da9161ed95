"""How a check reports that it failed."""


class Failure(Exception):
    """A step that did not go as it should."""


def expect(condition: bool, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)
