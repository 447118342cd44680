from dataclasses import replace

from itemlint.cli.summary import print_summary
from itemlint.outcome import RunOutcome
from tests.support.build import benchmark, item
from tests.support.stores import publish

FEW = "Item parameters rest on only 6 models."
SHUFFLED = "The file keeps its keys first or last, so the models were shown the choices shuffled."


def test_warnings_of_one_kind_share_a_line(home, capsys):
    missing = [f"{n:,} answers of {'m' * n} are missing, so neither right nor wrong." for n in range(1, 11)]
    warnings = {"one": [FEW, *missing], "two": [FEW, SHUFFLED, missing[1]]}
    benchmarks = [replace(benchmark([item()], name=name), warnings=said) for name, said in warnings.items()]
    print_summary(home, RunOutcome(publish(home, *benchmarks), list(warnings)), named_home=False)
    section = capsys.readouterr().out.partition("Warnings\n")[2].partition("\n\n")[0]
    assert section.splitlines() == [
        f"  one: {missing[0]} (And 10 like it for one, two, in the table `warnings`.)",
        f"  one, two: {FEW}",
        f"  two: {SHUFFLED}",
    ]
