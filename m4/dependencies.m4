dnl Finds libraries, and reports all the missing ones together.

dnl GLEIPNIR_MISSING(name, Debian package)
AC_DEFUN([GLEIPNIR_MISSING], [
gleipnir_missing="${gleipnir_missing:+$gleipnir_missing, }$1"
gleipnir_packages="$gleipnir_packages $2"
])

AC_DEFUN([GLEIPNIR_STOP_IF_MISSING], [
AS_IF([test -n "$gleipnir_missing"], [AC_MSG_ERROR([missing: $gleipnir_missing
On Debian or Ubuntu: sudo apt-get install$gleipnir_packages])])
])

dnl GLEIPNIR_CHECK_LIBRARY(PREFIX, name, Debian package, flags, libraries, header, call)
dnl For a library without a pkg-config file. The user's PREFIX_CFLAGS and PREFIX_LIBS win.
AC_DEFUN([GLEIPNIR_CHECK_LIBRARY], [
AC_ARG_VAR([$1_CFLAGS], [C compiler flags for $2])
AC_ARG_VAR([$1_LIBS], [linker flags for $2])
: "${$1_CFLAGS:=$4}" "${$1_LIBS:=$5}"
gleipnir_cppflags=$CPPFLAGS
gleipnir_libs=$LIBS
CPPFLAGS="$$1_CFLAGS $CPPFLAGS"
LIBS="$$1_LIBS $LIBS"
AC_MSG_CHECKING([for $2 with $$1_LIBS])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <$6>]], [[return !$7;]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     GLEIPNIR_MISSING([$2], [$3])])
CPPFLAGS=$gleipnir_cppflags
LIBS=$gleipnir_libs
])

dnl The report's chart library: a release's own copy, or else the system's.
AC_DEFUN([GLEIPNIR_FIND_D3], [
AC_ARG_VAR([D3_SCRIPT], [d3.min.js of D3 5, which is built into the report])
AC_ARG_VAR([D3_LICENCE], [the file with its licence])
AS_IF([test -f "$srcdir/gleipnir/report/d3/d3.min.js"],
    [: "${D3_SCRIPT:=$srcdir/gleipnir/report/d3/d3.min.js}"
     : "${D3_LICENCE:=$srcdir/gleipnir/report/d3/copyright}"],
    [: "${D3_SCRIPT:=/usr/share/nodejs/d3/dist/d3.min.js}"
     : "${D3_LICENCE:=/usr/share/doc/node-d3/copyright}"])
AC_MSG_CHECKING([for D3])
AS_IF([test -f "$D3_SCRIPT" && test -f "$D3_LICENCE"],
    [AC_MSG_RESULT([$D3_SCRIPT])],
    [AC_MSG_RESULT([no])
     GLEIPNIR_MISSING([D3 5 with its licence], [node-d3])])
])
