// Valgrind joins and unrolls blocks; only instructions that ran may show.
#include "start.inc"

    // a && b, leaving at the first test
    mov data, %eax                      // L data 4
    test %eax, %eax
    je 1f
    cmp $5, %eax                        // never
    je 1f                               // never
    movl $1, other                      // never

    // a && b, leaving at the second
1:  cmp $1, %eax
    je 2f
    cmp $0, %eax
    je 2f
    movl $1, other                      // never

    // a || b, where b would load
2:  test %eax, %eax
    jz 3f
    cmpl $0, 4(%rbx)                    // never
    jz 3f                               // never
    nop                                 // never

    // Both ways through one pair of tests.
3:  xor %ecx, %ecx
4:  test $1, %cl                        // 40 times
    jz 5f                               // 40 times
    test $2, %cl                        // 20 times
    jz 5f                               // 20 times
    incl (%rbx,%rcx,4)                  // 10 times: M data+12+16*n 4
5:  inc %ecx                            // 40 times
    cmp $40, %ecx                       // 40 times
    jne 4b                              // 40 times

    // Loops small enough to unroll, with counts that no unrolling divides.
    mov $1001, %ecx
6:  dec %ecx                            // 1001 times
    jnz 6b                              // 1001 times
    mov $37, %ecx
7:  mov %cl, (%rbx,%rcx)                // 37 times: S data+37-n 1
    loop 7b                             // 37 times
    mov $5, %ecx
8:  loop 8b                             // 5 times
    jrcxz 9f
    nop                                 // never
9:

#include "exit.inc"
