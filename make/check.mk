# `make check` runs every bats file under tests/ and every cmocka program tests/unit/*_test.
# `make check ONLY=word` runs the files whose path holds the word.

all_tests = $(sort $(shell find $(abs_srcdir)/tests -name '*.bats')) \
	$(filter tests/unit/%_test,$(check_PROGRAMS))
selected_tests = $(foreach test,$(all_tests), \
	$(if $(findstring $(ONLY),$(test:$(abs_srcdir)/%=%))$(if $(ONLY),,all),$(test)))

check-local:
if !HAVE_CMOCKA
	@echo 'Leaving out the unit tests: configure found no cmocka (Debian: libcmocka-dev).'
endif
	@GLEIPNIR_BUILD='$(abs_builddir)' VALGRIND='$(VALGRIND)' \
		VALGRIND_LIB='$(abs_builddir)/libexec/gleipnir' \
		$(srcdir)/scripts/run-tests $(selected_tests)
