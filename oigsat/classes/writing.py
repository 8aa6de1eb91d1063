"""A class as CSV that reads back as the same class."""

import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import read_class
from oigsat.classes.readers import exact
from oigsat.classes.readers.files import FORMATS
from oigsat.classes.readers.layout import Layout
from oigsat.classes.readers.signatures import refuse_suffix
from oigsat.errors import InputError
from oigsat.support.compression import content_suffix
from oigsat.support.files import PathLike
from oigsat.support.table import Table


@dataclass(frozen=True)
class ClassTable(Table):
    hypotheses: HypothesisClass

    @classmethod
    def of(cls, hypotheses: HypothesisClass) -> "ClassTable":
        return cls(hypotheses.points, tuple(hypotheses), hypotheses)

    def to_csv(self) -> str:
        """A plain table if that is read as this class, and otherwise the exact form."""
        plain = super().to_csv()
        with suppress(InputError):
            if read_class(io.StringIO(plain), Layout())[0] == self.hypotheses:
                return plain
        lines = [self.hypotheses.labels, self.header, *self.hypotheses]
        labels, *rows = (tuple(map(exact.escaped, line)) for line in lines)
        return Table((exact.TITLE, *labels), tuple(rows)).to_csv()


def require_csv_name(path: PathLike | None) -> None:
    """Refuse a name under which a CSV file would be read as something else."""
    if path is None:
        return
    suffix = content_suffix(path)
    is_compressed = suffix != Path(path).suffix[1:].lower()
    with suppress(InputError):
        refuse_suffix(suffix)
        if not is_compressed and suffix not in (*FORMATS, "ndjson"):
            return
    raise InputError(f"the class is written as CSV, so {path} should end in .csv")
