PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs starter bench

demo: .venv/ready
	$(BIN)/stancehouse demo

test: .venv/ready
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/ready
	$(BIN)/python .ci/link_sources.py
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.typing $(BIN)/lint-imports

docs: .venv/ready
	$(BIN)/python -m stancehouse.warehouse.dictionary > docs/tables.md

starter: .venv/ready
	$(BIN)/python benchmarks/starter.py

bench: .venv/ready
	for name in speed overhead latency growth limits soak end_to_end starter_scores \
		claim_matching intake_flags extraction fetching shuffled_labels dashboard; do \
		$(BIN)/python benchmarks/$$name.py || exit 1; done

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev,papers,cluster]"
	$(BIN)/python .ci/link_sources.py
	touch $@
