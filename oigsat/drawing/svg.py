"""A scene as SVG."""

from html import escape

from oigsat.drawing.scene import Box, Line, Scene, Shape, Triangle

_FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace"


def _pair(place: complex, first: str = "x", second: str = "y") -> str:
    return f'{first}="{place.real:.2f}" {second}="{place.imag:.2f}"'


def _element(shape: Shape) -> str:
    if isinstance(shape, Box):
        return (
            f"<rect {_pair(shape.corners[0])} {_pair(shape.size, 'width', 'height')} "
            f'rx="{shape.radius}" fill="#{shape.fill}" stroke="#{shape.outline}" '
            f'stroke-width="{shape.thickness}"/>'
        )
    points = " ".join(f"{place.real:.2f},{place.imag:.2f}" for place in shape.corners)
    if isinstance(shape, Line):
        stroke = f'stroke="#{shape.colour}" stroke-width="{shape.thickness}"'
        return f'<polyline points="{points}" {stroke}/>'
    if isinstance(shape, Triangle):
        return f'<polygon points="{points}" fill="#{shape.colour}"/>'
    style = f'font-size="{shape.height}" fill="#{shape.colour}"'
    return f"<text {_pair(shape.baseline)} {style}>{escape(shape.text)}</text>"


def to_svg(scene: Scene) -> str:
    corner, size = scene.frame
    lines = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size.real:.2f}pt" '
        f'height="{size.imag:.2f}pt" '
        f'viewBox="{corner.real:.2f} {corner.imag:.2f} {size.real:.2f} {size.imag:.2f}" '
        f'font-family="{_FONTS}" text-anchor="middle" xml:space="preserve">',
        f"<desc>{escape(scene.origin)}</desc>",
        f'<rect {_pair(corner)} {_pair(size, "width", "height")} fill="white"/>',
        *map(_element, scene.shapes),
        "</svg>\n",
    )
    return "\n".join(lines)
