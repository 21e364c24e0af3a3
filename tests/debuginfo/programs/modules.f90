! Prints, in the words of describe.c, where the fields of its own variables are.
module mesh
  type cell
    integer :: id
    real(8) :: x
  end type
  type(cell) :: grid(-1:2, 3)
  real, allocatable :: dynamic(:)
contains
  subroutine clear()
    grid%id = 0
  end subroutine
end module

program demo
  use mesh
  integer :: first, second(5)
  common /shared/ first, second
  call clear()
  print '(a, i0, a)', 'field mesh::grid[1:3][-1:4].x ', 8 * (loc(grid(-1, 1)%x) - loc(grid)), ' 64'
  print '(a)', 'field second[1:5] 0 32'
  print '(a)', 'field first 0 32'
end program
