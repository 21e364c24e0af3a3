# `make fuzz` runs libFuzzer on the reader, under ASan and UBSan. FUZZ_SEEDS names more folders of
# traces to start from. Findings are left in fuzz/; keep each in tests/fuzz/seeds/.

check_PROGRAMS += tests/fuzz/mutate
tests_fuzz_mutate_SOURCES = tests/fuzz/mutate.c tests/fuzz/target.c tests/fuzz/target.h
tests_fuzz_mutate_LDADD = libgleipnir-reader.la
EXTRA_DIST += tests/fuzz/mutate.bats tests/fuzz/seeds

FUZZ_CC = clang
FUZZ_SECONDS = 60
fuzz_sources = tests/fuzz/target.c $(libgleipnir_reader_la_SOURCES) $(libgleipnir_trace_la_SOURCES)

fuzz/reader: $(fuzz_sources)
	@$(MKDIR_P) fuzz/corpus
	$(FUZZ_CC) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) $(language_flags) $(filter %.c,$^) -o $@ \
		$(ARCHIVE_LIBS) $(libgleipnir_trace_la_LIBADD)
CLEANFILES += fuzz/reader

.PHONY: fuzz
fuzz: fuzz/reader
	G_SLICE=always-malloc fuzz/reader -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
		-artifact_prefix=fuzz/ fuzz/corpus $(srcdir)/tests/fuzz/seeds $(FUZZ_SEEDS)
