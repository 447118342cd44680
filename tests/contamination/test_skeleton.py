import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itemlint.tasks.corpus.skeleton import fold, skeletons, squeeze


@pytest.mark.parametrize(
    ("text", "skeleton"),
    [
        ("Don’t  STOP-\nping, 4.5!", b"dontstopping45"),
        ("Café cafe\u0301 Straße ﬁn Ａ²", b"cafecafestrassefina2"),
        ('<p class="x">a<br/>b</p><br />', b"ab"),
        ("a&nbsp;b&#39;c&#x27;d AT&T rules", b"abcdattrules"),
        ("x<y and z>w, 1<2>0", b"xyandzw120"),
        ("<", b""),
        ("\ud800 😀 &", b""),
    ],
)
def test_what_is_kept(text, skeleton):
    assert skeletons([text]) == [skeleton]


def test_other_scripts_lose_their_case_and_stay_apart():
    upper, lower, other, chinese, japanese = skeletons(["ЧТО ЭТО?", "что это", "кто это", "什么？", "なに"])
    assert upper == lower != other
    assert len(chinese) == 4 and chinese != japanese


def test_a_tag_does_not_reach_into_the_next_text():
    assert skeletons(["if a <b then", 'say "c"> d']) == [b"ifabthen", b"saycd"]


@settings(deadline=None)
@given(st.text(st.characters(exclude_characters="<&", exclude_categories=["Cs"]) | st.sampled_from('\\nu"0\n')))
def test_json_escapes_leave_no_trace(text):
    for ensure_ascii in (True, False):
        escaped = json.dumps(text, ensure_ascii=ensure_ascii).encode()
        assert [squeeze(fold(escaped, json=True))] == skeletons([text])


@settings(deadline=None)
@given(st.lists(st.sampled_from([b"\\u", b"\\", b"<", b">", b"</", b"&#", b"a", b"\xe4", b"\xb8", b"\xff"])))
def test_broken_text_is_folded_in_place(pieces):
    raw = b"".join(pieces)
    assert len(fold(raw, json=True, lines=True)) == len(raw)
