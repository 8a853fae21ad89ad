"""Made-up profiles with MiC's figures."""

from __future__ import annotations

import made_up
from made_up import Json


def chain_of_loops(name: str, text: str, loops: int = 1) -> Json:
    """Block 0, and then loops of one block each, which one thread goes round once and another three times."""
    source = {"file": f"src/{text}.cu", "line": 7, "text": text, "caller": f"src/{text}.cu:30"}
    block = {"instructions": 5, "chain": 2, "threads": 2, "lines": [0]}
    heads = range(1, loops + 1)
    bins = [{"least": trips, "most": trips, "entries": 1} for trips in (1, 3)]
    loop = {"entries": 2, "trips": 4, "instructions": 20, "pattern": "divergent", "histogram": bins, "source": source}
    access = {"block": 1, "instruction": "@%p1 ld.global.f32 %f1, [%rd1]", "requests": 3, "sectors": 4, "wasted": 1}
    instructions = 10 + 20 * loops
    sizes = {"static_instructions": 5 + 5 * loops, "reached_instructions": 5 + 5 * loops, "reached_blocks": 1 + loops}
    return {
        "name": name,
        "level": "ptx",
        "launches": 1,
        "threads": 2,
        "warp_instructions": 5 + 15 * loops,
        "wasted": 10 * loops,
        "mix": {"integer": instructions - 6, "branch": 6},
        "summary": {"instructions": instructions, "ilp": 2.5, "reached_pareto_share": 0.13, "similarity": 0.6, **sizes},
        "pareto": [{"code": 0, "executed": 0}, {"code": 0.5, "executed": 0.67}, {"code": 1, "executed": 1}],
        "functions": [name],
        "sources": [source],
        "blocks": [{**block, "executions": 2, "warp_visits": 1}]
        + [{**block, "executions": 4, "warp_visits": 3, "conditional": True}] * loops,
        "edges": [{"from": head - 1, "to": head, "threads": 2, "traversals": 2} for head in heads]
        + [{"from": head, "to": head, "threads": 1, "traversals": 2} for head in heads],
        "loops": [{**loop, "header": head, "blocks": [head]} for head in heads],
        "branches": [{"block": head, "visits": 3, "splits": 1, "wasted": 10, "source": source} for head in heads],
        "accesses": [{**access, "source": source}],
        "groups": [
            {"threads": 1, "thread": trips // 3, "block_vector": [1] + [trips] * loops, "instruction_vector": {}}
            for trips in (1, 3)
        ],
    }


def both_sides(name: str = "product", text: str = "while (k < end) {", loops: int = 1) -> Json:
    """One kernel on a CPU and on a GPU."""
    on_gpu = chain_of_loops(name, text, loops)
    on_cpu = {key: on_gpu[key] for key in ("name", "threads", "mix", "pareto")}
    on_cpu.update(level="x86-64", summary={**on_gpu["summary"], "ilp": 1.75, "similarity": None})
    return made_up.profile(
        made_up.timed_run("openmp", 0.004, mic=[on_cpu]),
        made_up.emulated_run("v100", [made_up.kernel(name, 1e-4)], mic=[on_gpu]),
    )
