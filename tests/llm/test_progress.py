import logging

from itemlint.tasks.llm import progress
from tests.llm.asking import ask


def test_a_terminal_gets_a_bar(llm_server, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "150")
    llm_server.latency = 0.7
    ask(llm_server.config(), tmp_path, 2)
    shown = capsys.readouterr().err
    assert "bench: test" in shown and "calls sent" in shown


def test_a_log_gets_lines(llm_server, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
    with caplog.at_level(logging.INFO, "itemlint"):
        ask(llm_server.config(), tmp_path, 2)
    assert "bench: test: 2 of 2 items. So far in the run: 2 calls sent" in caplog.text
