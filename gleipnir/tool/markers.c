#include "tool/markers.h"

#include "gleipnir.h"
#include "tool/amd64.h"
#include "tool/ir.h"
#include "tool/lifetime.h"
#include "tool/ring.h"
#include "tool/tracing.h"

static ULong mark_counts[GL_CODE_MARK_E - GL_CODE_MARK_A + 1];

typedef struct {
    Addr text;
    SizeT text_limit;
    Addr address;
    SizeT size;
} Arguments;

static UWord argument_in(Int offset)
{
    return amd64_read_register(VG_(get_running_tid)(), offset);
}

/* Fortran passes an object, a size and a string, if the marker has them, then the string's length.
 */
static Arguments read_arguments(UInt code, Bool is_fortran)
{
    if (!is_fortran)
        return (Arguments){argument_in(GUEST_OFFSET(RAX)), MAX_MARK_BYTES,
                           argument_in(GUEST_OFFSET(RDX)), argument_in(GUEST_OFFSET(RCX))};
    const UWord passed[] = {argument_in(GUEST_OFFSET(RDI)), argument_in(GUEST_OFFSET(RSI)),
                            argument_in(GUEST_OFFSET(RDX)), argument_in(GUEST_OFFSET(RCX))};
    UInt text = code >= GL_CODE_RECORD_GLOBAL ? 2 : code >= GL_CODE_UPDATE_MALLOC;
    if (code == GL_CODE_RENAME_TRACE)
        text = 0;
    return (Arguments){passed[text], code == GL_CODE_UNRECORD ? 0 : passed[text + 1], passed[0],
                       passed[1]};
}

/* Copies the program's string, as far as it is readable and fits, less Fortran's padding. */
static const HChar *read_text(const Arguments *arguments, Bool is_fortran)
{
    static HChar text[MAX_MARK_BYTES];
    Addr address = arguments->text;
    UInt length = 0;
    for (; length < VG_MIN(sizeof text - 1, arguments->text_limit); length++, address++) {
        if ((length == 0 || VG_IS_PAGE_ALIGNED(address)) &&
            !VG_(am_is_valid_for_client)(address, 1, VKI_PROT_READ))
            break;
        text[length] = *(const HChar *)address;
        if (!text[length])
            break;
    }
    while (is_fortran && length && text[length - 1] == ' ')
        length--;
    text[length] = '\0';
    return text;
}

static void run_text_marker(UInt code, Bool is_fortran)
{
    Arguments arguments = read_arguments(code, is_fortran);
    const HChar *text = read_text(&arguments, is_fortran);
    if (code == GL_CODE_UMSG)
        VG_(umsg)("%s\n", text);
    else if (code == GL_CODE_MARK_STR)
        ring_send_with_text(EVENT_MARK_TEXT, NULL, 0, text);
    else if (code == GL_CODE_RENAME_TRACE)
        lifetime_rename_trace(text);
    else
        ring_send_with_text(MESSAGE_NAME, &(NameMessage){code, arguments.address, arguments.size},
                            sizeof(NameMessage), text);
}

/* Returns whether all translations must be discarded. */
static UWord run_marker(UWord code)
{
    Bool is_fortran = code >= WATCH_FORTRAN_MARKER;
    code %= WATCH_FORTRAN_MARKER;
    switch (code) {
    case GL_CODE_START:
    case GL_CODE_STOP:
        return tracing_switch(code == GL_CODE_START, False);
    case GL_CODE_GLOBAL_START:
    case GL_CODE_GLOBAL_STOP:
        return tracing_switch(code == GL_CODE_GLOBAL_START, True);
    case MARKER_ENTRY_POINT:
        tracing_switch(True, False);
        return True;
    case GL_CODE_MARK_STR:
    case GL_CODE_UMSG ... GL_CODE_RENAME_TRACE:
        run_text_marker(code, is_fortran);
        break;
    case GL_CODE_MARK_A ... GL_CODE_MARK_E:
        code -= GL_CODE_MARK_A;
        RING_SEND(EVENT_MARK_COUNT, MarkCountEvent, code, ++mark_counts[code]);
        break;
    case GL_CODE_RESET_MARKS:
        VG_(memset)(mark_counts, 0, sizeof mark_counts);
        break;

    default: /* from a later gleipnir.h */
        break;
    }
    return False;
}

void marker_end_block(IRSB *out, UInt code, Addr pc)
{
    ir_put(out, GUEST_OFFSET(RIP), ir_word(pc)); /* a start unwinds from here */

    tracing_add_switch(out, IR_CALL(run_marker, mkIRExprVec_1(ir_word(code))),
                       out->next->Iex.Const.con->Ico.U64);
    out->jumpkind = Ijk_Boring;
}
