/* Text traces through the public reader. Expected values come from the generator or the literals.
 */
#include "unit.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "reader/source.h"

typedef struct {
    unsigned flags;
    uint64_t seek;
    uint64_t stop; /* 0 for none */
} Request;

static const char operations[] = "LSMI";
static const Request everything = {.flags = GLEIPNIR_WITH_INSTRUCTIONS};

static void describe(GString *out, gleipnir_reader *reader, const gleipnir_access *access,
                     uint32_t thread)
{
    gleipnir_code code = gleipnir_code_of(reader, access);
    g_string_append_printf(out, "%c %" PRIx64 " %u t%u %c %s@%" PRIx64, operations[access->kind],
                           access->address, access->size, thread,
                           access->segment ? access->segment : '-',
                           code.function ? code.function : "", code.address);
    size_t length;
    const char *label = reader_source(reader)->label(reader_source(reader), access, &length);
    if (access->variable)
        g_string_append_printf(out, " %s#%u=%.*s", gleipnir_variable_name(reader, access->variable),
                               access->instance, (int)length, label);
    g_string_append_c(out, '\n');
}

/* A line for each record, event and failure. A failure is `!` and what follows the file's name. */
static char *read_bytes(const char *bytes, size_t size, Request request)
{
    int fd = memfd_create("trace", 0);
    assert_int_equal(write(fd, bytes, size), size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    gleipnir_reader *reader = gleipnir_open(path, request.flags);
    close(fd);
    if (request.stop)
        gleipnir_stop_at(reader, request.stop);
    if (request.seek)
        gleipnir_seek(reader, request.seek);

    GString *out = g_string_new(NULL);
    gleipnir_batch batch = {0};
    do {
        if (gleipnir_error(reader))
            g_string_append_printf(out, "!%s\n",
                                   strstr(gleipnir_error(reader), path) + strlen(path));
        if (batch.event)
            g_string_append_printf(out, "%s\n", batch.event);
        for (size_t i = 0; i < batch.count; i++)
            describe(out, reader, &batch.accesses[i], batch.thread);
    } while (gleipnir_read(reader, &batch));
    gleipnir_close(reader);
    return g_string_free(out, FALSE);
}

/* In the pattern, * stands for any text. */
static void expect_with(Request request, const char *text, const char *pattern)
{
    g_autofree char *actual = read_bytes(text, strlen(text), request);
    if (!g_pattern_match_simple(pattern, actual))
        assert_string_equal(actual, pattern);
}

static void expect(const char *text, const char *pattern)
{
    expect_with(everything, text, pattern);
}

typedef enum {
    OURS,
    LACKEY,
    DIN,
    EXTENDED_DIN,
    FORMAT_COUNT
} Format;

typedef struct {
    GRand *random;
    Format format;
    GString *text;
    GString *expected;
    uint64_t instruction;
    uint32_t thread;
} Generator;

static void generate_label(Generator *g)
{
    uint32_t choice = random_below(g->random, 4);
    uint32_t number = random_below(g->random, 500);
    g_autofree char *root = g_strdup_printf("%.*s%u", (int)random_below(g->random, 30) + 1,
                                            "a_rather_long_name_for_a_variable", number % 7);
    g_autofree char *label =
        choice == 1   ? g_strdup_printf("LV %s", root)
        : choice == 2 ? g_strdup_printf("GS %s[%u].x", root, number)
                      : g_strdup_printf("H-%u %s.20%s", number, root, number % 2 ? " p->x" : "");
    if (!choice)
        return;
    g_string_append_printf(g->text, " %s%s", label, number % 5 ? "" : " [0x2a]");
    g_string_append_printf(g->expected, " %s#%u=%s", root, choice == 3 ? number : 0, label);
}

static void generate_record(Generator *g, unsigned kind)
{
    uint64_t address = random_magnitude(g->random);
    unsigned size = 1 + random_below(g->random, random_below(g->random, 9) ? 16 : 65535);
    bool is_instruction = kind == GLEIPNIR_INSTRUCTION;
    char segment = "GHM-"[g->format == OURS && !is_instruction ? address % 3 : 3];
    g_autofree char *function =
        g->format == OURS ? g_strdup_printf("space::function_%u", size % 200) : g_strdup("");
    if (is_instruction && g->format <= LACKEY)
        g->instruction = address;

    if (g->format == OURS) {
        if (is_instruction && size % 8 == 0)
            g->thread = 1 + random_below(g->random, 200);
        g_string_append_printf(g->text, "%c %09" PRIx64 "%s %u %u ", operations[kind], address,
                               size % 3 ? "" : " 0000000012345678", size, g->thread);
        if (!is_instruction)
            g_string_append_printf(g->text, "%c ", segment);
        g_string_append(g->text, function);
    } else if (g->format == LACKEY) {
        g_string_append_printf(g->text, "%.2s %08" PRIx64 ",%u", &" L S MI "[2 * (size_t)kind],
                               address, size);
    } else if (g->format == DIN) {
        g_string_append_printf(g->text, "%c %" PRIx64, "0132"[kind], address);
        address -= address % 4;
        size = 4;
    } else {
        g_string_append_printf(g->text, "%c %" PRIx64 " %x", "rwmi"[kind], address, size);
    }
    g_string_append_printf(g->expected, "%c %" PRIx64 " %u t%u %c %s@%" PRIx64,
                           (g->format <= LACKEY ? "LSMI" : "LSLI")[kind], address, size, g->thread,
                           segment, function, g->instruction);
    if (segment != '-')
        generate_label(g);
    g_string_append_c(g->text, '\n');
    g_string_append_c(g->expected, '\n');
}

/* Notes where in the expected text each instruction starts. */
static Generator generate(Format format, unsigned instructions, size_t *starts)
{
    Generator g = {g_rand_new_with_seed(format), format, g_string_new(""), g_string_new(""), 0, 1};
    for (unsigned i = 0; i < instructions; i++) {
        if (starts)
            starts[i] = g.expected->len;
        generate_record(&g, GLEIPNIR_INSTRUCTION);
        for (unsigned accesses = random_below(g.random, 3); accesses; accesses--)
            generate_record(&g, random_below(g.random, 3));
    }
    return g;
}

static void generator_clear(Generator *g)
{
    g_rand_free(g->random);
    g_string_free(g->text, TRUE);
    g_string_free(g->expected, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Generator, generator_clear)

static void reads_seeks_and_stops_in_every_format(void **state G_GNUC_UNUSED)
{
    static size_t starts[20000];
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        g_auto(Generator) g = generate(format, G_N_ELEMENTS(starts), starts);
        expect(g.text->str, g.expected->str);
        g_autofree char *part =
            g_strndup(g.expected->str + starts[777], starts[15000] - starts[777]);
        expect_with((Request){everything.flags, 777, 15000}, g.text->str, part);
    }
}

static void takes_files_as_people_save_them(void **state G_GNUC_UNUSED)
{
    static const char *const changes[][3] = {{"\n", "\r\n", "\xef\xbb\xbf"},
                                             {" ", "\t", "Trace of run 3\n\n"},
                                             {" ", "  ", "# remark\n"},
                                             {"\n", " \n\n  ", ""}};
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
            g_auto(Generator) g = generate(format, 200, NULL);
            g_string_replace(g.text, changes[i][0], changes[i][1], 0);
            expect(g_string_prepend(g.text, changes[i][2])->str, g.expected->str);
        }
    }
    expect("l 0X1F 4 1 g f gv x\nx  mark\tHere at 0\n",
           "L 1f 4 t1 G f@0 x#0=GV x\nX MARK Here at 0\n");
    expect("R 0x1F 0X10 remark\n", "L 1f 16 t1 - @0\n");
}

