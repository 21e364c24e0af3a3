// x87 operands, from a control word to the whole state.
#include "start.inc"

    flds (%rbx)                         // L data 4
    faddl 8(%rbx)                       // L data+8 8
    fstpt 16(%rbx)                      // S data+16 10
    fldt 16(%rbx)                       // L data+16 10
    fsts (%rbx)                         // S data 4
    fistpll 8(%rbx)                     // S data+8 8
    filds (%rbx)                        // L data 2
    fisttpl (%rbx)                      // S data 4
    fldt data+16                        // L data+16 10
    fstp %st(0)

    fnstcw (%rbx)                       // S data 2
    fldcw (%rbx)                        // L data 2
    fnstsw (%rbx)                       // S data 2
    fnstenv 32(%rbx)                    // S data+32 28
    fldenv 32(%rbx)                     // L data+32 28
    fnsave 64(%rbx)                     // S data+64 108
    frstor 64(%rbx)                     // L data+64 108

#include "exit.inc"
