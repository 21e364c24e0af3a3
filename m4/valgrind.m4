dnl Finds the Valgrind to build against, and checks that the tool can be linked with it.

AC_DEFUN([GLEIPNIR_FIND_VALGRIND], [
AC_ARG_VAR([VALGRIND], [the valgrind command])
AC_ARG_VAR([VALGRIND_RUNTIME], [the folder that holds Valgrind's own tools])
AC_ARG_VAR([VALGRIND_INSTALLED_RUNTIME], [where that folder will be, if Valgrind is not installed yet])
PKG_CHECK_MODULES([VALGRIND], [valgrind >= 3.19], [
    _GLEIPNIR_VALGRIND_PLATFORM
    _GLEIPNIR_VALGRIND_ARCHIVES
    _GLEIPNIR_VALGRIND_RUNTIME
], [GLEIPNIR_MISSING([Valgrind 3.19 or later with its headers], [valgrind])])
])

AC_DEFUN([_GLEIPNIR_VALGRIND_PLATFORM], [
valgrind_platform=$($PKG_CONFIG --variable=platform valgrind)
AS_IF([test "$valgrind_platform" != amd64-linux],
    [AC_MSG_ERROR([Gleipnir needs Valgrind for amd64-linux, not for $valgrind_platform])])
AC_SUBST([VALGRIND_LOAD_ADDRESS], [$($PKG_CONFIG --variable=valt_load_address valgrind)])
])

dnl Full paths let make relink when Valgrind is upgraded. valgrind.pc omits libgcc-sup.
AC_DEFUN([_GLEIPNIR_VALGRIND_ARCHIVES], [
AC_SUBST([VALGRIND_ARCHIVES], [])
for valgrind_name in libcoregrind libvex libgcc-sup; do
    valgrind_archive=
    for valgrind_flag in $VALGRIND_LIBS; do
        valgrind_path=${valgrind_flag#-L}/$valgrind_name-amd64-linux.a
        test -f "$valgrind_path" && valgrind_archive=$valgrind_path
    done
    AS_IF([test -z "$valgrind_archive"],
        [GLEIPNIR_MISSING([Valgrind's $valgrind_name-amd64-linux.a], [valgrind])
         break])
    VALGRIND_ARCHIVES="$VALGRIND_ARCHIVES $valgrind_archive"
done
])

dnl valgrind.pc names neither the command nor the run-time folder. Looking under its prefix keeps
dnl both from the same Valgrind as the archives.
AC_DEFUN([_GLEIPNIR_VALGRIND_RUNTIME], [
valgrind_prefix=$($PKG_CONFIG --variable=prefix valgrind)
valgrind_libdir=$($PKG_CONFIG --variable=libdir valgrind)
AC_PATH_PROG([VALGRIND], [valgrind], [], [$valgrind_prefix/bin$PATH_SEPARATOR$PATH])
AC_MSG_CHECKING([for Valgrind's run-time folder])
for valgrind_path in "$valgrind_prefix/libexec" "$valgrind_libdir" "$valgrind_prefix/lib"; do
    test -f "$valgrind_path/valgrind/vgpreload_core-amd64-linux.so" &&
        : "${VALGRIND_RUNTIME:=$valgrind_path/valgrind}"
done
AC_MSG_RESULT([${VALGRIND_RUNTIME:-no}])
: "${VALGRIND_INSTALLED_RUNTIME:=$VALGRIND_RUNTIME}"
AS_IF([test -z "$VALGRIND" || test ! -f "$VALGRIND_RUNTIME/vgpreload_core-amd64-linux.so"],
    [GLEIPNIR_MISSING([Valgrind's command or tools (see VALGRIND and VALGRIND_RUNTIME in --help)],
        [valgrind])])
])

dnl The tool uses symbols that Valgrind does not promise to keep. The linker would ignore a --wrap
dnl of one that is gone, and the tool would then be quietly wrong. In core_private.h, each line that
dnl starts with "extern" declares one.
AC_DEFUN([GLEIPNIR_CHECK_VALGRIND_INTERNALS], [
AC_REQUIRE([LT_PATH_NM])
$NM --defined-only --extern-only $VALGRIND_ARCHIVES >conftest.symbols 2>&AS_MESSAGE_LOG_FD
valgrind_absent=
for valgrind_symbol in $(
    sed -n 's/^--wrap=//p' "$srcdir/gleipnir/tool/wrapped-symbols"
    [sed -n '/^extern /{ s/VG_(\([^)]*\))/vgPlain_\1/; s/[(;].*//; s/.*[ *]//p; }'] \
        "$srcdir/gleipnir/tool/core_private.h"
); do
    AC_MSG_CHECKING([for $valgrind_symbol in Valgrind])
    AS_IF([grep -q " $valgrind_symbol\$" conftest.symbols], [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])
         valgrind_absent="$valgrind_absent $valgrind_symbol"])
done
rm -f conftest.symbols
AS_IF([test -n "$valgrind_absent"],
    [AC_MSG_ERROR([this Valgrind lacks internals that Gleipnir needs:$valgrind_absent])])
])
