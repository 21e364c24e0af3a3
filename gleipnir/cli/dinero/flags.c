#include "cli/dinero/flags.h"

#include <inttypes.h>
#include <stdio.h>

#include "cache/geometry.h"
#include "cli/command.h"

enum {
    MAX_LEVELS = 5,
    USUAL_VARIABLES = 10
};

/* In the order of Holds, and in the order in which Dinero IV lists them. */
static const char holds_letters[] = "udi";
static const Holds listed_holds[] = {HOLDS_BOTH, HOLDS_CODE, HOLDS_DATA};

typedef enum {
    TAKES_NOTHING,
    TAKES_NUMBER,
    TAKES_POWER,
    TAKES_LETTER,
    TAKES_ADDRESS,
} Takes;

typedef enum {
    SIZE,
    BLOCK,
    SUB_BLOCK,
    WAYS,
    REPLACEMENT,
    FETCH,
    DISTANCE,
    ABORT_PERCENT,
    WRITE_ALLOCATE,
    WRITE_BACK,
    CLASSIFY,
    CACHE_FLAG_COUNT,
    SKIP_COUNT = CACHE_FLAG_COUNT,
    FLUSH_COUNT,
    MAX_COUNT,
    INTERVAL,
    FORMAT,
    ON_TRIGGER,
    OFF_TRIGGER,
    COMBINE,
    VARIABLES, /* not Dinero IV's */
    FLAG_COUNT
} Flag;

static const struct {
    const char *name;
    Takes takes;
    const char *letters; /* the default first */
} flags[FLAG_COUNT] = {
    [SIZE] = {"size", TAKES_NUMBER, NULL},
    [BLOCK] = {"bsize", TAKES_POWER, NULL},
    [SUB_BLOCK] = {"sbsize", TAKES_POWER, NULL},
    [WAYS] = {"assoc", TAKES_NUMBER, NULL},
    [REPLACEMENT] = {"repl", TAKES_LETTER, "lfpr"},
    [FETCH] = {"fetch", TAKES_LETTER, "damtls"},
    [DISTANCE] = {"pfdist", TAKES_NUMBER, NULL},
    [ABORT_PERCENT] = {"pfabort", TAKES_NUMBER, NULL},
    [WRITE_ALLOCATE] = {"walloc", TAKES_LETTER, "anf"},
    [WRITE_BACK] = {"wback", TAKES_LETTER, "anf"},
    [CLASSIFY] = {"ccc", TAKES_NOTHING, NULL},
    [SKIP_COUNT] = {"skipcount", TAKES_NUMBER, NULL},
    [FLUSH_COUNT] = {"flushcount", TAKES_NUMBER, NULL},
    [MAX_COUNT] = {"maxcount", TAKES_NUMBER, NULL},
    [INTERVAL] = {"stat-interval", TAKES_NUMBER, NULL},
    [FORMAT] = {"informat", TAKES_LETTER, "Ddb"},
    [ON_TRIGGER] = {"on-trigger", TAKES_ADDRESS, NULL},
    [OFF_TRIGGER] = {"off-trigger", TAKES_ADDRESS, NULL},
    [COMBINE] = {"stat-idcombine", TAKES_NOTHING, NULL},
    [VARIABLES] = {"variables", TAKES_NUMBER, NULL},
};

/* 0 stands for a flag that was not given. */
static uint64_t cache_values[MAX_LEVELS][G_N_ELEMENTS(listed_holds)][CACHE_FLAG_COUNT];
static uint64_t values[FLAG_COUNT] = {[FORMAT] = 'D', [VARIABLES] = USUAL_VARIABLES};

static uint64_t parse_value(Flag flag, const char *word, const char *value)
{
    uint64_t number;
    if (!value)
        fail_usage("%s needs a value", word);
    if (flag == FORMAT && g_ascii_strcasecmp(value, "p") == 0)
        fail_usage("pixie traces (-informat %s) are not read; give din, or a trace from "
                   "'gleipnir record'",
                   value);
    if (flags[flag].takes == TAKES_LETTER) {
        if (strlen(value) != 1 || !strchr(flags[flag].letters, *value))
            fail_usage("%s takes one of the letters %s, not '%s'", word, flags[flag].letters,
                       value);
        return (uint8_t)*value;
    }
    if (flags[flag].takes == TAKES_ADDRESS) {
        const char *digits = value + (g_ascii_strncasecmp(value, "0x", 2) == 0 ? 2 : 0);
        if (!g_ascii_string_to_unsigned(digits, 16, 0, UINT64_MAX, &number, NULL))
            fail_usage("%s takes a hexadecimal address, not '%s'", word, value);
        return number;
    }
    if (!read_scaled(value, 1024, &number))
        fail_usage("%s takes a whole number such as 64 or 32k, not '%s'", word, value);
    if (flags[flag].takes == TAKES_POWER && __builtin_popcountl(number) != 1)
        fail_usage("%s takes a power of two, such as %" PRIu64 ", not '%s'", word,
                   UINT64_C(1) << (g_bit_storage(number) - 1), value);
    return number;
}

