PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs weights bench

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
	$(BIN)/python -m stancehouse.settings_reference > docs/settings.md
	$(BIN)/python -m stancehouse.cli.reference > docs/commands.md

weights: .venv/ready
	$(BIN)/python -m recipe.word_vectors
	$(BIN)/python -m recipe.lessons build/reader
	$(BIN)/python -m recipe.reader build/reader
	$(BIN)/python -m recipe.export build/reader
	$(BIN)/python -m recipe.starter

bench: .venv/ready
	for name in speed overhead latency growth limits soak currency bearing starter_scores across_languages \
		claim_matching joining checkable intake intake_flags extraction fetching shuffled_labels dashboard; do \
		$(BIN)/python benchmarks/$$name.py || exit 1; done
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/promotion.py fast
	$(BIN)/python benchmarks/promotion.py accurate
	$(BIN)/python -m recipe.starter --folds build/folds
	$(BIN)/python benchmarks/end_to_end.py build/folds build/end-to-end
	$(BIN)/python benchmarks/refuting.py build/end-to-end

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev,papers,cluster]"
	$(BIN)/python .ci/link_sources.py
	touch $@
