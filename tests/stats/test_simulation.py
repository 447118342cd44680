from benchmarks.statistics_simulation import simulate


def test_tests_hold_their_level_and_intervals_cover():
    """Forty audits catch a wrong formula. benchmarks/statistics_simulation.py measures the rates closely."""
    rates = simulate(audits=40)
    assert rates.pop("the same with passages ignored") < 0.8
    assert rates.pop("shift test rejects, flagged items reverse skill 3-fold") > 0.5
    for name, rate in rates.items():
        should_be_high = any(word in name for word in ("cover", "planted", "reverse"))
        assert rate >= 0.85 if should_be_high else rate <= 0.15, name
