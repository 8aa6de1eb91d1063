"""A picture as a few plain shapes, so that every format shows the same thing.

Lengths are in points. A place is the complex number x + iy, and y grows downward.
"""

from dataclasses import dataclass

from oigsat.support.escaping import display_width

BLACK, WHITE = "222222", "FFFFFF"


@dataclass(frozen=True)
class Box:
    centre: complex
    size: complex
    radius: float
    fill: str
    outline: str = BLACK
    thickness: float = 0.6

    @property
    def corners(self) -> tuple[complex, complex]:
        return self.centre - self.size / 2, self.centre + self.size / 2


@dataclass(frozen=True)
class Line:
    corners: tuple[complex, complex]
    colour: str
    thickness: float


@dataclass(frozen=True)
class Triangle:
    corners: tuple[complex, complex, complex]
    colour: str


@dataclass(frozen=True)
class Text:
    """Printable text in a fixed-width font, whose extent is then known without the font."""

    centre: complex
    text: str
    height: float = 10
    colour: str = BLACK

    @property
    def size(self) -> complex:
        return complex(0.61 * display_width(self.text), 1) * self.height

    @property
    def baseline(self) -> complex:
        return self.centre + 0.33j * self.height

    @property
    def corners(self) -> tuple[complex, complex]:
        return self.centre - self.size / 2, self.centre + self.size / 2


Shape = Box | Line | Triangle | Text


def extent(shapes: list[Shape], margin: float = 0) -> tuple[complex, complex]:
    """The top left corner and the size of a rectangle around the shapes."""
    places = [corner for shape in shapes for corner in shape.corners]
    across, down = [place.real for place in places], [place.imag for place in places]
    corner = complex(min(across) - margin, min(down) - margin)
    return corner, complex(max(across) + margin, max(down) + margin) - corner


@dataclass(frozen=True)
class Scene:
    """Later shapes cover earlier ones. ``origin`` is one line that says what made the picture."""

    shapes: list[Shape]
    origin: str

    @property
    def frame(self) -> tuple[complex, complex]:
        return extent(self.shapes, margin=6)
