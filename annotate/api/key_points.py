"""Which change to the key points a request asks for, and which of their lists."""

from annotate.api.caller import source_of
from annotate.files import Sheet
from annotate.files.documents import read_document
from annotate.requests.assessment import Points
from annotate.services.handle import Handle


def change(handle: Handle, request: Points) -> str:
    """What was done, if anything was asked."""
    wording = (request.text, request.worth, request.feedback)
    if request.add or request.file:
        lines = read_document(source_of(request.file)) if request.file else "\n".join(request.add)
        return handle.add_key_points(lines, request.trait, request.worth, request.feedback)
    if request.by_total is not None:
        return handle.set_by_total(list(map(str, request.by_total)), request.trait)
    if request.accept:
        return handle.accept_proposal(request.accept, *wording)
    if request.dismiss:
        return handle.dismiss_proposal(request.dismiss)
    if request.merge_into:
        return handle.merge_key_points(request.point, request.merge_into)
    if request.remove:
        return handle.remove_key_point(request.point)
    if request.has or request.lacks or request.none_else:
        return handle.decide_candidates(request.point, request.has, request.lacks, request.none_else)
    return handle.change_key_point(request.point, *wording) if wording != (None, None, None) else ""


def listing(handle: Handle, request: Points) -> Sheet:
    if request.candidates:
        return handle.candidates(request.point)
    if request.essay_id:
        return handle.joined(lambda item: item.key_points_of(request.essay_id))
    return handle.joined(Handle.proposals if request.proposals else Handle.key_point_list)
