/* From the text of options to a checked hierarchy. */
#include <glib/gstdio.h>

#include "cache/host.h"
#include "unit.h"

/* Options are written "D1=... LL=...". The result lists the caches, or is the error. */
static char *describe(const Plan *preset, const char *options)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    Plan given = {0};
    for (char **word = words; *word && !error; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
            if (g_str_equal(parts[0], slot_names[slot]))
                notation_parse(parts[1], slot_is_tlb(slot), &given.slots[slot], &error);
    }
    HierarchyConfig config;
    if (error || !plan_build(preset, &given, &config, &error))
        return g_strdup(error->message);
    GString *text = g_string_new(NULL);
    for (const CacheConfig *cache = config.caches; cache < config.caches + config.count; cache++) {
        g_autofree char *geometry = geometry_spell(cache);
        g_string_append_printf(text, "%s%s:%u%c=%s", text->len ? " " : "", cache->name,
                               cache->level, "udi"[cache->holds], geometry);
    }
    return g_string_free(text, FALSE);
}

static void expect(const char *options, const char *pattern)
{
    Plan preset = plan_default();
    g_autofree char *text = describe(&preset, options);
    if (!g_pattern_match_simple(pattern, text))
        fail_msg("%s gives\n%s, not\n%s", options, text, pattern);
}

#define FIRST "I1:1i=32768,8,64 D1:1d=32768,8,64 "
#define SECOND "L2:2u=1048576,16,64 "

static void fills_in_from_the_preset(void **state)
{
    expect("", FIRST SECOND "LL:3u=33554432,16,64 DTLB:1d=64,4,4096 STLB:2d=2048,16,4096");
    expect("LL=30M,12,64", FIRST "LL:2u=31457280,12,64");
    expect("L2=none", FIRST "LL:2u=33554432,16,64");
    expect("LL=none", FIRST "LL:2u=1048576,16,64");
    expect("L3=4K,1,64", FIRST SECOND "LL:3u=4096,1,64");
    expect("L3=4K,1,64 LL=8K,1,64", FIRST SECOND "L3:3u=4096,1,64 LL:4u=8192,1,64");
    expect("L4=4K,1,64", FIRST SECOND "L3:3u=33554432,16,64 LL:4u=4096,1,64");
    expect("L1=96,full,24 L2=none LL=none", "L1:1u=96,4,24");
    expect("I1=none D1=none LL=64,1,64", "LL:1u=64,1,64,private");
    expect("I2=64,1,64 D2=128,2,64 LL=none", FIRST "I2:2i=64,1,64,shared D2:2d=128,2,64,shared");
    expect("L2=64,1,64,shared L4=64,1,64", "* L2:2u=64,1,64,shared L3:3u=*,shared LL:4u=64,1,64");
    expect("ITLB=8,full,2M", "* ITLB:1i=8,8,2097152 DTLB:1d=64,4,4096 STLB:2u=2048,16,4096");
    expect("LL=64,1,64 STLB=4,4,1G", FIRST "LL:2u=64,1,64 STLB:1d=4,4,1073741824");
    expect("L2=1M,16,64,stride=4,sub-block=16,inclusive,no-write-allocate,write-through,rrip",
           "* L2:2u=1048576,16,64,rrip,write-through,no-write-allocate,inclusive,sub-block=16,"
           "stride=4 *");
    (void)state;
}

static void refuses_with_the_cause(void **state)
{
    expect("D1=1000,8,64", "D1: *multiple* 512 bytes*is 1024,8,64");
    expect("D1=32K,12,64", "*is 33024,12,64"); /* 42.67 sets */
    expect("D1=1000,full,64", "*is 960,15,64");
    expect("D1=1K,32,64", "*more ways than lines*is 1024,16,64");
    expect("D1=32K,0,0", "*is 32768,1,64");
    expect("D1=32K,8,64,sub-block=30", "*is 32768,8,64,sub-block=32");
    expect("D1=32K,8,64,exclusive", "*no level above*is 32768,8,64");
    expect("LL=1M,8,128,exclusive", "*64-byte lines of I1*is 1048576,8,64,exclusive");
    expect("LL=99999999999999999999T,16,64", "*limit*is 4294967296,16,64");
    expect("LL=1T,1,1G", "*line has from 1 to 65536 bytes*is 17179869184,1,65536");
    expect("DTLB=65,4,4K", "*is 64,4,4096");
    expect("L2=1M,8,64,shared LL=2M,8,64,private", "LL: *below the shared L2*");
    expect("D1=32K,8", "give size,ways,line*");
    expect("D1=-1,8,64", "*size*not '-1'");
    expect("D1=32K,8,64,lru,fifo", "*one of 'lru' and 'fifo'");
    expect("D1=32K,8,64,sub-block", "'sub-block' is not one of*");
    expect("DTLB=64,4,4K,stride", "'stride' is not one of lru, fifo, plru, rrip, random");
    expect("L1=1K,1,64 D1=1K,1,64", "*only one of D1 and L1");
    expect("D1=none L2=none LL=none", "no cache for data*");
    (void)state;
}

static const char *pick(GRand *random, const char *const *choices)
{
    return choices[random_below(random, g_strv_length((char **)choices))];
}

