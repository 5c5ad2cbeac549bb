"""The names of the papers' systems and inputs. This module imports nothing slow."""

MASOOD = ("masood-1step", "masood-2step", "masood-3step-1", "masood-3step-2")
SYSTEMS = ("fnc-baseline", "ucl", "athene", "memory-network", "talos", *MASOOD)
INPUTS = ("document", "sentence", "sentence+rationale", "document+rationale")
UPPER_BOUND = "upper bound"


def uses_gold(shown: str) -> bool:
    return shown.endswith("+rationale")


def titled(model: str, shown: str) -> str:
    """The name under which scores are stored. It carries the warning wherever they go."""
    if shown == INPUTS[0]:
        return model
    return f"{model} on {shown}{f' ({UPPER_BOUND})' * uses_gold(shown)}"
