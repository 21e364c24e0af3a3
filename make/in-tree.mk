# Included by the top Makefile of a Valgrind source tree; see scripts/add-to-valgrind.
# It configures Gleipnir's own build against that tree and makes it Valgrind's last subfolder.

gleipnir_build = gleipnir/build

all-recursive install-recursive: SUBDIRS += $(gleipnir_build)
all-recursive install-recursive: | $(gleipnir_build)/Makefile
uninstall-recursive: SUBDIRS += $(if $(wildcard $(gleipnir_build)/Makefile),$(gleipnir_build))
clean distclean: gleipnir-clean

# Gleipnir's configure looks into the core's archives, so they come first. Its valgrind.pc
# describes the build tree, where Valgrind's own describes the install.
$(gleipnir_build)/Makefile: config.status
	$(MAKE) -C VEX
	$(MAKE) -C coregrind
	$(MKDIR_P) $(@D)
	sed -e 's|^Libs:.*|Libs: $(addprefix -L$(abs_top_builddir)/,coregrind VEX)|' \
	    -e 's|^Cflags:.*|Cflags: $(foreach top,$(abs_top_srcdir) $(abs_top_builddir), \
			-I$(top) -I$(top)/include -I$(top)/VEX/pub)|' valgrind.pc >$(@D)/valgrind.pc
	cd $(@D) && '$(abs_top_srcdir)/gleipnir/configure' --prefix='$(prefix)' CC='$(CC)' \
	    PKG_CONFIG_PATH="$$PWD$${PKG_CONFIG_PATH:+:$$PKG_CONFIG_PATH}" \
	    VALGRIND='$(bindir)/valgrind' VALGRIND_RUNTIME='$(abs_top_builddir)/.in_place' \
	    VALGRIND_INSTALLED_RUNTIME='$(pkglibexecdir)'

.PHONY: gleipnir-clean
gleipnir-clean:
	rm -rf $(gleipnir_build)
