# Each target sets up .venv on first use.
PYTHON ?= python3
TORCH ?= torch==2.13.0
BIN := .venv/bin
READY := .venv/.ready
WORK ?= runs/benchmarks

.PHONY: ask train test lint wheel bench base base-quick

ask: $(READY)
	$(BIN)/metakbqa ask $(ARGS) "$$Q"

train: $(READY)
	$(BIN)/python train_meta.py $(ARGS)

test: lint wheel
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed  # mypy needs the wheel's layout
	cp -Rp metakbqa benchmarks examples scripts train_meta.py pyproject.toml build/typed
	cp -Rp configs envs kb build/typed/metakbqa
	cd build/typed && ../../$(BIN)/mypy

wheel: $(READY)
	$(BIN)/python scripts/check_wheel.py

bench: $(READY)
	$(BIN)/python -m benchmarks.speed $(WORK) $(ARGS) $(if $(METAKBQA_DATA),--data $(METAKBQA_DATA))

# DATA is a folder that holds spider.zip. An interrupted build goes on.
base: $(READY)
	$(BIN)/python -m scripts.base $(DATA) runs/base $(ARGS)

base-quick: $(READY)
	$(BIN)/python -m scripts.base $(DATA) runs/base --steps 1200 --worlds 16 --out runs/base/quick.safetensors

$(READY): setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet '$(TORCH)'
	$(BIN)/pip install --quiet --editable '.[dev,commonsense]'
	touch $@
