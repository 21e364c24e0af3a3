/* Seeded random streams, written as binary traces and read back, against a plain expansion of their
 * records. The same traces are then sought in, cut short and damaged. */
#include <glib/gstdio.h>

#include "gleipnir_reader.h"
#include "trace/binary/format.h"
#include "trace/binary/writer.h"
#include "unit.h"

enum {
    BLOCKS = 300,
    STEPS_PER_BLOCK = 900, /* mostly instructions, so that few records fill a chunk */
    WORDS_PER_BLOCK = 6,
    CHUNKS = 4,
};

typedef struct {
    uint64_t instruction; /* the number of the one that made it, from 0 */
    uint64_t address;
    uint8_t kind;
} Expected;

static GArray *expected;
static uint64_t total_instructions;
static char *path;
static GBytes *trace;

static void add_random_block(Tables *tables, GRand *random)
{
    Block block = {tables->steps.count, STEPS_PER_BLOCK, tables->exits.count, 3};
    uint32_t id = tables_add_blocks(tables, &block);
    uint32_t instruction = tables_add_instructions(tables, &(Instruction){.length = 1});
    Exit exit = {.block = id};
    while (exit.step_count < STEPS_PER_BLOCK) {
        Step step = {STEP_INSTRUCTION, 0, 1, NO_WORD, instruction, 0};
        if (exit.step_count && random_below(random, 100) == 0) {
            step.kind = random_below(random, STEP_MODIFY + 1);
            step.offset = random_below(random, 64);
            step.word = random_below(random, MIN(exit.word_count + 1, WORDS_PER_BLOCK));
            exit.word_count = MAX(exit.word_count, step.word + 1U);
        }
        tables_add_steps(tables, &step);
        exit.instruction_count += step.kind == STEP_INSTRUCTION;
        if (++exit.step_count % (STEPS_PER_BLOCK / 3) == 0)
            tables_add_exits(tables, &exit);
    }
}

/* Strides, neighbours, recurring jumps and noise: one for each way of coding a word. */
static uint64_t random_word(GRand *random, uint64_t previous, uint64_t record)
{
    switch (random_below(random, 4)) {
    case 0:
        return 0x10000 + 8 * record;
    case 1:
        return previous + random_below(random, 40) - 20;
    case 2:
        return 0x4000000 + 0x10000ULL * random_below(random, 3);
    default:
        return random_magnitude(random);
    }
}

static void add_random_record(Sink *sink, const Tables *tables, GRand *random, uint64_t number)
{
    struct {
        ExitId id;
        Word64 words[WORDS_PER_BLOCK];
    } record = {.id = 1 +
                      random_below(random, random_below(random, 2) ? 3 : tables->exits.count - 1)};
    const Exit *exit = &tables->exits.rows[record.id];
    for (uint32_t i = 0; i < exit->word_count; i++)
        record.words[i] = random_word(random, i ? record.words[i - 1] : 0, number);
    const Step *steps = &tables->steps.rows[tables->blocks.rows[exit->block].first_step];
    for (const Step *step = steps; step < steps + exit->step_count; step++) {
        if (step->kind == STEP_INSTRUCTION) {
            total_instructions++;
        } else {
            Expected access = {total_instructions - 1, record.words[step->word] + step->offset,
                               step->kind};
            g_array_append_val(expected, access);
        }
    }
    const uint8_t *start = (const uint8_t *)&record;
    const uint8_t *end = start + exit_record_bytes(exit);
    assert_ptr_equal(sink->records(sink, start, end), end);
}

static int write_trace(void **state)
{
    static const char *const command[] = {"random", NULL};
    static Sink *sink; /* a sink lasts as long as its process */
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    Tables *tables = tables_new();
    expected = g_array_new(FALSE, FALSE, sizeof(Expected));
    Output *output = output_new(g_file_open_tmp(NULL, &path, NULL), "trace");
    sink = binary_sink_new(tables, (VariableFinder){0}, command, &(JobPlace){0});
    sink->begin(sink, output, 1);
    for (uint64_t number = 0; total_instructions < CHUNKS * CHUNK_INSTRUCTIONS - 5000; number++) {
        /* New code appears in every chunk. */
        if (tables->blocks.count <= 1 + total_instructions * BLOCKS / CHUNK_INSTRUCTIONS / CHUNKS)
            add_random_block(tables, random);
        add_random_record(sink, tables, random, number);
    }
    sink->event(sink, &(Event){0, EVENT_END, 0});
    sink->finish(sink);
    assert_true(output_close(output, NULL));

    char *bytes;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    trace = g_bytes_new_take(bytes, size);
    (void)state;
    return 0;
}

static int remove_trace(void **state)
{
    (void)state;
    return g_unlink(path);
}

