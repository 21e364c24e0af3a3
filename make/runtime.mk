# Links between our libexec/gleipnir and Valgrind's run-time folder.
# VALGRIND_LIB replaces that whole folder, so ours must offer Valgrind's files too. Links the other
# way make `valgrind --tool=gleipnir` work without the variable.

runtime_programs = $(notdir $(pkglibexec_PROGRAMS) $(pkglibexec_SCRIPTS))
staged_folder = $(DESTDIR)$(pkglibexecdir)
staged_valgrind_folder = $(DESTDIR)$(VALGRIND_INSTALLED_RUNTIME)

# $(call link_valgrind_files,our folder,Valgrind's folder)
link_valgrind_files = ls '$(VALGRIND_RUNTIME)' | grep -v '^gleipnir-' | sed 's|^|$(2)/|' | \
	xargs -d '\n' ln -sfn -t '$(1)'
remove_links = test ! -d '$(1)' || find '$(1)' -maxdepth 1 -type l -delete

# An install to a prefix that the user chose writes nothing outside it.
may_write_valgrind_folder = $(or $(filter $(SYSTEM_PREFIX),$(prefix)), \
	$(filter $(prefix:/=)/%,$(VALGRIND_INSTALLED_RUNTIME)))

all-local: libexec/links.stamp
CLEANFILES += libexec/links.stamp

libexec/links.stamp: config.status $(VALGRIND_RUNTIME)
	@$(MKDIR_P) libexec/gleipnir
	@$(call remove_links,libexec/gleipnir)
	$(AM_V_GEN)$(call link_valgrind_files,libexec/gleipnir,$(VALGRIND_RUNTIME))
	@touch $@

clean-local:
	$(call remove_links,libexec/gleipnir)

install-exec-hook:
	$(call remove_links,$(staged_folder))
	$(call link_valgrind_files,$(staged_folder),$(VALGRIND_INSTALLED_RUNTIME))
	$(if $(may_write_valgrind_folder),$(MKDIR_P) '$(staged_valgrind_folder)' && \
		ln -sf -t '$(staged_valgrind_folder)' $(runtime_programs:%='$(pkglibexecdir)/%'))

# Links that another install of Gleipnir has taken over stay.
uninstall-hook:
	for name in $(if $(may_write_valgrind_folder),$(runtime_programs)); do \
		link='$(staged_valgrind_folder)'/$$name; \
		test "$$(readlink "$$link")" != '$(pkglibexecdir)'/$$name || rm "$$link" || exit; \
	done
	$(call remove_links,$(staged_folder))
	test ! -d '$(staged_folder)' || rmdir --ignore-fail-on-non-empty '$(staged_folder)'
