# In bin/, so that it finds ../libexec/gleipnir in the build folder as it does when installed.
bin_PROGRAMS = bin/gleipnir
dist_man_MANS = gleipnir/cli/gleipnir.1
bin_gleipnir_LDADD = libgleipnir-report.la libgleipnir-recorder.la libgleipnir-analysis.la $(JANSSON_LIBS)
bin_gleipnir_SOURCES = \
	gleipnir/cli/advise.c \
	gleipnir/cli/block_paths.c \
	gleipnir/cli/block_paths.h \
	gleipnir/cli/cache_options.c \
	gleipnir/cli/cache_options.h \
	gleipnir/cli/command.c \
	gleipnir/cli/command.h \
	gleipnir/cli/convert.c \
	gleipnir/cli/convert.h \
	gleipnir/cli/cpi_options.c \
	gleipnir/cli/cpi_options.h \
	gleipnir/cli/destination.c \
	gleipnir/cli/destination.h \
	gleipnir/cli/dinero.c \
	gleipnir/cli/dinero_flags.c \
	gleipnir/cli/dinero_flags.h \
	gleipnir/cli/dinero_table.c \
	gleipnir/cli/dinero_table.h \
	gleipnir/cli/dump.c \
	gleipnir/cli/export.c \
	gleipnir/cli/filter.c \
	gleipnir/cli/filter.h \
	gleipnir/cli/formats/csv.c \
	gleipnir/cli/formats/din.c \
	gleipnir/cli/formats/format.h \
	gleipnir/cli/formats/jsonl.c \
	gleipnir/cli/formats/lackey.c \
	gleipnir/cli/formats/rows.c \
	gleipnir/cli/formats/rows.h \
	gleipnir/cli/formats/snippets.c \
	gleipnir/cli/formats/snippets.h \
	gleipnir/cli/formats/text.c \
	gleipnir/cli/formats/xdin.c \
	gleipnir/cli/info.c \
	gleipnir/cli/launch.c \
	gleipnir/cli/launch.h \
	gleipnir/cli/live_source.c \
	gleipnir/cli/live_source.h \
	gleipnir/cli/main.c \
	gleipnir/cli/phases.c \
	gleipnir/cli/progress.c \
	gleipnir/cli/progress.h \
	gleipnir/cli/record.c \
	gleipnir/cli/report.c \
	gleipnir/cli/reuse.c \
	gleipnir/cli/reuse_tables.c \
	gleipnir/cli/reuse_tables.h \
	gleipnir/cli/schedule_options.c \
	gleipnir/cli/schedule_options.h \
	gleipnir/cli/sim.c \
	gleipnir/cli/sim/callgrind.c \
	gleipnir/cli/sim/callgrind.h \
	gleipnir/cli/sim/contention_tables.c \
	gleipnir/cli/sim/cycle_tables.c \
	gleipnir/cli/sim/miss_tables.c \
	gleipnir/cli/sim/results.c \
	gleipnir/cli/sim/results.h \
	gleipnir/cli/sim/sampled.c \
	gleipnir/cli/sim/sampled.h \
	gleipnir/cli/sim/sampled_tables.c \
	gleipnir/cli/sim/sampled_tables.h \
	gleipnir/cli/sim/tables.h \
	gleipnir/cli/spelling.c \
	gleipnir/cli/spelling.h \
	gleipnir/cli/spool.c \
	gleipnir/cli/spool.h \
	gleipnir/cli/study.c \
	gleipnir/cli/study.h \
	gleipnir/cli/table.c \
	gleipnir/cli/table.h \
	gleipnir/cli/tally.c \
	gleipnir/cli/tally.h \
	gleipnir/cli/traces.c \
	gleipnir/cli/traces.h

gleipnir/cli/launch.$(OBJEXT): Makefile
gleipnir/cli/launch.$(OBJEXT) tidy/gleipnir/cli/launch.c: private project_cppflags += \
	-DVALGRIND_COMMAND='"$(VALGRIND)"' -DINSTALLED_TOOL_FOLDER='"$(pkglibexecdir)"'
