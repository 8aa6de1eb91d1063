"""A scene as a ``tikzpicture``, which needs no TikZ library."""

from oigsat.drawing.scene import Box, Line, Scene, Shape, Triangle
from oigsat.support.latex import for_latex, with_engine_note

# TeX cannot compute with lengths above 16,383 points.
_LONGEST = 8000


def _command(shape: Shape, scale: float) -> str:
    def at(place: complex) -> str:
        return f"({place.real * scale:.2f},{0 - place.imag * scale:.2f})"

    if isinstance(shape, Box):
        style = f"draw=c{shape.outline}, fill=c{shape.fill}, line width={shape.thickness}pt"
        corners = " rectangle ".join(map(at, shape.corners))
        return rf"\path[{style}, rounded corners={shape.radius * scale:.2f}pt] {corners};"
    path = " -- ".join(map(at, shape.corners))
    if isinstance(shape, Line):
        return rf"\draw[c{shape.colour}, line width={shape.thickness}pt] {path};"
    if isinstance(shape, Triangle):
        return rf"\fill[c{shape.colour}] {path} -- cycle;"
    style = rf"text=c{shape.colour}, scale={scale * shape.height / 10:.3g}"
    return rf"\node[{style}] at {at(shape.baseline)} {{{for_latex(shape.text)}}};"


def to_tikz(scene: Scene) -> str:
    colours = {
        colour
        for shape in scene.shapes
        for colour in ((shape.fill, shape.outline) if isinstance(shape, Box) else (shape.colour,))
    }
    size = scene.frame[1]
    scale = min(1, _LONGEST / max(size.real, size.imag))
    nodes = r"anchor=base, inner sep=0pt, font=\fontsize{10}{12}\ttfamily"
    lines = (
        f"% {scene.origin}",
        rf"\begin{{tikzpicture}}[x=1pt, y=1pt, every node/.style={{{nodes}}}]",
        *(rf"\definecolor{{c{colour}}}{{HTML}}{{{colour}}}" for colour in sorted(colours)),
        *(_command(shape, scale) for shape in scene.shapes),
        "\\end{tikzpicture}\n",
    )
    return with_engine_note("\n".join(lines))
