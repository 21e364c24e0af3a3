AC_PREREQ([2.69])
AC_INIT([Gleipnir], [0.1.0])
AC_CONFIG_SRCDIR([include/gleipnir.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4 m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing; on Debian, install pkgconf])])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_ARG_VAR([TOOL_CFLAGS], [used instead of CFLAGS for the code inside Valgrind @<:@-O2 -g@:>@])
: "${TOOL_CFLAGS=-O2 -g}"

# Only an install to the default prefix may write to a Valgrind folder outside the prefix.
AS_IF([test "$prefix" = NONE], [SYSTEM_PREFIX=$ac_default_prefix])
AC_SUBST([SYSTEM_PREFIX])

AS_IF([test -z "$PKG_CONFIG"], [GLEIPNIR_MISSING([pkg-config], [pkgconf])])
GLEIPNIR_FIND_VALGRIND
PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.72], [],
    [GLEIPNIR_MISSING([GLib 2.72 or later], [libglib2.0-dev])])
PKG_CHECK_MODULES([ELF], [libelf], [], [GLEIPNIR_MISSING([libelf], [libelf-dev])])
PKG_CHECK_MODULES([DWARF], [libdwarf], [],
    [GLEIPNIR_CHECK_LIBRARY([DWARF], [libdwarf], [libdwarf-dev], [-I/usr/include/libdwarf],
        [-ldwarf], [libdwarf.h], [dwarf_errmsg(0)])])
GLEIPNIR_CHECK_LIBRARY([IBERTY], [libiberty], [libiberty-dev], [],
    [-liberty], [libiberty/demangle.h], [cplus_demangle("", 0)])
GLEIPNIR_CHECK_LIBRARY([ZYDIS], [Zydis 4], [libzydis-dev], [],
    [-lZydis], [Zydis/Zydis.h], [ZydisDecoderDecodeFull(0, 0, 0, 0, 0)])
PKG_CHECK_MODULES([ZSTD], [libzstd], [], [GLEIPNIR_MISSING([libzstd], [libzstd-dev])])
PKG_CHECK_MODULES([DEFLATE], [libdeflate], [],
    [GLEIPNIR_CHECK_LIBRARY([DEFLATE], [libdeflate], [libdeflate-dev], [],
        [-ldeflate], [libdeflate.h], [libdeflate_alloc_decompressor()])])
PKG_CHECK_MODULES([ARCHIVE], [libarchive zlib], [],
  [GLEIPNIR_MISSING([libarchive and zlib], [libarchive-dev zlib1g-dev])])
PKG_CHECK_MODULES([JANSSON], [jansson], [], [GLEIPNIR_MISSING([Jansson], [libjansson-dev])])
GLEIPNIR_FIND_D3
GLEIPNIR_FIND_MPI
GLEIPNIR_STOP_IF_MISSING

GLEIPNIR_CHECK_VALGRIND_INTERNALS
AC_SEARCH_LIBS([dlopen], [dl])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_CONFIG_FILES([Makefile gleipnir.pc:make/gleipnir.pc.in])
AC_OUTPUT
