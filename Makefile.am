# Each folder lists its own files in its local.mk.

ACLOCAL_AMFLAGS = -I build-aux/m4 -I m4

language_flags = -std=gnu11 -Wall -Wextra $(WERROR)
project_cppflags = -D_GNU_SOURCE -I$(srcdir)/gleipnir -I$(srcdir)/include
# Warnings in other projects' headers are not ours to fix.
as_system_headers = $(patsubst -I%,-isystem %,$(1))

# configure sets NAME_CFLAGS and NAME_LIBS for each.
libraries = ARCHIVE DEFLATE DWARF ELF GLIB IBERTY JANSSON ZSTD ZYDIS

AM_CPPFLAGS = $(project_cppflags) \
	$(call as_system_headers,$(foreach library,$(libraries),$($(library)_CFLAGS)))
AM_CFLAGS = $(language_flags) -fvisibility=hidden
AM_LDFLAGS = -Wl,--as-needed

check_PROGRAMS =
CLEANFILES =
EXTRA_DIST = NEWS.md README.md debian/changelog debian/control debian/copyright debian/docs \
	debian/rules debian/source docs examples make/in-tree.mk quickstart.sh scripts \
	tests/cache tests/cli tests/cluster tests/install.bats tests/report tests/selection

include_HEADERS = include/gleipnir.f90 include/gleipnir.h include/gleipnir_reader.h

completiondir = $(datadir)/bash-completion/completions
completion_DATA = scripts/completion/gleipnir

# Each program links only the parts, and so only the libraries, that it needs.
noinst_LTLIBRARIES = libgleipnir-trace.la libgleipnir-debuginfo.la libgleipnir-reader.la \
	libgleipnir-analysis.la libgleipnir-recorder.la

include gleipnir/names/local.mk
include gleipnir/trace/local.mk
libgleipnir_trace_la_SOURCES = $(names_sources) $(trace_sources)
libgleipnir_trace_la_LIBADD = $(DEFLATE_LIBS) $(GLIB_LIBS) $(ZSTD_LIBS)

include gleipnir/debuginfo/local.mk
libgleipnir_debuginfo_la_SOURCES = $(debuginfo_sources)
libgleipnir_debuginfo_la_LIBADD = $(DWARF_LIBS) $(ELF_LIBS) $(IBERTY_LIBS) $(ZYDIS_LIBS)

include gleipnir/recorder/local.mk
libgleipnir_recorder_la_SOURCES = $(recorder_sources)
libgleipnir_recorder_la_LIBADD = libgleipnir-debuginfo.la

include gleipnir/reader/local.mk
include gleipnir/reader/text/local.mk
libgleipnir_reader_la_SOURCES = $(reader_sources) $(reader_text_sources)
libgleipnir_reader_la_LIBADD = libgleipnir-trace.la $(ARCHIVE_LIBS)

include gleipnir/analysis/local.mk
include gleipnir/cache/local.mk
libgleipnir_analysis_la_SOURCES = $(analysis_sources) $(cache_sources)
libgleipnir_analysis_la_LIBADD = libgleipnir-reader.la $(ZYDIS_LIBS) -lm
# Where its loop happens to start changes the time of a hit by half.
gleipnir/cache/entrance.lo: private language_flags += -falign-loops=64

# Everything, for test programs.
check_LTLIBRARIES = libgleipnir-core.la
libgleipnir_core_la_SOURCES =
libgleipnir_core_la_LIBADD = libgleipnir-debuginfo.la libgleipnir-analysis.la

include make/library.mk

# The build folder has the installed layout, so VALGRIND_LIB can point at it.
pkglibexec_PROGRAMS = libexec/gleipnir/gleipnir-recorder
libexec_gleipnir_gleipnir_recorder_SOURCES = gleipnir/recorder/main.c
libexec_gleipnir_gleipnir_recorder_LDADD = libgleipnir-recorder.la libgleipnir-trace.la

include gleipnir/report/local.mk
include gleipnir/cli/local.mk
include gleipnir/mpi/local.mk

include gleipnir/tool/local.mk
include make/tool.mk
include make/runtime.mk

include bench/local.mk
include tests/local.mk
include tests/debuginfo/local.mk
include tests/fuzz/local.mk
if HAVE_CMOCKA
include tests/unit/local.mk
endif
include make/check.mk
include make/lint.mk
