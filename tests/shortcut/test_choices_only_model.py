def test_missing_verdicts_on_right_picks_do_not_lean_the_rate(llm_server, tmp_path):
    """A quarter of the picks are right and all of those are shortcuts, but half of the second calls fail."""
    items = [item(n, choices=("red", f"green {n}", "blue", "black"), key=int(n % 4 > 0)) for n in range(16)]
    working = script({"judge": "red"})
    llm_server.script = lambda asked: (
        "?" if "sample 0?" in asked.user or "sample 4?" in asked.user else working(asked)
    )
    findings = run_with_engine(CHECK, benchmark(items), llm_server.config(), tmp_path).findings
    assert dict(findings["status"].value_counts().rows()) == {"flagged": 2, "clear": 6, "error": 2, "unchecked": 6}