/* Returns where the flag's value goes. */
static uint64_t *find_flag(const char *word, Flag *flag)
{
    bool is_of_cache = word[1] == 'l' && word[2] >= '1' && word[2] < '1' + MAX_LEVELS &&
                       word[3] == '-' && word[4] && strchr(holds_letters, word[4]);
    for (*flag = 0; *flag < FLAG_COUNT; ++*flag) {
        if (is_of_cache != (*flag < CACHE_FLAG_COUNT) ||
            strcmp(word + (is_of_cache ? 5 : 1), flags[*flag].name) != 0)
            continue;
        if (!is_of_cache)
            return &values[*flag];
        return &cache_values[word[2] - '1'][strchr(holds_letters, word[4]) - holds_letters][*flag];
    }
    if (g_strv_contains((const char *[]){"-copyright", "-contact", "-dineroIII", NULL}, word))
        fail_usage("%s tells of Dinero IV itself, which this is not", word);
    if (strcmp(word, "-custom") == 0)
        fail_usage("-custom builds no program here; leave it out, and the counts are the same");
    fail_usage("unknown flag %s; those of a cache look like -l1-dsize, with levels 1 to %d", word,
               MAX_LEVELS);
}

void dinero_flags_take(int *count, char **words)
{
    int kept = 1;
    for (int i = 1; i < *count; i++) {
        char *word = words[i];
        if (strcmp(word, "-help") == 0 || strcmp(word, "-h") == 0)
            word = "--help";
        if (word[0] != '-' || word[1] == '-' || !word[1]) {
            words[kept++] = word;
            continue;
        }
        Flag flag;
        uint64_t *place = find_flag(word, &flag);
        if (flags[flag].takes == TAKES_NOTHING)
            *place = true;
        else
            *place = parse_value(flag, word, ++i < *count ? words[i] : NULL);
    }
    *count = kept;
}

static bool is_mentioned(const uint64_t *given)
{
    for (Flag flag = 0; flag < CACHE_FLAG_COUNT; flag++)
        if (given[flag])
            return true;
    return false;
}

static void fill_in_defaults(uint64_t *given, const char *name, Holds holds)
{
    if (!given[SIZE] || !given[BLOCK])
        fail_usage("%scache needs a size and a block size, as in -%ssize 32k -%sbsize 64", name,
                   name, name);
    if (holds == HOLDS_CODE && (given[WRITE_ALLOCATE] || given[WRITE_BACK]))
        fail_usage("%scache is never written, so it takes neither -%swalloc nor -%swback", name,
                   name, name);
    for (Flag flag = 0; flag < (holds == HOLDS_CODE ? WRITE_ALLOCATE : CACHE_FLAG_COUNT); flag++)
        if (!given[flag] && flags[flag].letters)
            given[flag] = (uint8_t)*flags[flag].letters;
    if (!given[SUB_BLOCK])
        given[SUB_BLOCK] = given[BLOCK];
    given[WAYS] = MAX(given[WAYS], 1);
    given[DISTANCE] = MAX(given[DISTANCE], given[FETCH] != 'd');
}

static void check_prefetch(const uint64_t *given, const char *name)
{
    if (given[ABORT_PERCENT] > (given[FETCH] == 'd' ? 0 : 100))
        fail_usage("-%spfabort takes 0 to 100, and needs a -%sfetch that prefetches", name, name);
    uint64_t limit = strchr("ls", (int)given[FETCH]) ? MAX(given[BLOCK] / given[SUB_BLOCK], 1)
                                                     : MAX_PREFETCH_DISTANCE;
    if (given[DISTANCE] > limit)
        fail_usage("-%spfdist is at most %" PRIu64 " with these blocks and this fetch policy", name,
                   limit);
}

static Replacement replacement_of(uint64_t letter)
{
    static const Replacement policies[] = {REPLACE_LRU, REPLACE_FIFO, REPLACE_PLRU, REPLACE_RANDOM};
    return policies[strchr(flags[REPLACEMENT].letters, (int)letter) - flags[REPLACEMENT].letters];
}

