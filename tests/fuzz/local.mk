# `make fuzz` runs libFuzzer on the reader, under ASan and UBSan: `make fuzz-file` on files of any
# format, and `make fuzz-unwrapped` on the inside of binary traces. FUZZ_SEEDS names more folders of
# files to start from. Findings are left in fuzz/; keep each in tests/fuzz/seeds/, or for the inside
# of a trace as a case in tests/unit/.

fuzz_common = tests/fuzz/exercise.c tests/fuzz/target.h tests/fuzz/unwrapped.h

check_PROGRAMS += tests/fuzz/mutate tests/fuzz/mutate-unwrapped tests/fuzz/unwrap
tests_fuzz_mutate_SOURCES = tests/fuzz/mutate.c tests/fuzz/file_target.c $(fuzz_common)
tests_fuzz_mutate_LDADD = libgleipnir-reader.la
tests_fuzz_mutate_unwrapped_SOURCES = tests/fuzz/mutate.c tests/fuzz/unwrapped_target.c \
	tests/fuzz/frame_mutator.c $(fuzz_common)
tests_fuzz_mutate_unwrapped_LDADD = libgleipnir-reader.la
tests_fuzz_unwrap_SOURCES = tests/fuzz/unwrap.c
tests_fuzz_unwrap_LDADD = libgleipnir-reader.la
EXTRA_DIST += tests/fuzz/make-seeds tests/fuzz/mutate.bats tests/fuzz/scenes.c tests/fuzz/seeds

FUZZ_CC = clang
FUZZ_SECONDS = 60
fuzz_sources = $(fuzz_common) $(libgleipnir_reader_la_SOURCES) $(libgleipnir_trace_la_SOURCES)
run_fuzzer = G_SLICE=always-malloc $< -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
	-artifact_prefix=$<- $<.corpus

# Tracing comparisons would halve the rate, and an unwrapped trace has no magic numbers to find.
fuzz/unwrapped: fuzz_flags = -fno-sanitize-coverage=trace-cmp
fuzz/unwrapped: tests/fuzz/frame_mutator.c
fuzz/file fuzz/unwrapped: fuzz/%: tests/fuzz/%_target.c $(fuzz_sources)
	@$(MKDIR_P) $@.corpus
	$(FUZZ_CC) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all $(fuzz_flags) \
		$(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) $(language_flags) $(filter %.c,$^) -o $@ \
		$(ARCHIVE_LIBS) $(libgleipnir_trace_la_LIBADD)
CLEANFILES += fuzz/file fuzz/unwrapped

.PHONY: fuzz fuzz-file fuzz-unwrapped
fuzz: fuzz-file fuzz-unwrapped

fuzz-file: fuzz/file
	$(run_fuzzer) $(srcdir)/tests/fuzz/seeds $(FUZZ_SEEDS)

fuzz-unwrapped: fuzz/unwrapped all tests/fuzz/unwrap
	$(srcdir)/tests/fuzz/make-seeds . $<.corpus
	$(run_fuzzer) -malloc_limit_mb=256 -max_len=200000
