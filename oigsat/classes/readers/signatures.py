"""What a file is, by the signature that its format puts first."""

import re
from mmap import mmap

from oigsat.classes.readers.libraries import open_archive, reading
from oigsat.classes.readers.objects import NEIGHBOURHOODS
from oigsat.errors import InputError

_READ = {
    "npy": rb"\x93NUMPY",
    "parquet": rb"PAR1\x15",
    "mat": rb"MATLAB 5\.0 MAT-file",
    "mtx": rb"(\xef\xbb\xbf)?\s*%%MatrixMarket",
}
_AS_TABLE = "save it as CSV or .xlsx"
_GRAPH = f"a graph, which is no class; {NEIGHBOURHOODS}"
_NOT_READ = {
    rb"\xff\xfe|\xfe\xff|\0\0\xfe\xff": "UTF-16 or UTF-32 text; save it as UTF-8",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ": "compressed; give a path that ends in .gz, .bz2 or .xz",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "a Zstandard, 7z or RAR archive; unpack it",
    rb"(?s:.{257})ustar[ \0]+\d*\0": "a tar archive; unpack it",
    rb"\x80[\x02-\x05]": "a Python pickle, which is never loaded; save the array as .npy",
    rb"MATLAB 7\.3": "a MATLAB 7.3 file; save it with -v7",
    rb"# Created by Octave(?s:.*)\n# type: (?!matrix|bool)": "Octave's text; save it with -v7",
    rb"\x89HDF": "an HDF5 file; save the array as .npy",
    rb"ARROW1\0|FEA1\0|\xff{4}": "an Arrow or Feather file; save it as Parquet",
    rb"\xd0\xcf\x11\xe0": f"an old or encrypted Office file, such as .xls; {_AS_TABLE}",
    rb"(RDX\d\n)?X\n\0": f"R data; {_AS_TABLE}",
    rb"SQLite format 3\0": f"an SQLite database; {_AS_TABLE}",
    rb"\$FL[23]@|<stata_dta>": f"an SPSS or Stata file; {_AS_TABLE}",
    rb"%PDF-\d|\x89PNG|\xff\xd8\xff": "a PDF or a picture, and holds no table that can be read",
    rb"(c\b.*\n|\s)*+p w?cnf \d+ \d+": "a DIMACS formula, which is no class",
    rb"(c\b.*\n|\s)*+p (ds|tw|td|tww|cep|ocr|edges?|col|sp|max|min) +\d+ +\d+": _GRAPH,
    rb">>(di)?(graph|sparse)6<<|(?i:\*vertices +\d)|\s*<(?s:.*?)\b(graphml|gexf)\b": _GRAPH,
    rb'(Creator .*\n)?\s*(graph\s*\[\s|(strict )?(di)?graph\b[\w "]*\{)': _GRAPH,
}
# These have no signature, or hide it under compression.
_SUFFIXES = dict.fromkeys(("rds", "rda", "rdata"), f"R data; {_AS_TABLE}") | dict.fromkeys(
    ("gr", "graph", "metis", "g6", "s6", "d6", "gml", "dot", "gv", "edges", "edgelist", "adjlist"),
    _GRAPH,
)


def signed_format(content: bytes | mmap) -> str | None:
    """The format that the content says it has. One that has no reader is refused by name."""
    start = content[: 1 << 14]
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _archive_format(content[:])
    for signature, what in _NOT_READ.items():
        if re.match(signature, start):
            raise InputError(f"it is {what}")
    return next((form for form, signature in _READ.items() if re.match(signature, start)), None)


def refuse_suffix(suffix: str) -> None:
    if suffix in _SUFFIXES:
        raise InputError(f"by its suffix it is {_SUFFIXES[suffix]}")


def _archive_format(content: bytes) -> str:
    with reading("an .xlsx, .npz or zip file"):
        names = open_archive(content).namelist()
    if "xl/workbook.xml" in names:
        return "xlsx"
    if all(name.endswith(".npy") for name in names):
        return "npz"
    if any(name.endswith(".pkl") for name in names):
        raise InputError("it holds a pickle, as PyTorch saves, which is never loaded; save as .npy")
    if {"mimetype", "[Content_Types].xml", "Index/Document.iwa"} & set(names):
        raise InputError(f"it is an office document such as .ods, .xlsb or .docx; {_AS_TABLE}")
    raise InputError("it is a zip archive; unpack it")
