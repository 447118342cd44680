from dataclasses import replace

from itemlint.cli.summary import print_summary
from itemlint.finding import Finding
from itemlint.outcome import RunOutcome
from tests.support.build import benchmark, item
from tests.support.stores import publish, publish_audit

FEW = "Item parameters rest on only 6 models."
STOPPED = "judge was stopped: it is down."
SHUFFLED = "The file keeps its keys first or last, so the models were shown the choices shuffled."


def test_the_summary_does_not_repeat_itself(home, capsys):
    missing = [f"{n:,} answers of {'m' * n} are missing, so neither right nor wrong." for n in range(1, 11)]
    warnings = {"one": [FEW, *missing], "two": [FEW, SHUFFLED, missing[1]]}
    benchmarks = [replace(benchmark([item()], name=name), warnings=said) for name, said in warnings.items()]
    problems = [STOPPED, f"one: writing checks failed. {STOPPED}"]
    print_summary(home, RunOutcome(publish(home, *benchmarks), list(warnings), problems), named_home=False)
    sections = {title: lines for title, *lines in map(str.splitlines, capsys.readouterr().out.split("\n\n"))}
    assert sections["Incomplete"] == [f"  {STOPPED}", "  one: writing checks failed. See above."]
    assert sections["Warnings"] == [
        f"  one: {missing[0]} (And 10 like it for one, two, in the table `warnings`.)",
        f"  one, two: {FEW}",
        f"  two: {SHUFFLED}",
    ]


def test_a_rate_from_some_of_the_checks_is_marked(home, capsys):
    bench = benchmark([item("a")], name="one")
    findings = {
        "duplicate": [Finding("a", "exact_duplicate", "clear")],
        "shortcut": [Finding("a", "choice_cue", "clear"), Finding("a", "choices_only_model", "unchecked")],
    }
    print_summary(home, RunOutcome(publish_audit(home, bench, findings), ["one"]), named_home=False)
    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("one "))
    assert line.split()[2:] == ["unchecked", "≥0", "(0.0%)", "unchecked", "unchecked", "0", "(0.0%)"]