static void a_cut_line_is_never_a_record(void **state G_GNUC_UNUSED)
{
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        g_auto(Generator) g = generate(format, 8, NULL);
        for (size_t size = 1; size < g.text->len; size++) {
            g_autofree char *actual = read_bytes(g.text->str, size, everything);
            const char *failure = strchr(actual, '!');
            assert_true(failure || g_ascii_isspace(g.text->str[size - 1]));
            assert_ptr_equal(failure, strrchr(actual, '!'));
            assert_memory_equal(actual, g.expected->str, strcspn(actual, "!"));
        }
    }
}

static void tells_the_dialects_apart(void **state G_GNUC_UNUSED)
{
    expect("START PID 5\nS 1ffefbfe38 8 1 S a::f\n",
           "START PID 5\nS 1ffefbfe38 8 t1 S a::f@0\n!: line 2: *cut short*X END`\n");
    expect("START PID 5\nS 7ff000490 8 1 S main\n", "START PID 5\nS 7ff000490 8 t1 S main@0\n");
    expect("X START 4:5 at 0\nL 10 4 1 H libc::a::f(int, char) H-3 x.y.8 \nX END 5 at 9\nX STATS\n"
           "  Loads: 1\n--\n000400500 NONE:main\n",
           "X START 4:5 at 0\nL 10 4 t1 H a::f(int, char)@0 x.y#3=H-3 x.y.8\nX END 5 at 9\n");
}

