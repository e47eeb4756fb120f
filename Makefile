# Each target does its own set-up. PYTHON and VENV choose another interpreter and environment.
PYTHON ?= $(shell sh scripts/find-python.sh 3.10 3.11 3.12)
VENV ?= .venv
BIN = $(VENV)/bin
PYGLET_TESTS ?= tests/highlighter/display/test_display.py

# A virtual screen, where Linux has no real one.
ifeq ($(shell uname -s)$(DISPLAY),Linux)
SCREEN = xvfb-run -a -s "-screen 0 1920x1200x24"
endif

# Containers often set this, and then every process that a test starts compiles all its imports anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo docs test pytest torch old-tobii old-pyglet lint installable bench system

demo: $(VENV)/installed
	rm -rf build/demo
	$(SCREEN) $(BIN)/highlighter demo build/demo

docs: $(VENV)/installed
	$(BIN)/python -m sphinx --quiet --fail-on-warning --fresh-env docs build/docs

test: torch lint pytest

pytest: $(VENV)/installed
	@sh scripts/debian-packages.sh "$(PYTHON)" chromium libatomic1 r-cran-lme4  # Playwright needs the second.
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(TESTS)

# It is several GB, so only `test` and the long `bench` install it. Without it, its tests are skipped.
torch: $(VENV)/torch-installed

$(VENV)/torch-installed: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[derm,derm-dev]"
	touch $@

# The Tobii tests again on SDK 1.11, which the T60 XL needs. The environment must be Python 3.10.
old-tobii: $(VENV)/installed $(VENV)/tobii-1.11
	PYTHONPATH=$(VENV)/tobii-1.11 $(BIN)/python -m pytest tests/highlighter/trackers/test_tobii.py \
		tests/experiments/lab/test_tobii_models.py

$(VENV)/tobii-1.11: | $(VENV)/installed
	$(BIN)/python -m pip install --quiet --no-deps --target $@ tobii-research==1.11.0

# The window's tests again on pyglet 1.4.11, which PsychoPy installs on Windows.
old-pyglet: $(VENV)/installed $(VENV)/pyglet-1.4.11
	PYTHONPATH=$(abspath $(VENV))/pyglet-1.4.11 $(BIN)/python -m pytest $(PYGLET_TESTS)

$(VENV)/pyglet-1.4.11: | $(VENV)/installed
	$(BIN)/python -m pip install --quiet --no-deps --target $@ pyglet==1.4.11 future

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Whether Windows and macOS can install it with no compiler.
installable: $(VENV)/installed
	$(BIN)/python -m pip install --quiet "uv>=0.9"
	$(BIN)/python scripts/check_install.py

# The short form, of under 15 minutes. `make bench PARTS=--all` takes hours.
bench: $(VENV)/installed $(if $(PARTS),torch)
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	$(SCREEN) $(BIN)/python -m benchmarks $(PARTS)

$(VENV)/installed: setup.cfg | system
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[lab,dev]"
	touch $@

system:
	@test -n "$(PYTHON)" || { echo "Install Python 3.10, 3.11 or 3.12, or name it: make PYTHON=PATH" >&2; exit 1; }
	@sh scripts/debian-packages.sh "$(PYTHON)"
