import copy
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

import kiai


def played(game: kiai.Game, moves: str) -> kiai.Game:
    for move in moves.split():
        game.play(move)
    return game


def test_the_package_has_the_programs_version_and_leaves_torch_alone(root: Path) -> None:
    assert f'version = "{kiai.__version__}"' in (root / "pyproject.toml").read_text()
    subprocess.check_call([sys.executable, "-c", "import kiai, sys; exit('torch' in sys.modules)"])


def test_a_ko_may_not_be_retaken_at_once() -> None:
    game = played(kiai.Game((4, 3)), "B3 C3 A2 D2 B1 C1 C2 B2")
    assert game.board.tolist() == [[0, 1, -1, 0], [1, -1, 0, -1], [0, 1, -1, 0]]
    assert game.to_move == kiai.BLACK and not game.legal[game.index("C2")] and game.legal[-1]
    with pytest.raises(ValueError, match="C2 is illegal"):
        game.play("C2")
    game.undo()
    assert game.moves[-1] == (kiai.BLACK, 6) and game.name(np.int64(6)) == "C2"


def test_copies_and_earlier_positions_are_games_of_their_own() -> None:
    game = played(kiai.Game(5), "C3 B2 pass")
    for other in (game.copy(), copy.copy(game), copy.deepcopy(game), game.after(3)):
        assert played(other, "pass").is_over and not game.is_over
    assert game.after(1).moves == [(kiai.BLACK, 12)]


def test_the_score_follows_the_rules_and_removes_dead_stones() -> None:
    board = [[0, 0, 0, 1, -1, 0, 0] for _ in range(7)]
    board[3][2] = board[3][1] = board[3][0] = 1
    board[3][5] = board[3][6] = -1
    board[0][0] = -1
    for rules, lead in (("chinese", 28 - 21), ("japanese", 18 + 1 - 12)):
        game = kiai.Game(7, rules, komi=0.5)
        game.set_up(board)
        assert game.score() == lead - 0.5 and game.rules == rules
    assert played(kiai.Game(3, komi=2), "B2 A1").score(remove_dead=False) == -2


def test_a_record_reads_back(tmp_path: Path) -> None:
    game = played(kiai.Game(9, "japanese", 5.5), "E5 pass C3")
    text = game.sgf(black="秀策", result="B+R") + "(;SZ[5];B[aa])"
    (tmp_path / "two.sgf").write_text(text, "utf-8")
    first, second = kiai.read_records(tmp_path / "two.sgf")
    assert (first.game.moves, first.game.komi, first.notes) == (game.moves, 5.5, [])
    assert (first.properties["PB"], first.properties["RE"]) == ("秀策", "B+R")
    assert second.game.size == (5, 5) and "japanese" in second.notes[0].lower()
    (tmp_path / "bad.sgf").write_bytes(b"\xff no game")
    with pytest.raises(kiai.Error, match="bad.sgf"):
        next(kiai.read_records(tmp_path / "bad.sgf"))


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: kiai.Game(20), "size cannot be '20'"),
        (lambda: kiai.Game(rules="japanse"), "did you mean 'japanese'"),
        (lambda: kiai.Game(komi=float("nan")), "komi cannot be"),
        (lambda: kiai.Game(suicid=True), "suicide"),
        (lambda: kiai.Game(5).play(26), "off the board"),
        (lambda: kiai.Game(5).play(-1), "off the board"),
        (lambda: kiai.Game(5).play("T19"), "no move on 5x5"),
        (lambda: kiai.Game(5).undo(), "no move to take back"),
        (lambda: kiai.Game(5).after(1), "has 0 moves"),
        (lambda: kiai.Game(2).set_up([1, 0, 0, 0]), "shape"),
        (lambda: kiai.Game(2).set_up([[2, 0], [0, 0]]), "1 for Black"),
        (lambda: kiai.Game(2).set_up([[1, 1], [1, 1]]), "without liberties"),
    ],
)
def test_a_wrong_call_says_why(call: Callable[[], object], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        call()
