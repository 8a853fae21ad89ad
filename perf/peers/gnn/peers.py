"""PyTorch Geometric's own GCN, GraphSAGE and GIN models, in inference mode, by each of their fast paths."""

from __future__ import annotations

import ctypes
import sys
import warnings
from functools import partial
from typing import Any

import numpy as np
import torch

from ..common.peer import Inputs, Peer, Prepared

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)  # PyTorch's, about PyG's own code
    from torch_geometric.nn import models
    from torch_geometric.nn.conv.gcn_conv import gcn_norm

warnings.filterwarnings("ignore", message="Sparse")  # that PyTorch's sparse tensors are in beta

# glibc would map each large tensor afresh, and PyG would spend much of every run on page faults. With these it reuses
# freed memory, as it would under jemalloc or tcmalloc.
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
ctypes.CDLL(None).mallopt(M_MMAP_MAX, 0)
ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, -1)


def device_of(inputs: Inputs) -> str:
    return "cuda" if inputs.numbers["cuda"] else "cpu"


def features(inputs: Inputs) -> Any:
    table = inputs.arrays["features"].reshape(-1, int(inputs.numbers["width"]))
    return inputs.built("features", lambda: torch.tensor(table, device=device_of(inputs)))


def adjacency(inputs: Inputs, normalized: bool, index_type: Any) -> Any:
    """The transposed CSR tensor that PyG takes, with GCN's normalization done once, as cached=True would keep it."""

    def build() -> Any:
        offsets = inputs.arrays["offsets"]
        count = len(offsets) - 1
        receivers = np.repeat(np.arange(count), np.diff(offsets))
        edges = torch.from_numpy(np.stack([inputs.arrays["senders"].astype(np.int64), receivers]))
        values = torch.ones(edges.size(1), dtype=features(inputs).dtype)
        if normalized:  # from the list of edges: given a sparse tensor, PyG would add loops to those already there
            edges, values = gcn_norm(edges, values, count)
        order = torch.argsort(edges[1] * count + edges[0])
        starts = torch.searchsorted(edges[1][order], torch.arange(count + 1))
        parts = (starts.to(index_type), edges[0][order].to(index_type), values[order])
        return torch.sparse_csr_tensor(*parts, size=(count, count)).to(device_of(inputs))

    return inputs.built((normalized, index_type), build)


def network(inputs: Inputs, kind: str) -> Any:
    width, hidden, classes = (int(inputs.numbers[name]) for name in ("width", "hidden", "classes"))
    make = {"gcn": partial(models.GCN, normalize=False), "sage": models.GraphSAGE, "gin": models.GIN}[kind]
    model = make(width, hidden, num_layers=2, out_channels=classes).to(features(inputs).dtype)
    shapes = {name: tensor.shape for name, tensor in model.state_dict().items()}
    model.load_state_dict({name: torch.from_numpy(inputs.arrays[name]).view(shape) for name, shape in shapes.items()})
    return model.to(device_of(inputs)).eval()


def prepare(kind: str, index_type: Any, sparse_features: bool, inputs: Inputs) -> Prepared | None:
    on_card = device_of(inputs) == "cuda"
    if (on_card and not torch.cuda.is_available()) or (sparse_features and not inputs.numbers["sparse"]):
        return None
    if index_type == torch.int32 and len(inputs.arrays["senders"]) + len(inputs.arrays["offsets"]) >= 2**31:
        return None
    model = network(inputs, kind)
    x = features(inputs).to_sparse_csr() if sparse_features else features(inputs)
    edges = adjacency(inputs, kind == "gcn", index_type)

    def run() -> Any:
        with torch.inference_mode():
            output = model(x, edges)
        if on_card:
            torch.cuda.synchronize()
        return output

    try:
        run()  # PyTorch loads its kernels and starts its threads in the first
    except RuntimeError as error:
        if index_type == torch.int64:
            raise
        # The other paths are not in every version of PyTorch, or on every device.
        print(f"heddle: PyG goes without one of its paths for {kind}: {error}", file=sys.stderr)
        return None
    return Prepared(run, lambda output: output.cpu().numpy())


def peers_of(kind: str) -> list[Peer]:
    paths = [("CSR", torch.int64, False), ("CSR with 32-bit indices", torch.int32, False)]
    if kind == "gcn":  # the others aggregate first, which takes dense features
        paths.append(("CSR with 32-bit indices, and sparse features", torch.int32, True))
    return [
        Peer("pyg", "torch_geometric torch", path, partial(prepare, kind, index_type, sparse_features))
        for path, index_type, sparse_features in paths
    ]


PEERS: dict[str, list[Peer]] = {kind: peers_of(kind) for kind in ("gcn", "sage", "gin")}
