// A masked or gathered access is one record for each active lane, in lane order.
#include "start.inc"

    .section .rodata
mask:
    .long -1, 0, 0, -1, -1, -1, 0, -1
indexes:
    .long 7, 1, 2, -3, 7, 0, 6, 20
wide_indexes:
    .quad 9, 4, 8, 2
byte_mask:
    .byte 0x80, 0xff, 0x7f, 0, 0, 0x80, 0, 0, 0, 0x80, 0, 0, 0, 0, 0, 0x80

    .text
    // Of four-byte lanes 0, 3, 4, 5 and 7 are active; of eight-byte lanes 1, 2 and 3.
    vmovdqu mask, %ymm7                 // L mask 32
    vmaskmovps (%rbx), %xmm7, %xmm0     // L data 4, L data+12 4
    vmaskmovps %xmm0, %xmm7, (%rbx)     // S data 4, S data+12 4
    vmaskmovpd (%rbx), %ymm7, %ymm0     // 3 rounds: L data+8+8*i 8
    vpmaskmovq %ymm0, %ymm7, data       // 3 rounds: S data+8+8*i 8
    vpmaskmovd (%rbx), %ymm7, %ymm0     // L data 4, L data+12 4, L data+16 4, L data+20 4, L data+28 4

    vpcmpeqd %ymm6, %ymm6, %ymm6
    vpmaskmovd (%rbx), %ymm6, %ymm0     // 8 rounds: L data+4*i 4
    vpmaskmovd %ymm0, %ymm6, (%rbx)     // 8 rounds: S data+4*i 4

    // With no lane active, even a bad address is harmless.
    vpxor %ymm5, %ymm5, %ymm5
    vmaskmovps 0, %ymm5, %ymm0
    vmaskmovps %ymm0, %ymm5, 0

    vmovdqu indexes, %ymm1              // L indexes 32
    vmovdqa %ymm7, %ymm2
    vpgatherdd %xmm2, 64(%rbx,%xmm1,4), %xmm0 // L data+92 4, L data+52 4
    vmovdqa %ymm7, %ymm2
    vgatherdps %ymm2, 3(%rbx,%ymm1), %ymm0 // L data+10 4, L data 4, L data+10 4, L data+3 4, L data+23 4
    vmovdqu wide_indexes, %ymm1         // L wide_indexes 32
    vmovdqa %ymm7, %ymm2
    vgatherqpd %ymm2, (%rbx,%ymm1,8), %ymm0 // L data+32 8, L data+64 8, L data+16 8

    // That cleared the mask.
    vgatherqpd %ymm2, (%rbx,%ymm1,8), %ymm0
    vpgatherdd %ymm6, (%rbx,%ymm5,4), %ymm0 // 8 rounds: L data 4

    mov $data, %edi
    movdqu byte_mask, %xmm1             // L byte_mask 16
    maskmovdqu %xmm1, %xmm0             // S data 1, S data+1 1, S data+5 1, S data+9 1, S data+15 1
    vmaskmovdqu %xmm1, %xmm0            // S data 1, S data+1 1, S data+5 1, S data+9 1, S data+15 1
    maskmovdqu %xmm5, %xmm0
    movq byte_mask, %mm1                // L byte_mask 8
    maskmovq %mm1, %mm0                 // S data 1, S data+1 1, S data+5 1

#include "exit.inc"
