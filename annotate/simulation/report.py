"""A report: one HTML page that stands alone, with its tables as CSV and its figures as PNG."""

import base64
from dataclasses import dataclass, field
from pathlib import Path

import altair as alt
import jinja2
import pandas as pd

from annotate.files.saving import replace_file
from annotate.files.writing import Sheet, csv_bytes
from annotate.simulation import summary

Figure = tuple[str, alt.TopLevelMixin]

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters["base64"] = lambda content: base64.b64encode(content).decode()


@dataclass(frozen=True)
class Section:
    """`table` is shown as it is, so its cells are text. A line break in a cell starts a fainter second line."""

    title: str
    text: str
    table: pd.DataFrame | None = None
    figure: str | None = None


@dataclass
class Report:
    title: str
    sections: list[Section] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, bytes] = field(default_factory=dict)

    def add(self, title: str, text: str, table: pd.DataFrame | None = None, figure: Figure | None = None) -> None:
        """`figure` is a file's name, and its chart."""
        if figure:
            self.figures[figure[0]] = summary.png(figure[1])
        self.sections.append(Section(title, text, table, figure and figure[0]))

    def files(self) -> dict[str, bytes]:
        return {
            **{f"{name}.csv": csv_bytes(_sheet(table)) for name, table in self.tables.items()},
            **{f"{name}.png": content for name, content in self.figures.items()},
            "report.html": _TEMPLATES.get_template("report.html").render(report=self).encode(),
        }

    def save(self, folder: Path) -> None:
        for name, content in self.files().items():
            replace_file(folder / name, [content], is_our_name=True)


def _sheet(table: pd.DataFrame) -> Sheet:
    rows = [[None if pd.isna(cell) else cell for cell in row] for row in table.round(6).itertuples(index=False)]
    return Sheet(list(table.columns), rows)
