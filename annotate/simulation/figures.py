"""Charts of simulated learning curves."""

import altair as alt
import pandas as pd

from annotate.learner import BASELINE

Layers = alt.LayerChart | alt.FacetChart
GREY = "#8a8f98"
COLOURS = ["#3b7fd1", "#d9822b", "#2f9e6b", "#c2466b", "#8a63c9", "#1fa6b8", "#a8892c", "#7a5548", "#d873c0", "#5e7a1f"]


def learning_curves(curves: pd.DataFrame) -> Layers:
    """One dataset's rows of `summary.curves`: a line for each model and strategy, in a band of its interval."""
    names = (curves["model"] + ", " + curves["strategy"]).where(curves["model"] != BASELINE, "length alone")
    others = list(names[names != "length alone"].unique())
    colours = alt.Scale(domain=["length alone", *others], range=[GREY, *COLOURS * len(others)])
    base = alt.Chart(curves.assign(series=names)).encode(
        x=alt.X("size:Q", title="Training scores", axis=alt.Axis(tickCount=8, format="d")),
        color=alt.Color("series:N", scale=colours, legend=alt.Legend(title=None, symbolOpacity=1, labelLimit=300)),
    )

    def y(column: str) -> alt.Y:
        return alt.Y(f"{column}:Q", title="Holdout QWK", scale=alt.Scale(zero=False))

    tooltip = ["series", "size", alt.Tooltip("qwk:Q", format=".3f")]
    return alt.layer(
        base.mark_area(opacity=0.12).encode(y=y("qwk_low"), y2="qwk_high:Q"),
        base.mark_line(point=True).encode(y=y("qwk"), tooltip=tooltip),
    ).properties(height=320, description="Simulated learning curves")


def png(chart: alt.TopLevelMixin) -> bytes:
    import vl_convert  # Large, and the web app has no use for it.

    return vl_convert.vegalite_to_png(chart.to_dict(), scale=1.5, allowed_base_urls=[])
