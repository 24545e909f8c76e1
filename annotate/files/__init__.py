"""Users' files in, tables out."""

from annotate.files.source import Source
from annotate.files.table import Row, Table
from annotate.files.writing import Cell, Sheet