static void add_cache(DineroFlags *all, unsigned level, Holds holds)
{
    uint64_t *given = cache_values[level - 1][holds];
    CacheConfig cache = {.level = level, .holds = holds};
    g_snprintf(cache.name, sizeof cache.name, "l%u-%c", level, holds_letters[holds]);
    for (unsigned i = 0; holds != HOLDS_BOTH && i < all->config.count; i++)
        if (all->config.caches[i].holds == HOLDS_BOTH)
            fail_usage("%scache can be neither beside nor below the unified %scache", cache.name,
                       all->config.caches[i].name);
    fill_in_defaults(given, cache.name, holds);
    check_prefetch(given, cache.name);

    cache.size = given[SIZE];
    cache.line = MIN(given[BLOCK], UINT32_MAX);
    cache.sub_block = MIN(given[SUB_BLOCK], UINT32_MAX);
    cache.ways = MIN(given[WAYS], UINT32_MAX);
    cache.prefetch_distance = given[DISTANCE];
    g_autoptr(GError) error = NULL;
    if (!geometry_check(&(HierarchyConfig){{cache}, .count = 1}, &error))
        fail_usage("%s (size,assoc,bsize)", error->message);

    cache.replacement = replacement_of(given[REPLACEMENT]);
    /* As in Dinero IV, `-wback f` never has a fetch to avoid, and so is `a`. */
    cache.writes_through = given[WRITE_BACK] == 'n';
    cache.skips_write_allocation = given[WRITE_ALLOCATE] == 'n' || given[WRITE_ALLOCATE] == 'f';
    all->policies[all->config.count] = (DineroPolicy){
        (char)given[FETCH], given[WRITE_ALLOCATE] == 'f', given[CLASSIFY], given[ABORT_PERCENT]};
    all->config.caches[all->config.count++] = cache;
}

static void add_level(DineroFlags *all, unsigned level)
{
    unsigned count = all->config.count;
    for (unsigned i = 0; i < G_N_ELEMENTS(listed_holds); i++)
        if (is_mentioned(cache_values[level - 1][listed_holds[i]]))
            add_cache(all, level, listed_holds[i]);
    if (all->config.count > count && level != (count ? all->config.caches[count - 1].level : 0) + 1)
        fail_usage("level %u has a cache, but level %u has none", level, level - 1);

    const uint64_t *code = cache_values[level - 1][HOLDS_CODE];
    const uint64_t *data = cache_values[level - 1][HOLDS_DATA];
    if (all->combines && (code[BLOCK] != data[BLOCK] || code[SUB_BLOCK] != data[SUB_BLOCK]))
        fail_usage("-stat-idcombine needs l%u-icache and l%u-dcache to have the same blocks and "
                   "sub-blocks",
                   level, level);
}

DineroFlags dinero_flags_check(void)
{
    DineroFlags all = {
        .skip_count = values[SKIP_COUNT],
        .flush_count = values[FLUSH_COUNT],
        .max_count = values[MAX_COUNT],
        .interval = values[INTERVAL],
        .on_trigger = values[ON_TRIGGER],
        .off_trigger = values[OFF_TRIGGER],
        .variables = values[VARIABLES],
        .is_binary = values[FORMAT] == 'b',
        .combines = values[COMBINE],
    };
    for (unsigned level = 1; level <= MAX_LEVELS; level++)
        add_level(&all, level);
    if (!all.config.count)
        fail_usage("describe a cache, as in -l1-dsize 32k -l1-dbsize 64 -l1-dassoc 8");
    return all;
}

static void print_flag(Flag flag, uint64_t value)
{
    printf("%s", flags[flag].name);
    if (flags[flag].takes == TAKES_LETTER)
        printf(" %c", (int)value);
    else if (flags[flag].takes == TAKES_ADDRESS)
        printf(" 0x%" PRIx64, value);
    else if (flags[flag].takes != TAKES_NOTHING)
        printf(" %" PRIu64, value);
    putchar('\n');
}

void dinero_flags_print(void)
{
    for (Flag flag = 0; flag < CACHE_FLAG_COUNT; flag++) {
        for (unsigned n = 0; n < G_N_ELEMENTS(listed_holds) * MAX_LEVELS; n++) {
            Holds holds = listed_holds[n / MAX_LEVELS];
            uint64_t value = cache_values[n % MAX_LEVELS][holds][flag];
            if (value) {
                printf("-l%u-%c", n % MAX_LEVELS + 1, holds_letters[holds]);
                print_flag(flag, value);
            }
        }
    }
    for (Flag flag = CACHE_FLAG_COUNT; flag < VARIABLES; flag++) {
        if (values[flag] || flags[flag].takes != TAKES_NOTHING) {
            putchar('-');
            print_flag(flag, values[flag]);
        }
    }
}
