# Each target sets up what it needs in .venv. The README has the commands for conda and Windows.
PYTHON ?= python3
FROM := notebooks
BIN := .venv/bin

.PHONY: run lab test quick test-long test-book lint lessons docs benchmark dist
.PRECIOUS: .venv/has-%

run: .venv/has-base
	$(BIN)/ufldl run logistic
	$(BIN)/ufldl run softmax

lab: .venv/has-notebooks
	$(BIN)/ufldl init my-course --from "$(FROM)"
	$(BIN)/jupyter lab --notebook-dir my-course --LabApp.default_url=/lab/tree/00_start_here.ipynb

test: .venv/has-test
	@$(BIN)/ufldl download || echo "Going on without full MNIST."
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadscope

quick: .venv/has-test
	$(BIN)/pytest -m "not slow and not long and not book"

test-long: .venv/has-test
	$(BIN)/ufldl download
	$(BIN)/pytest -m long

test-book: .venv/has-test docs
	$(BIN)/pytest -m book tests/book

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lessons: .venv/has-test
	$(BIN)/ufldl download fashion-mnist
	$(BIN)/python scripts/refresh_lessons.py
	$(BIN)/python scripts/make_exercises.py

docs: .venv/has-docs docs/node_modules
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs . docs/_build/html
	@echo "The book is at docs/_build/html/index.html"

benchmark: .venv/has-benchmark
	$(BIN)/python -m benchmarks

dist: .venv/has-test
	$(BIN)/python -m build

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@

docs/node_modules: docs/package.json
	npm install --prefix docs --no-package-lock --no-audit --no-fund
	@touch $@
