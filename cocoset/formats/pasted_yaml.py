"""YAML that was copied from a web page."""

from yaml.reader import Reader


class PastedText(Reader):
    """For a loader to inherit: a no-break space indents and separates as any space does."""

    def peek(self, index: int = 0) -> str:
        character: str = super().peek(index)
        return " " if character == "\N{NO-BREAK SPACE}" else character
