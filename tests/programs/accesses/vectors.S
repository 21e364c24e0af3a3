// A vector operand is one access of its real size, however Valgrind splits or widens it.
#include "start.inc"

    movaps (%rbx), %xmm0                // L data 16
    movups %xmm0, 1(%rbx)               // S data+1 16
    vmovdqu 3(%rbx), %ymm0              // L data+3 32
    vmovntdq %ymm0, 32(%rbx)            // S data+32 32
    movq (%rbx), %mm0                   // L data 8
    movhps %xmm0, 8(%rbx)               // S data+8 8
    addss 4(%rbx), %xmm0                // L data+4 4
    vaddpd (%rbx), %ymm0, %ymm1         // L data 32

    vfmadd231pd (%rbx), %ymm0, %ymm1    // L data 32
    vfmadd132ps 32(%rbx), %ymm0, %ymm1  // L data+32 32
    vfnmsub213ps data, %xmm0, %xmm1     // L data 16
    vfmaddsub231pd (%rbx), %xmm0, %xmm1 // L data 16
    vfmadd231sd 8(%rbx), %xmm0, %xmm1   // L data+8 8
    vfmadd231ss 4(%rbx), %xmm0, %xmm1   // L data+4 4

    // The instruction uses only some lanes of these.
    vmovddup (%rbx), %ymm0              // L data 32
    vperm2f128 $0, (%rbx), %ymm0, %ymm1 // L data 32
    vblendps $0, (%rbx), %ymm0, %ymm1   // L data 32
    palignr $32, (%rbx), %xmm0          // L data 16
    pshufd $0, (%rbx), %xmm0            // L data 16

    // A shift count in memory is a whole operand too.
    psllq (%rbx), %mm0                  // L data 8
    psllq (%rbx), %xmm0                 // L data 16
    psraw 16(%rbx), %xmm0               // L data+16 16
    vpsrld (%rbx), %xmm0, %xmm1         // L data 16
    vpsllw (%rbx), %ymm0, %ymm1         // L data 16
    vpsllvd (%rbx), %ymm0, %ymm1        // L data 32

    // These are narrower than their register.
    movddup (%rbx), %xmm0               // L data 8
    cvtps2pd (%rbx), %xmm0              // L data 8
    vcvtps2pd (%rbx), %ymm0             // L data 16
    pmovzxbq (%rbx), %xmm0              // L data 2
    vpmovsxbd (%rbx), %ymm0             // L data 8
    vbroadcastss (%rbx), %ymm0          // L data 4
    vbroadcastf128 (%rbx), %ymm0        // L data 16
    vextractf128 $1, %ymm0, (%rbx)      // S data 16
    pinsrb $3, (%rbx), %xmm0            // L data 1
    pextrw $3, %xmm0, (%rbx)            // S data 2
    pcmpistri $0, (%rbx), %xmm0         // L data 16

#include "exit.inc"
