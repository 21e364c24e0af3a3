! The markers of gleipnir.h for Fortran. Compile this file with the program, as a file of its own:
!
!     gfortran -g gleipnir.f90 program.f90
!
! SPDX-License-Identifier: 0BSD
!
! The tool knows these subroutines by name and acts in place of the call, so they add no record to
! the trace. Their bodies only keep the compiler from removing or merging them.
module gleipnir
  use, intrinsic :: iso_c_binding, only: c_associated, c_loc, c_size_t
  implicit none
  private :: c_associated, c_loc, c_size_t
  integer, volatile, private :: last_marker

  interface gl_start_instr
    module procedure gl_start
  end interface
  interface gl_stop_instr
    module procedure gl_stop
  end interface
  interface gl_global_start_instr
    module procedure gl_gstart
  end interface
  interface gl_global_stop_instr
    module procedure gl_gstop
  end interface

contains

  subroutine gl_start()
    last_marker = 1
  end subroutine

  subroutine gl_stop()
    last_marker = 2
  end subroutine

  subroutine gl_gstart()
    last_marker = 3
  end subroutine

  subroutine gl_gstop()
    last_marker = 4
  end subroutine

  subroutine gl_mark_a()
    last_marker = 5
  end subroutine

  subroutine gl_mark_b()
    last_marker = 6
  end subroutine

  subroutine gl_mark_c()
    last_marker = 7
  end subroutine

  subroutine gl_mark_d()
    last_marker = 8
  end subroutine

  subroutine gl_mark_e()
    last_marker = 9
  end subroutine

  subroutine gl_reset_marks()
    last_marker = 10
  end subroutine

  subroutine gl_mark_str(text)
    character(*), intent(in) :: text
    last_marker = 11 + len(text)
  end subroutine

  subroutine gl_umsg(text)
    character(*), intent(in) :: text
    last_marker = 12 + len(text)
  end subroutine

  subroutine gl_set_malloc_name(name)
    character(*), intent(in) :: name
    last_marker = 13 + len(name)
  end subroutine

  subroutine gl_set_mmap_name(name)
    character(*), intent(in) :: name
    last_marker = 14 + len(name)
  end subroutine

  subroutine gl_update_malloc(object, name)
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: object
    type(*), target :: object
    character(*), intent(in) :: name
    if (c_associated(c_loc(object))) last_marker = 15 + len(name)
  end subroutine

  subroutine gl_update_mmap(object, name)
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: object
    type(*), target :: object
    character(*), intent(in) :: name
    if (c_associated(c_loc(object))) last_marker = 16 + len(name)
  end subroutine

  subroutine gl_record_global(object, bytes, name)
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: object
    type(*), target :: object
    integer(c_size_t), value :: bytes
    character(*), intent(in) :: name
    if (c_associated(c_loc(object))) last_marker = 17 + len(name) + int(bytes)
  end subroutine

  subroutine gl_record_custom_mem(object, bytes, name)
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: object
    type(*), target :: object
    integer(c_size_t), value :: bytes
    character(*), intent(in) :: name
    if (c_associated(c_loc(object))) last_marker = 18 + len(name) + int(bytes)
  end subroutine

  subroutine gl_unrecord_global(object)
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: object
    type(*), target :: object
    if (c_associated(c_loc(object))) last_marker = 19
  end subroutine

  subroutine gl_unrecord_custom_mem(object)
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: object
    type(*), target :: object
    if (c_associated(c_loc(object))) last_marker = 20
  end subroutine

  subroutine gl_rename_trace(name)
    character(*), intent(in) :: name
    last_marker = 21 + len(name)
  end subroutine

end module gleipnir
