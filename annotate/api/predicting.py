"""Machine scores for new essays, from a project or from a saved model."""

from collections.abc import Callable, Iterable

import pandas as pd

from annotate.api.arguments import function
from annotate.api.caller import Output, caller, source_of, tell, workers
from annotate.api.scores import by_id
from annotate.errors import AnnotateError
from annotate.files import Sheet
from annotate.files.essays import Essay
from annotate.files.reading import as_cell
from annotate.requests import workspace as requests
from annotate.requests.assessment import Predict
from annotate.services.exports.model_file import OpenedModel
from annotate.services.handle import Handle


@function(requests.PredictFromFile)
def predict(request: requests.PredictFromFile) -> pd.DataFrame:
    model = OpenedModel.open(source_of(request.model), request.item or request.project, caller().warn)
    with caller().bar("Scoring") as progress:
        table = Output(request).table(predicted(model, request, progress))
    tell(model.about)
    return table


def predicted(scorer: Handle | OpenedModel, request: Predict, progress: Callable[[float], None]) -> Sheet:
    essays: Iterable[Essay]
    if isinstance(request.essays, str | pd.DataFrame):
        source = source_of(request.essays, request)
        count, essays = scorer.essays_to_predict(source, request.id_column, request.text_column)
    else:
        is_listed = isinstance(request.essays, list | tuple)
        texts = by_id(dict(enumerate(request.essays, 1)) if is_listed else request.essays, "essays")
        if not all(pd.api.types.is_scalar(text) for _, text in texts):
            raise AnnotateError("Each essay must be a text.", "essays")
        count, essays = len(texts), [Essay(essay_id, as_cell(text)) for essay_id, text in texts]
    return scorer.predict(essays, lambda done: progress(done / count), workers(request))
