from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from annotate.web.outcomes import REPEATABLE, STARTING_SECONDS, Conversation

STARTED, DONE = ForwardMsg(new_session={}), ForwardMsg(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY)
GOES_ON = ForwardMsg(script_finished=ForwardMsg.FINISHED_EARLY_FOR_RERUN)


def press(button):
    return BackMsg(rerun_script={"widget_states": {"widgets": [{"id": button, "trigger_value": True}]}})


def refresh(page):
    return BackMsg(rerun_script={"is_auto_rerun": True, "page_script_hash": page})


def test_a_button_can_be_pressed_again_only_once_its_outcome_is_drawn():
    tab = Conversation()
    assert tab.admits(press("save"), 0)
    for message in (DONE, STARTED, GOES_ON, STARTED):  # The first is the end of a run that the press waited for.
        tab.note(message)
        assert not tab.admits(press("save"), 60)
    assert tab.admits(press("other"), 60)
    assert tab.admits(press(f"{REPEATABLE}-next"), 60) and tab.admits(press(f"{REPEATABLE}-next"), 60)
    tab.note(DONE)
    assert tab.admits(press("save"), 60)


def test_no_refresh_crosses_a_change_of_page():
    tab = Conversation()
    tab.note(ForwardMsg(navigation={"page_script_hash": "test"}))
    assert tab.admits(refresh("test"), 0) and tab.admits(press("score"), 0)
    assert not tab.admits(refresh("test"), 0)
    for message in (STARTED, GOES_ON, STARTED, ForwardMsg(navigation={"page_script_hash": "score"}), DONE):
        tab.note(message)
        assert not tab.admits(refresh("test"), 60)
    assert tab.admits(refresh("score"), 60)


def test_a_request_that_is_never_answered_does_not_stop_the_refreshes():
    tab = Conversation()
    assert tab.admits(press("gone"), 0) and tab.admits(refresh("test"), STARTING_SECONDS)


def test_a_refresh_does_not_repeat_a_press():
    tab, both = Conversation(), press("score")
    both.rerun_script.is_auto_rerun = True
    assert not tab.admits(both, 0) and tab.admits(press("score"), 0)
