# Each folder lists its own files in its local.mk.

ACLOCAL_AMFLAGS = -I build-aux/m4 -I m4

language_flags = -std=gnu11 -Wall -Wextra $(WERROR)
project_cppflags = -D_GNU_SOURCE -I$(srcdir)/gleipnir -I$(srcdir)/include
# Warnings in other projects' headers are not ours to fix.
as_system_headers = $(patsubst -I%,-isystem %,$(1))

# configure sets NAME_CFLAGS and NAME_LIBS for each.
libraries = DEFLATE DWARF ELF GLIB IBERTY ZSTD ZYDIS

AM_CPPFLAGS = $(project_cppflags) \
	$(call as_system_headers,$(foreach library,$(libraries),$($(library)_CFLAGS)))
AM_CFLAGS = $(language_flags) -fvisibility=hidden
AM_LDFLAGS = -Wl,--as-needed

check_PROGRAMS =
CLEANFILES =
EXTRA_DIST = docs examples make/in-tree.mk quickstart.sh scripts tests/install.bats

include_HEADERS = include/gleipnir.h

include gleipnir/debuginfo/local.mk
include gleipnir/names/local.mk
include gleipnir/trace/local.mk
noinst_LTLIBRARIES = libgleipnir-core.la
libgleipnir_core_la_SOURCES = $(debuginfo_sources) $(names_sources) $(trace_sources)
libgleipnir_core_la_LIBADD = $(foreach library,$(libraries),$($(library)_LIBS))
libgleipnir_core_la_DEPENDENCIES =

# The build folder has the installed layout, so VALGRIND_LIB can point at it.
include gleipnir/recorder/local.mk
pkglibexec_PROGRAMS = libexec/gleipnir/gleipnir-recorder
libexec_gleipnir_gleipnir_recorder_SOURCES = $(recorder_sources)
libexec_gleipnir_gleipnir_recorder_LDADD = libgleipnir-core.la

include gleipnir/tool/local.mk
include make/tool.mk
include make/runtime.mk

include bench/local.mk
include tests/local.mk
include tests/debuginfo/local.mk
if HAVE_CMOCKA
include tests/unit/local.mk
endif
include make/check.mk
include make/lint.mk
