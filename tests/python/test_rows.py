from pathlib import Path

import numpy as np
import pytest

import kiai


def test_rows_in_order_are_the_stored_games(stored: Path) -> None:
    (batch,) = kiai.batches(stored, 10_000, shuffle=0, augment=False, search_value_share=0)
    records = list(kiai.read_records(stored))
    assert len(records) == 8
    # A turn may make no row, or several.
    turns = (
        (record, record.game.after(moves))
        for record in records
        for moves in range(len(record.game.moves))
    )
    record, game = next(turns)
    for row, planes in enumerate(batch.planes):
        while not np.array_equal(batch.codec.encode(game)[0][0], planes) or not np.array_equal(
            batch.codec.encode(game)[1][0], batch.globals[row]
        ):
            record, game = next(turns)
        policy = batch.targets["policy"][row]
        assert policy.sum() == pytest.approx(1) and not policy[~game.legal].any()
        sign = {"B": 1, "W": -1, "0": 0}[record.properties["RE"][0]] * game.to_move
        assert batch.targets["value"][row].tolist() == [sign > 0, sign < 0, sign == 0]
    assert batch.targets["ownership"].shape == (len(batch.planes), 5, 5)
    assert batch.targets["short-value"].shape[1:] == (3, 3)
    assert batch.known["score"].all() and not batch.known["next-policy"].all()


def test_a_seed_repeats_a_pass(stored: Path) -> None:
    def planes(seed: int, threads: int) -> bytes:
        read = kiai.batches([stored, stored], 16, seed=seed, threads=threads)
        return b"".join(batch.planes.tobytes() for batch in read)

    assert planes(0, 1) == planes(0, 3) != planes(1, 1)


def test_any_family_gets_its_own_inputs(stored: Path, root: Path) -> None:
    codec = kiai.load_net(root / "tests/samples/net-v2-katago.safetensors").codec
    batch = next(kiai.batches(stored, 4, codec=codec))
    assert batch.planes.shape == (4, 22, 5, 5) and "lead" in batch.targets


def test_games_that_cannot_be_used_say_why(stored: Path, tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="no row on this board"):
        next(kiai.batches(stored, size=9))
    with pytest.raises(ValueError, match="batch-size cannot be '0'"):
        kiai.batches(stored, 0)
    with pytest.raises(kiai.Error, match="no chunks"):
        kiai.batches(tmp_path)
    (tmp_path / "cut.zst").write_bytes(next(stored.glob("*.zst")).read_bytes()[:-9])
    with pytest.raises(kiai.Error, match="cut.zst"):
        next(kiai.batches(tmp_path))
