import json
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import kiai

SMALL = "random:1x16"


def flat_net(planes: Any, globals: Any) -> tuple[Any, Any]:
    rows, _, height, width = planes.shape
    return np.zeros((rows, 2, height, width)), np.zeros((rows, 5))


def test_evaluations_are_those_of_the_program(program: str) -> None:
    games = [kiai.Game((7, 5), "chinese")]
    for move in "C3 D3 pass B2 A1 E4 F2 G5".split():
        games.append(games[-1].copy())
        games[-1].play(move)
    engine = kiai.Engine(backend="cpu", precision="fp32", threads=2)
    many, last = engine.evaluate(games), engine.evaluate(games[-1])
    assert many.ownership.shape == (9, 5, 7)
    assert np.array_equal(many.policy > 0, [game.legal for game in games])
    np.testing.assert_allclose(many.outputs[-1], last.outputs, atol=1e-4)

    moves = [["BW"[colour < 0], games[0].name(move)] for colour, move in games[-1].moves]
    query = {"id": "", "boardXSize": 7, "boardYSize": 5, "rules": "chinese", "moves": moves}
    query.update(maxVisits=1, includePolicy=True, overrideSettings={"ignorePreRootHistory": False})
    options = "--net builtin --backend cpu --precision fp32 --symmetry 0".split()
    reply = json.loads(
        subprocess.check_output([program, "analysis", *options], input=json.dumps(query).encode())
    )
    np.testing.assert_allclose(last.policy, np.maximum(reply["policy"], 0), atol=1e-4)
    assert last.win_rate == pytest.approx(reply["rootInfo"]["rawWinrate"], abs=1e-4)
    assert last.lead == pytest.approx(reply["rootInfo"]["rawLead"], abs=1e-2)


def test_searches_of_several_boards_come_back_in_order_and_repeat() -> None:
    games = [kiai.Game(5), kiai.Game((7, 4)), kiai.Game(5)]
    first, second = (
        kiai.Engine(backend="cpu", seed=0, threads=1).search(games, 20) for _ in range(2)
    )
    assert [found.ownership.shape for found in first] == [(5, 5), (4, 7), (5, 5)]
    assert [found.candidates for found in first] == [found.candidates for found in second]
    assert games[0].name(first[0].move) == "C3" and first[0].win_rate > 0.5
    assert first[0].visits == first[2].visits == 20
    assert first[0].candidates[0].variation[0] == first[0].move


def test_a_function_gets_whole_batches() -> None:
    sizes = []

    def noting(planes: Any, globals: Any) -> tuple[Any, Any]:
        sizes.append(len(planes))
        return flat_net(planes, globals)

    net = kiai.Net.from_function(noting)
    engine = kiai.Engine(net)
    assert engine.backend == "python"
    np.testing.assert_allclose(engine.evaluate([kiai.Game(3)] * 50).policy, 0.1, rtol=1e-6)
    assert sizes == [50]
    sizes.clear()
    assert all(found.visits >= 30 for found in engine.search([kiai.Game(5)] * 16, 30))
    assert max(sizes) >= 16
    with pytest.raises(ValueError, match="no op list"):
        net.save("never-written.safetensors")


def raises_key_error(planes: Any, globals: Any) -> tuple[Any, Any]:
    raise KeyError("the user's own")


@pytest.mark.parametrize(
    "fault, error, message",
    [
        (raises_key_error, KeyError, "the user's own"),
        (lambda *x: [y * np.nan for y in flat_net(*x)], ValueError, "NaN"),
        (lambda *x: flat_net(*x)[:1], ValueError, r"takes \(\d+, 2, 5, 5\) and then \(\d+, 5\)"),
        (lambda *x: flat_net(*x)[::-1], ValueError, "takes"),
        (lambda *x: None, TypeError, "must return a tuple"),
    ],
)
def test_a_functions_fault_reaches_the_caller_and_the_engine_goes_on(
    fault: Any, error: type[Exception], message: str
) -> None:
    functions = [fault]
    net = kiai.Net.from_function(lambda planes, globals: functions[-1](planes, globals))
    engine, game = kiai.Engine(net), kiai.Game(5)
    with pytest.raises(error, match=message):
        engine.evaluate(game)
    with pytest.raises(error, match=message):
        engine.search([game] * 3, 10)
    with pytest.raises(error, match=message):
        kiai.match(net, SMALL, games=2, size=5, visits=2, backend="cpu")
    functions.append(flat_net)
    assert engine.search(game, 10).visits >= 10


