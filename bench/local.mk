# `make bench BENCH_FLAGS=--help` lists the suites, rows and workloads to choose from.

EXTRA_DIST += \
	bench/cachegrind.py \
	bench/inputs.py \
	bench/large_program.py \
	bench/machine.py \
	bench/main.py \
	bench/measure.py \
	bench/programs/bank.c \
	bench/programs/live_blocks.c \
	bench/programs/matmul.c \
	bench/programs/mergesort.c \
	bench/programs/pairs.c \
	bench/programs/short_processes.sh \
	bench/programs/sparse.c \
	bench/programs/stencil.c \
	bench/programs/toggle.c \
	bench/programs/trace_briefly.c \
	bench/programs/tree.c \
	bench/programs/workload.h \
	bench/suite_advice.py \
	bench/suite_binary.py \
	bench/suite_cache.py \
	bench/suite_processes.py \
	bench/suite_text.py \
	bench/suite_trust.py \
	bench/sweep.py \
	bench/table.py \
	bench/testbed.py \
	bench/workloads.py

.PHONY: bench sweep
bench: all
	CC='$(CC)' python3 -B $(srcdir)/bench/main.py --build-dir='$(abs_builddir)' \
		--valgrind='$(VALGRIND)' $(BENCH_FLAGS)

sweep: all
	python3 -B $(srcdir)/bench/sweep.py --build-dir='$(abs_builddir)' \
		--valgrind='$(VALGRIND)' $(SWEEP_FLAGS)
