"""The names of the inputs of the papers' systems. This module imports nothing slow."""

INPUTS = ("document", "sentence", "sentence+rationale", "document+rationale")
UPPER_BOUND = "upper bound"


def uses_gold(shown: str) -> bool:
    return shown.endswith("+rationale")


def titled(model: str, shown: str) -> str:
    """The name under which scores are stored. It carries the warning wherever they go."""
    if shown == INPUTS[0]:
        return model
    title = f"{model} on {shown}"
    return f"{title} ({UPPER_BOUND})" if uses_gold(shown) else title
