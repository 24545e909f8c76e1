"""Someone else's table, cell for cell, so that it can go back with only some cells changed."""

import csv
import io
from dataclasses import dataclass


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    separator: str = ","
    line_end: str = "\r\n"
    has_bom: bool = False

    def below(self, header_at: int) -> dict[int, list[str]]:
        """The rows that hold something, by their place, each at least as wide as the header."""
        header = self.rows[header_at]
        return {
            at: row + [""] * (len(header) - len(row))
            for at, row in enumerate(self.rows)
            if at > header_at and row != header and any(cell.strip() for cell in row)
        }

    def as_csv(self) -> bytes:
        """In UTF-8, which is what an LMS reads. No cell is guarded against formulas, since that would change it."""
        lines = []
        for row in self.rows:
            line = io.StringIO()
            csv.writer(line, delimiter=self.separator).writerow(row)
            lines.append(line.getvalue().removesuffix("\r\n") + self.line_end)
        return "".join(lines).encode("utf-8-sig" if self.has_bom else "utf-8")