static void finds_the_variable_in_a_name(void **state G_GNUC_UNUSED)
{
    expect("L 1 4 1 G ??? GV done.0\n", "L 1 4 t1 G @0 done.0#0=GV done.0\n");
    expect("L 1 4 1 G f GS (a%20b)::c[1].d\n", "* (a b)::c#0=*");
    expect("L 1 4 1 G f GS m::a(3,2)%x\n", "* m::a#0=*");
    expect("L 1 4 1 G f LS a%bc\n", "* a#0=*");
}

static void reads_around_what_is_no_access(void **state G_GNUC_UNUSED)
{
    expect("==5== Lackey\nSB 00000010\nI am here, 2\n1 2\nsum: I  00000010,3\n L 0000zz20,4\n",
           "I 10 3 t1 - @10\n!: line 6: the address*\n");
    expect("r 10 4\nc 0 0\nv 20 10\n",
           "L 10 4 t1 - @0\nX COPY_BACK 000000000 0\nX INVALIDATE 000000020 16\n");
}

static void reports_bad_lines_and_goes_on(void **state G_GNUC_UNUSED)
{
    expect("9 10\n0 10\n0 12345678123456789\n1 20\n",
           "!: line 1: expected*\nL 10 4 t1 - @0\n!: line 3: the address*\nS 20 4 t1 - @0\n");
    expect("L 1 4 1 G f\nL 1 65536 1 G f\nL 1 4 1 G f GV xL 2 4 1 G f\n",
           "L 1 4 t1 G f@0\n!: line 2: the size*\n!: line 3: the line goes on*out\n");

    g_autoptr(GString) text = g_string_new("L 1 4 1 G f\n");
    g_autofree char *long_line = g_strnfill(1 << 20, 'a');
    g_string_append(text, long_line);
    for (int i = 0; i < 100; i++)
        g_string_append(text, "\nnoise");
    expect(g_string_append(text, "\nS 2 4 1 G f\n")->str,
           "*!: line 2: *1 MiB*!: line 21: *out\nS 2 4 t1 G f@0\n!: line 22: *: 81\n");
}

static void refuses_with_the_cause(void **state G_GNUC_UNUSED)
{
    expect("", "! is not a trace: it is empty\n");
    expect("Soup\n1 add salt\nStir.\nServe.\n", "! is not a trace: *din\n");
    expect("0 10\r1 20\r", "! is not a trace: *carriage returns*");
    expect("==5== Lackey, an example\n", "! is not a trace: *--trace-mem=yes\n");
    expect_with((Request){.seek = 1}, "L 1 4 1 G f\n", "!: cannot count instructions*trace\n");
    expect_with((Request){.stop = 1}, "0 10\n", "!: cannot count instructions*none\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_seeks_and_stops_in_every_format),
        cmocka_unit_test(takes_files_as_people_save_them),
        cmocka_unit_test(a_cut_line_is_never_a_record),
        cmocka_unit_test(tells_the_dialects_apart),
        cmocka_unit_test(finds_the_variable_in_a_name),
        cmocka_unit_test(reads_around_what_is_no_access),
        cmocka_unit_test(reports_bad_lines_and_goes_on),
        cmocka_unit_test(refuses_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
