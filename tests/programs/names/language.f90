! Fortran's variables, with their own bounds, order and spelling.
module shapes
  use iso_c_binding
  implicit none
  type point
    integer :: x, y
  end type
  type figure
    type(point) :: corners(0:2)
    integer :: colour
  end type
  type, extends(point) :: labelled
    integer :: label
  end type
  type(point) :: a(4, 3)
  integer :: offsets(-2:2, 0:1, 3)
  integer :: total

  interface
    subroutine report_load(element, text) bind(c)
      import
      integer(c_int) :: element
      character(kind=c_char) :: text(*)
    end subroutine
    subroutine report_start() bind(c)
    end subroutine
    subroutine report_print() bind(c)
    end subroutine
  end interface
contains
  subroutine expect(element, text)
    integer :: element
    character(*) :: text
    call report_load(element, text // c_null_char)
  end subroutine

  subroutine dummies(assumed, explicit, reports)
    integer :: assumed(:), explicit(2)
    logical :: reports
    if (.not. reports) return
    call expect(assumed(2), 'G GS shapes::offsets(-1,1,2)')
    call expect(explicit(2), 'G GS shapes::offsets(-1,0,1)')
  end subroutine
end module

recursive subroutine locals(n)
  use shapes
  implicit none
  integer :: n, scalar, fixed(2:4, 2), automatic(n), shifted(0:n), plane(n, n), empty(n - 9)
  integer, save :: saved(3)
  type(figure) :: outline
  type(labelled) :: child
  integer :: steps, limits(3)
  common /settings/ steps, limits

  call dummies(empty, fixed, .false.)
  call expect(scalar, 'S LV scalar')
  call expect(fixed(3, 2), 'S LS fixed(3,2)')
  call expect(steps, 'G GV steps')
  call expect(limits(2), 'G GS limits(2)')
  call expect(saved(3), 'G GS saved(3)')
  call expect(outline%corners(2)%y, 'S LS outline%corners(2)%y')
  call expect(child%y, 'S LS child%*y')
#ifdef ARRAYS_ON_STACK
  call expect(automatic(n), 'S LS automatic(5)')
  call expect(shifted(n), 'S LS shifted(5)')
  call expect(plane(2, 3), '?S LS plane(2,3)')
#else
  call expect(automatic(n), 'H')
#endif
end subroutine

program language
  use shapes
  implicit none
  integer, volatile :: five = 5

  call report_start()
  call expect(a(3, 2)%x, 'G GS shapes::a(3,2)%x')
  call expect(offsets(-2, 1, 3), 'G GS shapes::offsets(-2,1,3)')
  call expect(total, 'G GV shapes::total')
  call dummies(offsets(:, 1, 2), offsets, .true.)
  call locals(five)
  call report_print()
end program