static size_t first_access_from(uint64_t instruction)
{
    size_t low = 0;
    for (size_t high = expected->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (g_array_index(expected, Expected, middle).instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    size_t accesses;
    int errors;
} Outcome;

/* Whatever is delivered must be right. */
static Outcome read_and_compare(gleipnir_reader *reader, uint64_t from)
{
    Outcome outcome = {0};
    size_t next = first_access_from(from);
    bool after_error = false;
    gleipnir_batch batch;
    for (int status; (status = gleipnir_read(reader, &batch)); after_error = status < 0) {
        outcome.errors += status < 0;
        if (status < 0)
            assert_non_null(strstr(gleipnir_error(reader), ": offset "));
        else if (after_error)
            next = first_access_from(batch.instructions);
        for (size_t i = 0; i < batch.count; i++, next++) {
            assert_in_range(next, 0, expected->len - 1);
            assert_int_equal(batch.accesses[i].address,
                             g_array_index(expected, Expected, next).address);
            assert_int_equal(batch.accesses[i].kind, g_array_index(expected, Expected, next).kind);
        }
        outcome.accesses += batch.count;
    }
    return outcome;
}

static Outcome read_file(const void *bytes, size_t size)
{
    g_unlink(path); /* GLib does not truncate */
    assert_true(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    gleipnir_reader *reader = gleipnir_open(path, 0);
    assert_null(gleipnir_error(reader));
    Outcome outcome = read_and_compare(reader, 0);
    gleipnir_close(reader);
    return outcome;
}

static void reads_back_every_access(void **state)
{
    Outcome outcome = read_file(g_bytes_get_data(trace, NULL), g_bytes_get_size(trace));
    assert_int_equal(outcome.accesses, expected->len);
    assert_int_equal(outcome.errors, 0);
    (void)state;
}

static void gives_exactly_the_range_sought(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    gleipnir_reader *reader = gleipnir_open(path, 0);
    for (int i = 0; i < 100; i++) {
        uint64_t from = i % 4 ? random_below(random, total_instructions)
                              : random_below(random, CHUNKS) * (uint64_t)CHUNK_INSTRUCTIONS +
                                    random_below(random, 900);
        uint64_t stop = from + random_below(random, i % 2 ? 300 : 300000);
        assert_int_equal(gleipnir_seek(reader, from), 0);
        gleipnir_stop_at(reader, stop);
        Outcome outcome = read_and_compare(reader, from);
        assert_int_equal(outcome.accesses, first_access_from(stop) - first_access_from(from));
        assert_int_equal(outcome.errors, 0);
    }
    gleipnir_close(reader);
    (void)state;
}

static void loses_at_most_the_damaged_chunk(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    size_t size = g_bytes_get_size(trace);
    for (int i = 0; i < 30; i++) {
        g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(trace, NULL), size);
        size_t place = i < 4 ? (size_t[]){0, 20, 50, size - 1}[i]
                             : FILE_HEADER_BYTES + random_below(random, size - FILE_HEADER_BYTES);
        bytes[place] ^= 1 << random_below(random, 8);
        Outcome outcome = read_file(bytes, size);
        assert_int_equal(outcome.errors, 1);
        assert_true(outcome.accesses > expected->len * 0.7);
    }
    (void)state;
}

static void reports_every_truncation(void **state)
{
    size_t size = g_bytes_get_size(trace);
    for (size_t eighth = 1; eighth <= 8; eighth++) {
        Outcome outcome = read_file(g_bytes_get_data(trace, NULL), size * eighth / 8 - 1);
        assert_int_equal(outcome.errors, 1);
        assert_true(outcome.accesses + expected->len * 0.3 >= expected->len * (eighth / 8.0));
    }
    assert_int_equal(
        read_file(g_bytes_get_data(trace, NULL), size - sizeof(SectionHeader) - 16).errors, 1);
    (void)state;
}

static Outcome read_with_unknown_section(uint32_t flags)
{
    const uint8_t *bytes = g_bytes_get_data(trace, NULL);
    SectionHeader header;
    memcpy(&header, bytes + FILE_HEADER_BYTES, sizeof header);
    header.type = 1000;
    header.flags = flags;
    header.size = header.payload_crc = 0;
    header.header_crc = section_header_crc(&header);
    g_autoptr(GString) file =
        g_string_new_len((const char *)bytes, (gssize)g_bytes_get_size(trace));
    g_string_insert_len(file, FILE_HEADER_BYTES, (const char *)&header, sizeof header);
    return read_file(file->str, file->len);
}

static void skips_unknown_sections_only_if_optional(void **state)
{
    assert_int_equal(read_with_unknown_section(SECTION_OPTIONAL).accesses, expected->len);
    assert_int_equal(read_with_unknown_section(SECTION_OPTIONAL).errors, 0);
    assert_int_equal(read_with_unknown_section(0).errors, 1);
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_back_every_access),
        cmocka_unit_test(gives_exactly_the_range_sought),
        cmocka_unit_test(loses_at_most_the_damaged_chunk),
        cmocka_unit_test(reports_every_truncation),
        cmocka_unit_test(skips_unknown_sections_only_if_optional),
    };
    return cmocka_run_group_tests(tests, write_trace, remove_trace);
}
