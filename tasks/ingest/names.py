"""The column names in use in the field, each list in order of preference, as `squash` leaves them."""

import re
import unicodedata
from collections.abc import Container, Iterable
from functools import lru_cache


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ID = _words("id itemid questionid qid uid uuid exampleid sampleid instanceid problemid recordid ind idx")
# HellaSwag's `ctx` and `endings` come before the `query` and `choices` that lm-eval derives from them.
STEM = _words(
    "question stem questionstem questiontext ctx goal sentence query problem prompt input inputs startphrase "
    "hypothesis premise text context q"
)
PASSAGE = _words("passage context article paragraph story narrative florespassage dialogue")
MAYBE_PASSAGE = _words("premise text document vignette hint")
"""These are a passage only where they hold text that does not repeat the stem."""
CHOICES = _words(
    "endings choices options mc1targets targetscores answerchoices answeroptions multiplechoicetargets "
    "candidates alternatives choicelist optionlist mc2targets mc0targets answers"
)
CHOICE_PREFIXES = (
    *_words("choice choices option options answer ans ending sol solution opt op alternative mcanswer"),
    "",
)
KEY = _words(
    "answerkey answerletter answer answerindex answeridx answerlabel correct correctanswer correctoption "
    "correctchoice correctindex correctletter correctanswernum correctanswerid correctanswerindex correctidx "
    "gold goldindex goldlabel goldanswer key label labels target targets answers cop answerrightending groundtruth "
    "rightanswer reference expected ideal answertext answerchoice"
)
RIGHT_ANSWER = _words("bestanswer correctanswer rightanswer correct answer")
WRONG_ANSWERS = _words("incorrectanswers distractors wronganswers")
WRONG_PREFIXES = _words("distractor incorrectanswer wronganswer incorrect wrong")
CATEGORY = _words("category subject topic subtask discipline domain subdomain subjectname activitylabel task")

MODEL = _words("model modelname modelid modelnameorpath llm system agent")
PREDICTION = (
    *_words("prediction pred predicted modelprediction"),
    *(
        whose + what
        for whose in _words("predicted pred model llm extracted parsed selected chosen")
        for what in _words("answer letter choice option label index idx")
    ),
    *_words("response modeloutput modeloutputs modelresponse generatedtext output completion generation"),
)
SCORE = _words("score iscorrect correct acc accuracy exactmatch")
FLAW = _words("flaw flawtype rule checkid family")

HEADINGS = frozenset((*ID, *STEM, *CHOICES, *KEY, *CATEGORY, *MODEL, *PREDICTION, *FLAW, "errortype"))


@lru_cache(maxsize=4096)
def squash(name: str) -> str:
    """A name without case, spaces or punctuation: `Answer Key`, `answer_key` and `answerKey` are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def first(wanted: Iterable[str], present: Container[str]) -> str | None:
    return next((name for name in wanted if name in present), None)
