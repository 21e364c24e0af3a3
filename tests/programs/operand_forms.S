// The memory form of many instructions, for comparison with single_step.c.
#include "start.inc"

// each "OPERANDS", MNEMONIC...
.macro each operands, mnemonics:vararg
.irp mnemonic, \mnemonics
    \mnemonic \operands
.endr
.endm

// An SSE instruction with its AVX forms; `packed` adds the one of 32 bytes.
.macro scalar immediate, mnemonics:vararg
.irp mnemonic, \mnemonics
    \mnemonic \immediate (%rbx), %xmm1
    v\mnemonic \immediate (%rbx), %xmm1, %xmm2
.endr
.endm
.macro packed immediate, mnemonics:vararg
    scalar "\immediate", \mnemonics
.irp mnemonic, \mnemonics
    v\mnemonic \immediate (%rbx), %ymm1, %ymm2
.endr
.endm

// The same for instructions with one source.
.macro unary immediate, mnemonics:vararg
.irp mnemonic, \mnemonics
    \mnemonic \immediate (%rbx), %xmm1
    v\mnemonic \immediate (%rbx), %xmm1
    v\mnemonic \immediate (%rbx), %ymm1
.endr
.endm

.irp register, %ax, %eax, %rax
    each "(%rbx), \register", add, adc, sub, sbb, and, or, xor, cmp, imul, cmovs, movbe
    each "(%rbx), \register", bsf, bsr, popcnt, lzcnt, tzcnt
    each "\register, (%rbx)", add, adc, sub, sbb, and, or, xor, cmp, test, xchg, xadd, movbe
    each "%cl, \register, (%rbx)", shld, shrd
.endr
.irp size, b, w, l, q
    each "(%rbx)", mul\size, imul\size, inc\size, dec\size, neg\size, not\size
    each "%cl, (%rbx)", shl\size, shr\size, sar\size, rol\size, ror\size, rcl\size, rcr\size
    each "(%rbx), %eax", crc32b, crc32w, crc32l
.endr
    each "(%rbx)", sete, setl
    each "(%rbx), %rax", movsbq, movswq, movslq, movzbq, movzwq, blsi, blsr, blsmsk, crc32q
    each "(%rbx), %eax, %ecx", andn, mulx, pdep, pext
    each "%rcx, (%rbx), %rax", bextr, bzhi, shlx, shrx, sarx
    each "%rax, (%rbx)", movnti

.irp operation, add, sub, mul, div, min, max, cmplt
    packed "", \operation\()ps, \operation\()pd
    scalar "", \operation\()ss, \operation\()sd
.endr
.irp type, ps, pd
    packed "", and\type, andn\type, or\type, xor\type, hadd\type, hsub\type, addsub\type
    packed "", unpckl\type, unpckh\type
    packed "$1,", shuf\type, blend\type
    unary "", mova\type, movu\type, sqrt\type
    unary "$1,", round\type
    scalar "", movl\type, movh\type
    each "%xmm1, (%rbx)", mova\type, movu\type, movl\type, movh\type, movnt\type
    each "%ymm1, (%rbx)", vmova\type, vmovu\type, vmovnt\type
    each "(%rbx), %ymm1", vtest\type
    each "(%rbx), %ymm1, %ymm2", vpermil\type
    each "%ymm3, (%rbx), %ymm1, %ymm2", vblendv\type
.endr
    scalar "", sqrtss, sqrtsd, rcpss, rsqrtss, cvtss2sd, cvtsd2ss, cvtsi2ssl, cvtsi2sdq
    scalar "", aesenc, aesdec, aesenclast, aesdeclast
    scalar "$1,", roundss, roundsd, insertps, dppd, pclmulqdq, pinsrb, pinsrw, pinsrd, pinsrq
    unary "", rcpps, rsqrtps, movshdup, movsldup, movddup, movdqa, movdqu, lddqu, movntdqa, ptest
    unary "", cvtdq2ps, cvtdq2pd, cvtps2dq, cvttps2dq, cvtps2pd, pabsb, pabsw, pabsd
    unary "$1,", pshufd, pshufhw, pshuflw
.irp widths, bw, bd, bq, wd, wq, dq
    unary "", pmovsx\widths, pmovzx\widths
.endr
    each "(%rbx), %xmm1", comiss, comisd, ucomiss, vucomisd, movss, movsd, movd, movq, vmovq
    each "(%rbx), %xmm1", cvtpd2ps, cvtpd2dq, cvttpd2dq, vcvtpd2psy, phminposuw, aesimc
    each "(%rbx), %rax", cvtss2si, cvtsd2si, cvttss2si, vcvttsd2si
    each "%xmm1, (%rbx)", movss, movsd, movd, movq, vmovss, vmovq, movdqa, movdqu, movntdq
    each "$1, %xmm1, (%rbx)", pextrb, pextrw, pextrd, pextrq, extractps, vpextrb, vextractps
    each "$0, (%rbx), %xmm1", pcmpistri, pcmpistrm, pcmpestri, pcmpestrm, aeskeygenassist

.irp size, b, w, d, q
    packed "", padd\size, psub\size, pcmpeq\size, pcmpgt\size
    each "(%rbx), %ymm1", vpbroadcast\size
.endr
.irp size, b, w, d
    packed "", pmins\size, pmaxs\size, pminu\size, pmaxu\size, psign\size
.endr
.irp widths, bw, wd, dq, qdq
    packed "", punpckl\widths, punpckh\widths
.endr
    packed "", pand, pandn, por, pxor, pavgb, pavgw, paddsb, paddusw, psubsw, psubusb, psadbw
    packed "", pmullw, pmulld, pmulhw, pmulhuw, pmuldq, pmuludq, pmulhrsw, pmaddwd, pmaddubsw
    packed "", packsswb, packssdw, packuswb, packusdw, pshufb, phaddw, phaddd, phsubsw
    packed "", psllw, pslld, psllq, psrlw, psrld, psrlq, psraw, psrad
    packed "$1,", palignr, pblendw, mpsadbw, dpps
    each "(%rbx), %ymm1, %ymm2", vpermd, vpermps, vpsllvq, vpsrlvd, vpsravd
    each "$1, (%rbx), %ymm1", vpermq, vpermpd, vpermilps, vpermilpd
    each "$1, (%rbx), %ymm1, %ymm2", vinsertf128, vinserti128, vperm2i128, vpblendd
    each "(%rbx), %ymm1", vbroadcastsd, vbroadcasti128

.irp operation, vfmadd132, vfmsub213, vfnmadd231, vfnmsub132
    each "(%rbx), %xmm1, %xmm2", \operation\()ss, \operation\()sd
    each "(%rbx), %xmm1, %xmm2", \operation\()ps, \operation\()pd
    each "(%rbx), %ymm1, %ymm2", \operation\()ps, \operation\()pd
.endr

    each "(%rbx), %mm1", movd, movq, paddb, pmullw, pand, packsswb, punpckhbw, psrlw, pshufb
    each "(%rbx), %mm1", punpcklbw, punpcklwd, punpckldq, cvtps2pi, cvtpd2pi
    each "(%rbx), %xmm1", cvtpi2ps, cvtpi2pd
    each "%mm1, (%rbx)", movd, movq, movntq
    emms

    each "(%rbx)", flds, fldl, fldt, filds, fildl, fildll
.irp operation, add, sub, subr, mul, div, divr
    each "(%rbx)", f\operation\()s, f\operation\()l, fi\operation\()l
.endr
    each "(%rbx)", fcoms, fcoml, fsts, fstl, fistl, fstps, fstpl, fstpt, fistps, fistpl, fisttpll

#include "exit.inc"
