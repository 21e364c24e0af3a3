# `make lint` runs every linter, one job per core. `make tidy/gleipnir/trace/tables.c` checks one file.

EXTRA_DIST += .clang-format .clang-tidy .flake8

lint_folders = bench examples gleipnir include scripts tests
# $(call find_files,expression for find)
find_files = $(sort $(shell cd $(srcdir) && find $(lint_folders) -type f \( $(1) \) -print))
# $(call find_scripts,pattern): the files without a suffix whose #! line matches.
find_scripts = $(call find_files,! -name '*.*' -exec awk '{ exit !/^.!.*$(1)/ }' {} \; -size +0)

lint_units = $(call find_files,-name '*.c' -o -name '*.cc' -o -name '*.cpp')
lint_headers = $(call find_files,-name '*.h' -o -name '*.hpp')
lint_shell = quickstart.sh scripts/completion/gleipnir $(call find_scripts,sh$$) \
	$(call find_files,-name '*.sh' -o -name '*.bash' -o -name '*.bats')
lint_python = $(call find_files,-name '*.py') $(call find_scripts,python)
lint_typed_python = $(filter-out tests/%,$(lint_python))

tidy_flags = $(DEFS) $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) $(CPPFLAGS) $(language_flags)
tidy/gleipnir/tool/%: tidy_flags = $(tool_flags)
tidy/%.cc tidy/%.cpp: tidy_flags = $(project_cppflags) -std=gnu++17 -Wall -Wextra

.PHONY: lint lint-format lint-page lint-python lint-shell

lint:
	@$(MAKE) --no-print-directory --keep-going --output-sync $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) \
		lint-python lint-page lint-shell lint-format $(lint_units:%=tidy/%)

lint-format:
	@echo '  FORMAT'
	@cd $(srcdir) && clang-format --dry-run --Werror $(lint_units) $(lint_headers)

lint-shell:
	@echo '  SHELL'
	@cd $(srcdir) && shellcheck --external-sources --source-path=SCRIPTDIR $(lint_shell) \
		$(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/.ci/run))

# A Node.js from outside Debian does not look in Debian's folder of modules.
lint-page:
	@echo '  PAGE'
	@cd $(page_folder) && NODE_PATH=/usr/share/nodejs eslint --format unix . && tsc

lint-python:
	@echo '  PYTHON'
	@cd $(srcdir) && $(if $(strip $(lint_python)),flake8 $(lint_python),:)
	@cd $(srcdir) && $(if $(lint_typed_python), \
		mypy --strict --scripts-are-modules --cache-dir=/dev/null $(lint_typed_python),:)

# Without carets, clang-tidy does not count the warnings that it hid in system headers.
tidy/%:
	@echo '  TIDY     $*'
	@clang-tidy --quiet $(srcdir)/$* -- $(filter-out -Werror,$(tidy_flags)) -fno-caret-diagnostics
