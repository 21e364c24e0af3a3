! Prints, for each element that it stores to, its address, its offset in its block, and its path.
program allocating
    implicit none
    type point
        real(8) :: w, x
    end type
    type(point), allocatable, volatile :: a(:, :)
    integer, allocatable, volatile :: shifted(:)

    allocate (a(4, 3))
    allocate (shifted(-2:5))
    a(3, 2)%x = 1
    shifted(1) = 2
    print '(z0, 1x, i0, 1x, a)', loc(a(3, 2)%x), loc(a(3, 2)%x) - loc(a), '(3,2)%x'
    print '(z0, 1x, i0, 1x, a)', loc(shifted(1)), loc(shifted(1)) - loc(shifted), '(1)'
    deallocate (a, shifted)
end program
