# The project's make targets. Each one first installs any tools and packages that are missing.
#
#   make quick      Lint, types and the fast tests. Run this after every change.
#   make sim        The RTL regression. It writes a report and JUnit XML to build/report/.
#                     SIM=icarus|verilator   use only this simulator
#                     TEST=pe                run one folder of tb/, one bench file, or one test ID
#                     SEED=123               use another random seed
#                     WAVES=1                write waves.fst beside each log in build/runs/
#                     CONFIG=pes=4x4x4       also test this configuration (side= and bands= too)
#                     JOBS=1                 use this many parallel workers
#   make test       Lint, types, and all tests that need no GPU. This is what CI runs.
#   make validate   The long runs: large meshes and arrays on the RTL, and the physics at 128³.
#   make package    Install the wheel and the last commit with pip into new environments, and try
#                   them. Also compile every module's export, and lint every FuseSoC target. This
#                   needs the network.
#   make signoff    Run the targets below, and then `make sim`, whose report includes their results.
#                   It takes hours, and resumes if it is stopped. Each target takes SEED and JOBS.
#                     testplan formal crossings coverage arithmetic synth mutate soak
#                     SHARE=0.1              run only this fraction of the mutants or of the soak
#                     TEST=pe,dma            limit coverage, mutants or soak to these blocks
#   make gpu        The tests that need an NVIDIA GPU. It adds CuPy to .venv.
#                     CUDA=12                use this with a CUDA 12 driver
#   make vfio       The driver for PCIe cards on a real Linux kernel, under QEMU. It needs Debian's
#                   qemu-system-x86, and downloads Debian's kernel into build/vfio/.
#   make fuzz       Fuzz each of our parsers with atheris, which it adds to .venv.
#                     TEST=tables            run one module of tb/fuzz
#                     DURATION=600           give each this many seconds
#   make bitstream  Build the accelerator for the ULX3S board in build/bitstream/, and fail unless
#                   it meets its timing. It adds LiteX to .venv.
#                     SEED=2                 place and route with another seed
#                     CONFIG=pes=1x1x1,side=16,bands=1    build this configuration
#   make bitstream-sim    Sweep on that design, with a simulated board behind a pseudo-terminal.
#   make lint       Only lint and types.
#   make generate   Rewrite argot-rtl.core and the generated files in rtl/.
#   make env        Only install the tools and packages.
#   make clean      Remove build/.

PYTHON ?= python3
JOBS ?= auto
BIN := .venv/bin
READY := .venv/.ready
PYTEST := $(BIN)/pytest -n $(JOBS) --maxschedchunk 1
REPORT := --report build/report

SIGNOFF := testplan formal crossings coverage arithmetic synth mutate soak

.PHONY: quick sim test gpu vfio fuzz validate package signoff $(SIGNOFF) lint generate env clean

sim: $(READY)
	$(PYTEST) $(REPORT) tb --ignore tb/model --ignore tb/project --ignore tb/formal --ignore tb/gpu \
		$(if $(SIM),--sim '$(SIM)') $(if $(TEST),--only '$(TEST)',-m 'not rules') \
		$(if $(SEED),--seed '$(SEED)') $(if $(filter-out 0,$(WAVES)),--waves) \
		$(if $(CONFIG),--config '$(CONFIG)')

# Any test that takes more than 10 s is listed at the end, so that it can be marked as slow.
quick: lint
	$(PYTEST) -q --quick --sim icarus --durations 5 --durations-min 10 \
		tb/model tb/common tb/arith tb/memory $(if $(SEED),--seed '$(SEED)')

test: lint
	$(PYTEST) $(REPORT) tb $(if $(SEED),--seed '$(SEED)')

gpu: $(READY)
	$(BIN)/python -m ensurepip
	$(BIN)/python -m pip install --quiet -c .ci/constraints.txt -e '.[cuda$(filter 12,$(CUDA))]'
	$(BIN)/pytest -rP tb/gpu --gpu $(if $(SEED),--seed '$(SEED)')

vfio: $(READY)
	$(BIN)/pytest -s tb/validation/vfio/checks.py

fuzz: $(READY)
	$(BIN)/python -m pip install --quiet -c .ci/constraints.txt -e '.[fuzz]'
	$(BIN)/python -m tb.fuzz $(if $(DURATION),--seconds '$(DURATION)') $(if $(TEST),'$(TEST)')

.PHONY: bitstream bitstream-sim litex

bitstream: litex
	$(BIN)/python -m argot_rtl.bitstream build/bitstream \
		$(if $(SEED),--seed '$(SEED)') $(if $(CONFIG),--config '$(CONFIG)')

bitstream-sim: litex
	$(BIN)/pytest -s tb/validation/ulx3s/sweep.py $(if $(SEED),--seed '$(SEED)')

litex: $(READY)
	$(BIN)/python -m pip install --quiet -c .ci/constraints.txt -e '.[bitstream]'

validate: $(READY)
	$(BIN)/pytest -s tb/validation/hardware.py tb/validation/torus.py tb/validation/movers.py
	$(BIN)/pytest -s tb/validation/precision.py
	$(BIN)/pytest -s tb/validation/litedram/sweep.py
	$(BIN)/pytest -s tb/validation/addresses/sweep.py -k 'not 512-beats'
	$(BIN)/pytest tb/validation/planted_bugs.py
	$(BIN)/pytest -s tb/validation/cards.py
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -s tb/validation/fft.py tb/validation/hmatrix.py
	$(BIN)/pytest -s tb/validation/reionization.py
	$(BIN)/pytest -s tb/validation/standard.py tb/validation/conservation.py \
		tb/validation/point_sources.py tb/validation/walls.py tb/validation/indirect.py \
		tb/validation/expansion.py
	$(BIN)/python -m tb.validation.plots
	$(BIN)/python -m tb.validation.rates
	$(BIN)/python -m tb.validation.cycle_model

package: $(READY)
	$(BIN)/pytest -s tb/validation/package.py tb/validation/exports.py

# If one of these targets fails, the others still run and the report is still written.
signoff:
	$(MAKE) --keep-going --jobs=1 $(SIGNOFF); parts=$$?; $(MAKE) sim TEST= && exit $$parts

$(SIGNOFF): $(READY)
	$(BIN)/python -m tb.signoff $@ --jobs $(JOBS) \
		$(if $(SEED),--seed '$(SEED)') $(if $(SHARE),--fraction '$(SHARE)') \
		$(if $(TEST),--only '$(TEST)')

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q tb/structure/test_lint.py -k verilator

generate: $(READY)
	$(BIN)/python -m argot_rtl.spec.generate rtl
	$(BIN)/python -m argot_rtl.export

env: $(READY)

# .venv's Python is a symbolic link. If its target has gone, the environment is made again.
$(READY): pyproject.toml $(wildcard .ci/*.py .ci/*.txt) $(if $(realpath $(BIN)/python),,broken)
	$(PYTHON) .ci/setup_env.py
	@touch $@

.PHONY: broken

clean:
	rm -rf build
