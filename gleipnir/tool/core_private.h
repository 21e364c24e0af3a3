/* What the tool uses of Valgrind beyond its public headers. configure checks for each symbol here
 * and in wrapped-symbols, which lists the functions whose callers the linker sends to us. */
#ifndef GLEIPNIR_TOOL_CORE_PRIVATE_H
#define GLEIPNIR_TOOL_CORE_PRIVATE_H

#include "tool/core.h"

/* Moves a descriptor to where the program can neither see nor close it. */
extern Int VG_(safe_fd)(Int oldfd);
extern void VG_(discard_translations)(Addr start, ULong range, const HChar *who);
extern const HChar *VG_(strerror)(UWord errnum);
extern UWord *VG_(client_auxv);
extern Bool VG_(extend_stack)(ThreadId tid, Addr address);

/* Reads the program's memory only in [lowest, highest]. */
extern Addr vgModuleLocal_get_CFA(Addr pc, Addr sp, Addr fp, Addr lowest, Addr highest);

extern VexControl vex_control;

#define WRAPPER(name) WRAPPER_(__wrap_, name)
#define WRAPPED(name) WRAPPER_(__real_, name)
#define WRAPPER_(prefix, name) prefix##name

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */

/* Flattens each basic block that VEX has decoded, before any constant is folded. */
IRSB *WRAPPER(do_minimal_initial_iropt_BB)(IRSB *block);
IRSB *WRAPPED(do_minimal_initial_iropt_BB)(IRSB *block);

/* Called on a fatal signal, at exit, and once an exec can no longer fail. */
void WRAPPER(vgPlain_nuke_all_threads_except)(ThreadId survivor, Int reason);
void WRAPPED(vgPlain_nuke_all_threads_except)(ThreadId survivor, Int reason);

/* Looks for the translation that follows an Ijk_NoRedir jump. If there is none, it is made next. */
Bool WRAPPER(vgPlain_search_unredir_transtab)(Addr *code, Addr pc);
Bool WRAPPED(vgPlain_search_unredir_transtab)(Addr *code, Addr pc);

/* Called for each signal, before the core acts on it. */
Bool WRAPPER(vgPlain_gdbserver_report_signal)(vki_siginfo_t *info, ThreadId tid);
Bool WRAPPED(vgPlain_gdbserver_report_signal)(vki_siginfo_t *info, ThreadId tid);

/* Decodes one instruction. The result is VEX's DisResult. */
typedef struct {
    UInt length;
    enum {
        DECODING_STOPS = 0x10,
        DECODING_GOES_ON
    } next;
    UInt hint;
    IRJumpKind jump; /* Ijk_INVALID if it goes on */
} Decoding;
typedef Decoding Decoder(IRSB *block, const UChar *code, Long offset, Addr pc, VexArch arch,
                         const VexArchInfo *arch_info, const VexAbiInfo *abi, VexEndness order,
                         Bool reports);
Decoder WRAPPER(disInstr_AMD64);
Decoder WRAPPED(disInstr_AMD64);

/* VEX's checks of its own IR. */
void WRAPPER(sanityCheckIRSB)(void);
Bool WRAPPER(isFlatIRSB)(void);

/* Its passes after instrumenting. The optimiser's own calls of them do not come to us. */
void WRAPPER(do_deadcode_BB)(void);
void WRAPPED(do_deadcode_BB)(IRSB *block);
IRSB *WRAPPER(cprop_BB)(IRSB *block);

/* The core's readers of DWARF line tables and variables. */
void WRAPPER(vgModuleLocal_read_debuginfo_dwarf3)(void);
void WRAPPER(vgModuleLocal_new_dwarf3_reader)(void);

/* NOLINTEND(bugprone-reserved-identifier) */

#endif
