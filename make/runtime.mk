# Links between our libexec/gleipnir and Valgrind's run-time folder.
# VALGRIND_LIB replaces that whole folder, so ours must offer Valgrind's files too. Links the other
# way make `valgrind --tool=gleipnir` work without the variable.

runtime_programs = $(notdir $(pkglibexec_PROGRAMS) $(pkglibexec_SCRIPTS))

# $(call link_valgrind_files,folder,root): root is DESTDIR, where Valgrind may be staged too.
link_valgrind_files = \
	from='$(2)$(VALGRIND_RUNTIME)'; \
	test -f "$$from/vgpreload_core-amd64-linux.so" || from='$(VALGRIND_RUNTIME)'; \
	ls "$$from" | grep -v '^gleipnir-' | sed 's|^|$(VALGRIND_RUNTIME)/|' | \
		xargs -d '\n' ln -sfn -t '$(1)'
remove_links = test ! -d '$(1)' || find '$(1)' -maxdepth 1 -type l -delete

# An install to a prefix that the user chose writes nothing outside it.
may_write_valgrind_folder = \
	$(or $(filter $(SYSTEM_PREFIX),$(prefix)),$(filter $(prefix:/=)/%,$(VALGRIND_RUNTIME)))

all-local: libexec/links.stamp
CLEANFILES += libexec/links.stamp

libexec/links.stamp: config.status $(VALGRIND_RUNTIME)
	@$(MKDIR_P) libexec/gleipnir
	@$(call remove_links,libexec/gleipnir)
	$(AM_V_GEN)$(call link_valgrind_files,libexec/gleipnir)
	@touch $@

clean-local:
	$(call remove_links,libexec/gleipnir)

install-exec-hook:
	$(call remove_links,$(DESTDIR)$(pkglibexecdir))
	$(call link_valgrind_files,$(DESTDIR)$(pkglibexecdir),$(DESTDIR))
	test -z '$(may_write_valgrind_folder)' || { \
		$(MKDIR_P) '$(DESTDIR)$(VALGRIND_RUNTIME)' && \
		ln -sf -t '$(DESTDIR)$(VALGRIND_RUNTIME)' $(runtime_programs:%='$(pkglibexecdir)/%'); }

# Links that another install of Gleipnir has taken over stay.
uninstall-hook:
	for name in $(if $(may_write_valgrind_folder),$(runtime_programs)); do \
		link='$(DESTDIR)$(VALGRIND_RUNTIME)'/$$name; \
		test "$$(readlink "$$link")" != '$(pkglibexecdir)'/$$name || rm "$$link" || exit; \
	done
	$(call remove_links,$(DESTDIR)$(pkglibexecdir))
	test ! -d '$(DESTDIR)$(pkglibexecdir)' || \
		rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(pkglibexecdir)'
