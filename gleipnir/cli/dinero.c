/* gleipnir dinero: reads records, and picks those that Dinero IV would simulate. */
#include <stdio.h>

#include "analysis/attribution.h"
#include "cli/dinero/table.h"
#include "cli/progress.h"
#include "cli/traces.h"
#include "reader/text/symbols.h"

enum {
    BINARY_RECORD_BYTES = 8
};

typedef struct {
    const DineroFlags *flags;
    Dinero *dinero;
    uint64_t skipped;
    uint64_t simulated;
    bool is_off; /* by the triggers */
    bool has_triggered;
    bool is_full; /* a record came after -maxcount */
    Reference references[BATCH_CAPACITY];
    DineroRecord records[2 * BATCH_CAPACITY];
} Session;

static void order_whole(Session *session, DineroType type)
{
    dinero_run(session->dinero, &(DineroRecord){.type = type}, 1);
}

/* Returns how many records are left. A trigger is itself dropped. */
static size_t apply_triggers(Session *session, DineroRecord *records, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t trigger =
            session->is_off ? session->flags->on_trigger : session->flags->off_trigger;
        if (trigger && records[i].address == trigger) {
            session->is_off = !session->is_off;
            session->has_triggered = true;
        } else if (!session->is_off) {
            records[kept++] = records[i];
        }
    }
    return kept;
}

static uint64_t left_in_period(const Session *session, uint64_t period)
{
    return period ? period - session->simulated % period : UINT64_MAX;
}

static void take_records(Session *session, size_t count)
{
    const DineroFlags *flags = session->flags;
    size_t skip = MIN(count, flags->skip_count - session->skipped);
    DineroRecord *records = session->records + skip;
    session->skipped += skip;
    count -= skip;
    if (flags->on_trigger || flags->off_trigger)
        count = apply_triggers(session, records, count);

    for (uint64_t part; count; records += part, count -= part) {
        session->is_full = flags->max_count && session->simulated == flags->max_count;
        if (session->is_full)
            return;
        uint64_t to_table = left_in_period(session, flags->interval);
        uint64_t to_flush = left_in_period(session, flags->flush_count);
        uint64_t to_end = left_in_period(session, flags->max_count);
        part = MIN(to_table, to_flush);
        part = MIN(part, to_end);
        part = MIN(part, count);
        dinero_run(session->dinero, records, part);
        session->simulated += part;
        if (part == to_table) {
            progress_erase();
            dinero_print_counts(session->dinero, flags);
        }
        if (part == to_flush) {
            order_whole(session, DINERO_COPY_BACK);
            order_whole(session, DINERO_INVALIDATE);
        }
    }
}

static Session *begin(const DineroFlags *flags)
{
    puts("---gleipnir dinero " PACKAGE_VERSION ", with the flags and the table of Dinero IV\n\n"
         "---Summary of options (-help option gives usage information).\n");
    dinero_flags_print();
    puts("\n---Simulation begins.");
    Session *session = g_new0(Session, 1);
    session->flags = flags;
    session->dinero = dinero_new(&flags->config, flags->policies);
    session->is_off = flags->on_trigger;
    return session;
}

static void end(Session *session, const Owners *owners)
{
    const DineroFlags *flags = session->flags;
    progress_erase();
    if (session->is_full)
        puts("---Maximum address count exceeded.");
    else if (session->skipped < flags->skip_count)
        say("the trace ended within -skipcount");
    else if ((flags->on_trigger || flags->off_trigger) && !session->has_triggered)
        say("no record had the address of a trigger");
    order_whole(session, DINERO_COPY_BACK);
    puts("---Simulation complete.");
    dinero_print_counts(session->dinero, flags);
    puts("---Execution complete.");
    if (owners)
        dinero_print_variables(session->dinero, flags, owners);
    dinero_free(session->dinero);
    g_free(session);
}

/* The reader spells din's orders as events: the name, the address and the size. */
static void take_event(Session *session, const char *event)
{
    bool copies = g_str_has_prefix(event, "X COPY_BACK ");
    if (!copies && !g_str_has_prefix(event, "X INVALIDATE "))
        return;
    char *size;
    uint64_t address = g_ascii_strtoull(strchr(event + 2, ' '), &size, 16);
    session->records[0] = (DineroRecord){address, g_ascii_strtoull(size, NULL, 10),
                                         .type = copies ? DINERO_COPY_BACK : DINERO_INVALIDATE};
    take_records(session, 1);
}

/* A modify is a read, then a write. */
static void take_accesses(Session *session, const gleipnir_batch *batch, const Step *steps)
{
    static const uint8_t types[] = {[GLEIPNIR_LOAD] = DINERO_READ,
                                    [GLEIPNIR_STORE] = DINERO_WRITE,
                                    [GLEIPNIR_MODIFY] = DINERO_READ,
                                    [GLEIPNIR_INSTRUCTION] = DINERO_FETCH};
    DineroRecord *next = session->records;
    for (size_t i = 0; i < batch->count; i++) {
        const gleipnir_access *access = &batch->accesses[i];
        DineroRecord record = {access->address, access->size, session->references[i].owner,
                               types[access->kind]};
        if (G_UNLIKELY(steps[access->site].flags & STEP_MISCELLANEOUS))
            record.type = DINERO_MISCELLANEOUS;
        *next++ = record;
        if (access->kind == GLEIPNIR_MODIFY) {
            record.type = DINERO_WRITE;
            *next++ = record;
        }
    }
    take_records(session, next - session->records);
}