static char *random_option(GRand *random)
{
    static const char *const units[] = {"", "", "", "K", "MiB", "T", NULL};
    static const char *const scraps[] = {",", "=", "full", "none", "-", "\xff", "%s", "0", NULL};
    GString *text = g_string_new(NULL);
    for (int i = 0; i < 3; i++) {
        uint64_t number = random_below(random, 8) ? random_below(random, 1U << (12 - 4 * (i & 1)))
                                                  : random_magnitude(random);
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT "%s", i ? "," : "", number,
                               i ? "" : pick(random, units));
    }
    while (random_below(random, 2)) {
        unsigned setting = random_below(random, SETTING_COUNT + 1);
        g_string_append_printf(text, ",%s",
                               setting < SETTING_COUNT ? pick(random, setting_words[setting])
                                                       : "sub-block");
        if (setting == SETTING_COUNT || !random_below(random, 6))
            g_string_append_printf(text, "=%u", random_below(random, 100));
    }
    while (!random_below(random, 4))
        g_string_insert(text, random_below(random, text->len + 1), pick(random, scraps));
    return g_string_free(text, FALSE);
}

static char *with_other_case_and_spacing(GRand *random, const char *text)
{
    GString *other = g_string_new(NULL);
    for (; *text; text++) {
        g_string_append_c(other, random_below(random, 2) ? g_ascii_toupper(*text) : *text);
        if (!random_below(random, 4))
            g_string_append_c(other, " \t\r\n"[random_below(random, 4)]);
    }
    return g_string_free(other, FALSE);
}

/* NULL if it does not parse. */
static char *accepted_or_nearest(unsigned slot, const char *text, bool *is_accepted)
{
    Plan preset = plan_default();
    Plan given = {0};
    g_autoptr(GError) error = NULL;
    if (!notation_parse(text, slot_is_tlb(slot), &given.slots[slot], &error)) {
        assert_non_null(error);
        return NULL;
    }
    HierarchyConfig config;
    *is_accepted = plan_build(&preset, &given, &config, &error);
    if (!*is_accepted)
        return g_strdup(strrchr(error->message, ' ') + 1);
    for (const CacheConfig *cache = config.caches; cache < config.caches + config.count; cache++) {
        assert_in_range(cache_sets(cache) * cache->ways, 1, MAX_CACHE_LINES);
        assert_int_equal(cache_sets(cache) * cache->ways * cache->line, cache->size);
        assert_int_equal(cache->line % cache->sub_block, 0);
        if (g_str_equal(cache->name, slot_names[slot]))
            text = geometry_spell(cache);
    }
    return (char *)text;
}

static void suggests_only_what_it_accepts(void **state)
{
    const unsigned slots[] = {slot_of(1, HOLDS_DATA), slot_of(2, HOLDS_BOTH), SLOT_LL, SLOT_DTLB};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned parsed = 0;
    for (int i = 0; i < 10000; i++) {
        unsigned slot = slots[i % G_N_ELEMENTS(slots)];
        bool is_accepted = false;
        g_autofree char *text = random_option(random);
        g_autofree char *other_text = with_other_case_and_spacing(random, text);
        g_autofree char *nearest = accepted_or_nearest(slot, text, &is_accepted);
        g_autofree char *other = accepted_or_nearest(slot, other_text, &is_accepted);
        assert_int_equal(g_strcmp0(nearest, other), 0);
        if (!nearest)
            continue;
        parsed++;
        g_autofree char *again = accepted_or_nearest(slot, nearest, &is_accepted);
        assert_true(is_accepted);
        assert_string_equal(again, nearest);
    }
    assert_in_range(parsed, 3000, 9000);
    (void)state;
}

static void reads_sysfs(void **state)
{
    static const char *const names[] = {"level", "type", "size", "ways_of_associativity",
                                        "coherency_line_size"};
    static const char *const caches[][5] = {{"1\n", "Data\n", "48K\n", "12\n", "64\n"},
                                            {"1\n", "Instruction\n", "1K\n", "0\n", "64\n"},
                                            {"2\n", "Unified\n", "30720K\n", "12\n", "64\n"}};
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    Plan plan;
    assert_false(host_plan(folder, &plan, &error));
    assert_non_null(strstr(error->message, "index0/size"));
    for (unsigned i = 0; i < G_N_ELEMENTS(caches); i++) {
        char *index = g_strdup_printf("%s/index%u", folder, i);
        g_mkdir(index, 0700);
        g_ptr_array_add(made, index);
        for (unsigned entry = 0; entry < G_N_ELEMENTS(names); entry++) {
            char *path = g_build_filename(index, names[entry], NULL);
            g_file_set_contents(path, caches[i][entry], -1, NULL);
            g_ptr_array_add(made, path);
        }
    }
    assert_true(host_plan(folder, &plan, NULL));
    g_autofree char *text = describe(&plan, "");
    assert_string_equal(text, "I1:1i=1024,16,64 D1:1d=49152,12,64 LL:2u=31457280,12,64");
    for (unsigned i = made->len; i--;)
        g_remove(made->pdata[i]);
    g_remove(folder);
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_in_from_the_preset), cmocka_unit_test(refuses_with_the_cause),
        cmocka_unit_test(suggests_only_what_it_accepts), cmocka_unit_test(reads_sysfs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
