dnl Finds a compiler command for Open MPI and one for MPICH, or an MPI with its ABI. Both are optional.

AC_DEFUN([GLEIPNIR_FIND_MPI], [
AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi@<:@=MPICC@:>@],
    [let sim and report share their work under mpirun @<:@with each MPI that is found@:>@])])
AS_CASE([$with_mpi],
    [no], [gleipnir_mpiccs=],
    [yes | ''], [gleipnir_mpiccs='mpicc mpicc.openmpi mpicc.mpich'],
    [gleipnir_mpiccs=$with_mpi])
gleipnir_cc=$CC
for CC in $gleipnir_mpiccs; do
    AC_MSG_CHECKING([for the MPI of $CC])
    gleipnir_mpi=none
    GLEIPNIR_TRY_MPI([openmpi], [OPEN_MPI])
    GLEIPNIR_TRY_MPI([mpich], [MPICH_NUMVERSION])
    AC_MSG_RESULT([$gleipnir_mpi])
done
CC=$gleipnir_cc
AS_IF([test -n "$with_mpi" && test "$with_mpi" != no && test -z "$MPICC_openmpi$MPICC_mpich"],
    [GLEIPNIR_MISSING([Open MPI or MPICH (tried $gleipnir_mpiccs)], [libopenmpi-dev])])
])

dnl GLEIPNIR_TRY_MPI(name, a macro that only its mpi.h has)
AC_DEFUN([GLEIPNIR_TRY_MPI], [
AS_IF([test $gleipnir_mpi = none],
    [AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Finalize() + $2;]])],
        [gleipnir_mpi=$1
         : "${MPICC_$1:=$CC}"])])
AC_SUBST([MPICC_$1])
])