static bool simulate_trace(Trace *trace, void *flags)
{
    Source *source = reader_source(trace->reader);
    Attribution *attribution = attribution_new(source, 0);
    const Owners *owners = attribution_owners(attribution);
    bool may_have_names = !g_str_has_suffix(source->facts.format, "din");
    Session *session = begin(flags);
    gleipnir_batch batch;
    while (!session->is_full && trace_read(trace, &batch)) {
        if (batch.event) {
            take_event(session, batch.event);
            continue;
        }
        if (may_have_names) {
            attribute(attribution, &batch, session->references);
            dinero_reserve(session->dinero, owners->count);
        }
        take_accesses(session, &batch, source->tables->steps.rows);
    }
    end(session, owners);
    attribution_free(attribution);
    return true;
}

/* Little-endian: a signed address in 4 bytes, the size in 2, the type, and padding. */
static bool decode_binary(const uint8_t *bytes, DineroRecord *record)
{
    int32_t address;
    memcpy(&address, bytes, sizeof address);
    *record =
        (DineroRecord){(uint64_t)(int64_t)address, bytes[4] | bytes[5] << 8, .type = bytes[6]};
    return record->type <= DINERO_INVALIDATE && (record->size || record->type >= DINERO_COPY_BACK);
}

/* Returns what is wrong at the input's offset, or NULL. */
static const char *read_binary(Session *session, Input *input)
{
    const uint8_t *bytes;
    size_t size;
    while (!session->is_full && (size = input_peek(input, BINARY_RECORD_BYTES, &bytes))) {
        size_t whole = MIN(size / BINARY_RECORD_BYTES, G_N_ELEMENTS(session->records)), count = 0;
        while (count < whole &&
               decode_binary(bytes + count * BINARY_RECORD_BYTES, &session->records[count]))
            count++;
        if (!whole && !input_failure(input))
            return "it ends within a record of 8 bytes";
        if (!whole)
            break;
        if (!count)
            return "the type is above 5 or the size is 0; leave out -informat b unless this is "
                   "Dinero's binary format";
        take_records(session, count);
        input_skip(input, count * BINARY_RECORD_BYTES);
    }
    return input_failure(input);
}

/* This format has no signature, so the reader cannot find it. */
static bool simulate_binary(const char *path, const DineroFlags *flags)
{
    g_autoptr(GError) error = NULL;
    Input *input = input_open(path, &error);
    if (!input) {
        say("%s", error->message);
        return false;
    }
    Session *session = begin(flags);
    const char *problem = read_binary(session, input);
    if (problem)
        say("%s, byte %" G_GUINT64_FORMAT ": %s", input_name(input), input_offset(input), problem);
    end(session, NULL);
    input_close(input);
    return !problem;
}

static int run(const Arguments *given)
{
    DineroFlags flags = dinero_flags_check();
    Arguments arguments = *given;
    char *standard_input[] = {"-", NULL};
    if (!arguments.program && !arguments.paths[0])
        arguments.paths = standard_input;
    if (!flags.is_binary)
        return traces_visit(&arguments, GLEIPNIR_WITH_INSTRUCTIONS | READER_WITHOUT_BLOCK_EVENTS,
                            simulate_trace, &flags);
    if (arguments.program)
        fail_usage("give either -informat b or '-- PROGRAM', not both");
    bool is_whole = true;
    for (char **path = arguments.paths; *path; path++)
        is_whole &= simulate_binary(*path, &flags);
    return is_whole ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command dinero_command = {
    .name = "dinero",
    .summary = "Simulate caches with Dinero IV's flags, counts and table",
    .operands = "FLAG... [" TRACE_OPERANDS "]",
    .details =
        "Flags of a cache, for level N from 1 to 5 and T of i, d or u (unified):\n"
        "  -lN-Tsize BYTES      Numbers may end in k, m or g\n"
        "  -lN-Tbsize BYTES     Block size\n"
        "  -lN-Tsbsize BYTES    Sub-block size (the block size)\n"
        "  -lN-Tassoc WAYS      (1)\n"
        "  -lN-Trepl l|f|p|r    LRU, FIFO, tree-PLRU or random (l)\n"
        "  -lN-Tfetch LETTER    d on demand; or prefetch: a always, m after a miss, t tagged,\n"
        "                       l to the block's end, s around the block (d)\n"
        "  -lN-Tpfdist N        How many sub-blocks ahead (1)\n"
        "  -lN-Tpfabort PERCENT Drop this share of the prefetches (0)\n"
        "  -lN-Twalloc a|n|f    A write miss allocates always, never, or if it needs no fetch (a)\n"
        "  -lN-Twback a|n|f     Write back, or with n write through (a)\n"
        "  -lN-Tccc             Count compulsory, capacity and conflict misses\n\n"
        "Other flags:\n"
        "  -informat D|d|b      Give b for Dinero's binary format; any other is recognised\n"
        "  -skipcount N         Skip the first N records\n"
        "  -maxcount N          Simulate at most N\n"
        "  -flushcount N        Empty the caches after every N\n"
        "  -stat-interval N     Print the table after every N\n"
        "  -on-trigger ADDRESS  Simulate only after a record with this address\n"
        "  -off-trigger ADDRESS Pause at a record with this address\n"
        "  -stat-idcombine      Add up each level's instruction and data caches\n"
        "  -variables N         List the N variables that miss most in each cache (10)\n\n"
        "Without a TRACE, standard input is read.\n" TRACE_DETAILS,
    .take_flags = dinero_flags_take,
    .run = run,
};
