"""Under a saved model, each row is answered while the pipe is still open."""

import json
import select
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest
from support import PROGRAM, close, export, measured, run, svd

FRAME = measured(60)
SCORES = svd(FRAME).scores[:, :2]
ROWS = [",".join(map(str, row)) for row in FRAME.to_numpy()]


class Talk:
    def __init__(self, process):
        self.process = process

    def send(self, text):
        self.process.stdin.write(text.encode())

    def answer(self, patience=60):
        is_ready, _, _ = select.select([self.process.stdout], [], [], patience)
        return self.process.stdout.readline().decode().strip() if is_ready else None

    def end(self):
        rest, errors = self.process.communicate(timeout=60)
        return self.process.returncode, rest.decode(), errors.decode()


@contextmanager
def talking(command="reduce", fit=""):
    run(f"reduce {export('t.csv', FRAME)} -k 2 --save-model m.json {fit}")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([PROGRAM, command, "-", "--model", "m.json"], bufsize=0, **pipes) as process:
        try:
            yield Talk(process)
        finally:
            process.kill()


@pytest.mark.parametrize(
    "heading, fit", [("Logger 7\nc0,c1,c2,c3\n", ""), ("c0,c1,c2,c3\n", "--suspects drop")]
)
def test_rows_are_answered_as_they_come(heading, fit):
    with talking(fit=fit) as talk:
        talk.send(heading + ROWS[0][:4])
        assert talk.answer(patience=1) is None
        talk.send(ROWS[0][4:] + "\n")
        assert talk.answer() == "PC1,PC2"
        for at in range(3):
            close(np.array(talk.answer().split(","), float), SCORES[at])
            talk.send(ROWS[at + 1] + "\n")
        code, rest, _ = talk.end()
    assert code == 0 and rest.count("\n") == 1


def test_json_lines_may_change_their_types():
    with talking() as talk:
        talk.send('{"id": 1, "c0": 30, "c1": 30, "c2": 30, "c3": 30}\n')
        assert talk.answer() == "id,PC1,PC2" and talk.answer().startswith("1,")
        talk.send(json.dumps({"id": "é", **FRAME.iloc[5], "late": 3}) + "\n")
        label, *scores = talk.answer().split(",")
        close(np.array(scores, float), SCORES[5])
        code, _, errors = talk.end()
    assert label == "é" and code == 0 and "late" in errors


def test_the_decimal_mark_may_show_late():
    with talking() as talk:
        talk.send("c0;c1;c2;c3\n30;30;30;30\n")
        assert talk.answer() and talk.answer()
        talk.send(ROWS[0].replace(",", ";").replace(".", ",") + "\n")
        close(np.array(talk.answer().split(","), float), SCORES[0])


def test_check_answers_too():
    with talking("check") as talk:
        talk.send("c0,c1,c2,c3\n1000,30,30,30\n")
        assert talk.answer() == "t2,spe,outlier,cause" and talk.answer().endswith("true,c0")


@pytest.mark.parametrize("after, code", [("", 0), (ROWS[1] + "\n", 1)])
def test_a_note_is_one_only_at_the_end(after, code):
    with talking() as talk:
        talk.send(f"c0,c1,c2,c3\n{ROWS[0]}\n")
        assert talk.answer() and talk.answer()
        talk.send("Source: the logger\n")
        assert talk.answer(patience=0.5) is None
        talk.send(after)
        assert talk.end()[:2] == (code, "")


def test_a_bad_row_ends_the_run_at_once():
    with talking() as talk:
        talk.send(f"c0,c1,c2,c3\n{ROWS[0]}\n")
        assert talk.answer() and talk.answer()
        talk.send("1,2,oops,4\n")
        assert talk.process.wait(60) == 1 and b"line 3" in talk.process.stderr.read()
