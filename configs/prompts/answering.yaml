# The system prompt is a task followed by a manner; the user's message is a template. A change here is a change to
# every cached request, so users would pay for their models' answers again.
tasks:
  one: Answer the multiple-choice question. Give the letter of the one best choice.
  several: Answer the multiple-choice question. One or more choices are right. Give all their letters, separated by commas.
  open: Answer the question.
manners:
  direct: Reply with the answer alone.
  chain_of_thought: 'Think step by step, then end with a line that starts with "Answer:" and holds the answer alone.'
templates:
  default:
    text: "Question: {question}\n\n{choices}\n\nAnswer:"
    choice: "{letter}. {text}"
  exam:
    text: "The following is from an examination. Read it with care.\n\n{question}\n\n{choices}\n\nWhat is your answer?"
    choice: "({letter}) {text}"
  bare:
    text: "{question}\n{choices}"
    choice: "{letter}) {text}"
  choices_first:
    text: "{choices}\n\nQuestion: {question}\n\nAnswer:"
    choice: "{letter}: {text}"