def test_a_match_counts_each_game_for_the_first_player(program: str) -> None:
    seen: list[kiai.MatchGame] = []
    result = kiai.match(
        "builtin:9x9", f"gtp:{program} gtp --net {SMALL} --backend cpu --visits 1",
        games=2, size=7, komi=0.5, visits=4, backend="cpu", seed=1, on_game=seen.append,
    )
    assert (result.wins, result.losses, result.draws, len(seen)) == (2, 0, 0, 2)
    assert [game.result[0] for game in result.games] == ["B", "W"]
    assert result.elo_low < result.elo < result.elo_high and result.elo > 0


def test_the_second_player_has_its_own_options() -> None:
    rows = [0, 0]

    def counted(side: int) -> kiai.Net:
        def function(planes: Any, globals: Any) -> tuple[Any, Any]:
            rows[side] += len(planes)
            return flat_net(planes, globals)

        return kiai.Net.from_function(function)

    kiai.match(counted(0), counted(1), games=2, size=5, visits=2, b_options={"visits": 40}, seed=1)
    assert rows[1] > 5 * rows[0] > 0


def test_a_pair_of_games_shares_its_opening() -> None:
    first, second = kiai.match(
        SMALL, SMALL, games=2, size=5, visits=1, openings=SMALL, opening_moves=4,
        opening_margin=0.5, backend="cpu",
    ).games
    assert first.game.moves[:4] == second.game.moves[:4]


SILENT_ENGINE = f"gtp:{sys.executable} -c 'import sys; sys.stdin.read()'"


@pytest.mark.parametrize(
    "call",
    [
        lambda: kiai.Engine(backend="cpu").search(kiai.Game(), 10**9),
        lambda: kiai.Engine(backend="cpu", cache_mb=0).evaluate([kiai.Game(19)] * 5000),
        lambda: kiai.match(SMALL, SMALL, games=10**6, backend="cpu"),
        lambda: kiai.match(SILENT_ENGINE, SILENT_ENGINE),
    ],
)
def test_a_long_call_lets_threads_run_and_stops_at_ctrl_c(call: Callable[[], object]) -> None:
    # The timer's thread needs the interpreter's lock to send the signal.
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()


def test_ops_make_the_same_net_again(tmp_path: Path) -> None:
    net = kiai.load_net(SMALL)
    ops, outputs = net.op_list()
    kiai.Net.from_ops(ops, outputs, provenance={"source": "a test"}).save(tmp_path / "net")
    again = kiai.load_net(tmp_path / "net")
    assert again.provenance == {"source": "a test"}
    rows = [kiai.Engine(each, backend="cpu").evaluate(kiai.Game()).outputs for each in (net, again)]
    assert np.array_equal(*rows)
    with pytest.raises(ValueError, match="do not fit the codec"):
        kiai.Net.from_ops(ops, outputs[:1])
    ops[0].weights["bias"][0] = np.inf
    with pytest.raises(ValueError, match="not a finite number"):
        kiai.Net.from_ops(ops, outputs)


LEELA = kiai.Net.from_function(flat_net, "leela-zero format=1 side=5")


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda e: kiai.Engine("no/such.net"), kiai.Error, "cannot load the net no/such.net"),
        (lambda e: kiai.Engine(SMALL, cpuc=1), ValueError, "cpuct"),
        (lambda e: kiai.Engine(e), TypeError, "to_net"),
        (lambda e: kiai.Engine(LEELA).search(kiai.Game(9)), ValueError, "only on 5x5"),
        (lambda e: e.evaluate([kiai.Game(5), kiai.Game(7)]), ValueError, "same board"),
        (lambda e: e.evaluate([]), ValueError, "at least one"),
        (lambda e: e.evaluate([None]), TypeError, "kiai.Game"),
        (lambda e: e.search(kiai.Game(), 0), ValueError, "positive"),
        (lambda e: kiai.Codec.of("katago"), ValueError, "names no codec"),
        (lambda e: kiai.match(SMALL, SMALL, games=0), ValueError, "games cannot be"),
        (lambda e: kiai.match(SMALL, SMALL, b_options={"komi": 1}), ValueError, "komi"),
        (
            lambda e: kiai.Net.from_function(flat_net, kiai.Codec("kiai-1", 10, 3, 1, 5, None)),
            ValueError,
            "other outputs",
        ),
    ],
)
def test_a_wrong_call_says_why(call: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        call(kiai.Engine(SMALL, backend="cpu"))
