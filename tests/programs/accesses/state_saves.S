// A state save or restore is one access of its whole area.
#include "start.inc"

    stmxcsr (%rbx)                      // S data 4
    ldmxcsr (%rbx)                      // L data 4
    fxsave (%rbx)                       // S data 512
    fxrstor (%rbx)                      // L data 512
    fxsave64 data+512                   // S data+512 512
    fxrstor64 data+512                  // L data+512 512

    // 512 legacy bytes and a header of 64; bit 2 asks for 256 more, the upper halves of %ymm.
    xor %edx, %edx
    mov $3, %eax
    xsave 1024(%rbx)                    // S data+1024 576
    xrstor 1024(%rbx)                   // L data+1024 576
    mov $7, %eax
    xsave 2048(%rbx)                    // S data+2048 832
    xrstor 2048(%rbx)                   // L data+2048 832

    // A request that is not known at translation.
    movl $2, data                       // S data 4
    mov data, %eax                      // L data 4
    xsave64 other                       // S other 576
    xrstor64 other                      // L other 576
    or $4, %eax
    xsave64 other                       // S other 832
    xrstor64 other                      // L other 832

#include "exit.inc"
