#include "tool/economies.h"

#include "tool/core_private.h"

/* A few milliseconds of running. */
enum {
    MAX_HASTY_BLOCKS = 1000000
};

static Bool is_hasty;
static VexControl careful;

/* The recorder reads DWARF. The core's readers cost seconds, and abort on some of clang's. */
void WRAPPER(vgModuleLocal_read_debuginfo_dwarf3)(void)
{
}

void WRAPPER(vgModuleLocal_new_dwarf3_reader)(void)
{
}

/* These two are an eighth of the time of translating, and change nothing. */
void WRAPPER(sanityCheckIRSB)(void)
{
}

Bool WRAPPER(isFlatIRSB)(void)
{
    return True;
}

/* VEX tidies instrumented code by removing dead code, propagating constants and removing dead code
 * again. Ours needs only the removal. */
void WRAPPER(do_deadcode_BB)(void)
{
}

IRSB *WRAPPER(cprop_BB)(IRSB *block)
{
    WRAPPED(do_deadcode_BB)(block);
    return block;
}

/* VEX has a copy of the options, which chasing.c restores after each translation. */
static void set_effort(Bool chases, Int level)
{
    vex_control.guest_chase = VG_(clo_vex_control).guest_chase = chases;
    vex_control.iropt_level = VG_(clo_vex_control).iropt_level = level;
}

void economies_begin_haste(void)
{
    is_hasty = True;
    careful = VG_(clo_vex_control);
    set_effort(False, VG_MIN(careful.iropt_level, 1));
}

void economies_end_haste(void)
{
    if (is_hasty)
        set_effort(careful.guest_chase, careful.iropt_level);
    is_hasty = False;
}

Bool economies_haste_has_lasted(ULong blocks_done)
{
    return is_hasty && blocks_done > MAX_HASTY_BLOCKS;
}
