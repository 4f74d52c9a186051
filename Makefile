PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint installs floors bench fuzz clean

demo: .venv/.installed
	$(BIN)/pcacli explain sample_data/wine.csv
	$(BIN)/pcacli reduce sample_data/body.csv -k 2

test: .venv/.with-dev
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Does pcacli run outside the checkout, installed from a wheel and from a git URL?
installs:
	PYTHON=$(PYTHON) bash .ci/installs

# Do the tests pass with the lowest version of each library that pyproject.toml allows?
floors:
	PYTHON=$(PYTHON) bash .ci/floors

# make bench SECTIONS="tables archive" PHOTOS=folder BANDS=file.tif TABLES="a.csv b.csv" SCANPY=/path/to/python
bench: .venv/.with-bench
	$(BIN)/python -m bench $(SECTIONS) $(if $(PHOTOS),--photos "$(PHOTOS)") $(if $(BANDS),--bands "$(BANDS)") \
		$(if $(SCANPY),--scanpy "$(SCANPY)") $(if $(TABLES),--tables $(TABLES))

fuzz: .venv/.with-fuzz
	for target in table model archive; do $(BIN)/python tests/fuzz.py $$target -max_total_time=60 -timeout=5 || exit; done

clean:
	rm -rf .venv bench/data build dist

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/.with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[$*]"
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
