"""State dicts as bytes. Unlike `torch.load`, reading them never runs code."""

from __future__ import annotations

import io
import json
from typing import Any

import numpy as np
import torch
from torch import Tensor

VERSION = 1


def encode_state(state: object) -> bytes:
    """An .npz file. Its "tree" is JSON, which names the arrays that hold the tensors' bytes."""
    arrays: dict[str, Any] = {}

    def describe(value: object) -> object:
        if isinstance(value, Tensor):
            name = str(len(arrays))
            # As bytes, since NumPy has no bfloat16.
            arrays[name] = value.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy()
            return {"tensor": [name, str(value.dtype).removeprefix("torch."), value.shape]}
        if isinstance(value, dict):
            return {"dict": [[describe(key), describe(item)] for key, item in value.items()]}
        if isinstance(value, (list, tuple)):
            return {"list" if isinstance(value, list) else "tuple": list(map(describe, value))}
        if value is None or isinstance(value, (bool, int, float, str)):
            return value
        if isinstance(value, np.generic):
            return value.item()
        raise TypeError(f"a checkpoint holds tensors and numbers, not a {type(value).__name__}")

    tree = json.dumps({"version": VERSION, "state": describe(state)})
    file = io.BytesIO()
    np.savez(file, tree=np.frombuffer(tree.encode(), np.uint8), **arrays)
    return file.getvalue()


def decode_state(content: bytes) -> Any:
    if not content.startswith(b"PK"):
        raise ValueError("the run's state is not that of a kiai.torch.Learner")
    arrays = np.load(io.BytesIO(content), allow_pickle=False)
    tree = json.loads(arrays["tree"].tobytes())
    if tree["version"] > VERSION:
        raise ValueError("the run's state is of a newer format; upgrade kiai")

    def build(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        ((kind, parts),) = node.items()
        if kind == "tensor":
            name, dtype, shape = parts
            tensor = torch.empty(shape, dtype=getattr(torch, dtype))
            tensor.view(-1).view(torch.uint8).copy_(torch.from_numpy(arrays[name]))
            return tensor
        if kind == "dict":
            return {build(key): build(item) for key, item in parts}
        return (list if kind == "list" else tuple)(map(build, parts))

    return build(tree["state"])
