# A module for each MPI that configure found, built by that MPI's own compiler command.
mpi_modules = $(if $(MPICC_openmpi),libexec/gleipnir/gleipnir-openmpi.so) \
	$(if $(MPICC_mpich),libexec/gleipnir/gleipnir-mpich.so)
mpi_moduledir = $(pkglibexecdir)
mpi_module_DATA = $(mpi_modules)
EXTRA_DIST += gleipnir/mpi/module.c gleipnir/mpi/module.h
CLEANFILES += $(mpi_modules)

libexec/gleipnir/gleipnir-%.so: gleipnir/mpi/module.c gleipnir/mpi/module.h config.status
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(MPICC_$*) $(project_cppflags) $(CPPFLAGS) $(language_flags) $(CFLAGS) \
		$(LDFLAGS) -shared -fPIC -o $@ $<

tidy/gleipnir/mpi/module.c tidy/tests/cluster/uneven.c: private project_cppflags += \
	$(call as_system_headers,$(filter -I%,$(shell $(or $(MPICC_mpich),$(MPICC_openmpi),:) -show)))
