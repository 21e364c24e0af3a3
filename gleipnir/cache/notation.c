#include "cache/notation.h"

#include <string.h>

/* In lower case, without spaces and the characters in `ignored`. */
static char *squeeze(const char *text, const char *ignored)
{
    GString *rest = g_string_new(NULL);
    for (; *text; text++)
        if (!g_ascii_isspace(*text) && !strchr(ignored, *text))
            g_string_append_c(rest, g_ascii_tolower(*text));
    return g_string_free(rest, FALSE);
}

static bool is_word(const char *text, const char *word)
{
    g_autofree char *given = squeeze(text, "-_");
    g_autofree char *wanted = squeeze(word, "-");
    return g_str_equal(given, wanted);
}

static uint64_t capped_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return g_uint64_checked_mul(&product, a, b) ? product : UINT64_MAX;
}

static uint32_t capped(uint64_t number)
{
    return MIN(number, UINT32_MAX);
}

bool notation_parse_size(const char *text, uint64_t *size)
{
    static const char *const units[][4] = {
        {"", "b"}, {"k", "kb", "kib"}, {"m", "mb", "mib"}, {"g", "gb", "gib"}, {"t", "tb", "tib"}};
    g_autofree char *digits = squeeze(text, "");
    char *unit;
    uint64_t number = g_ascii_strtoull(digits, &unit, 10);
    for (size_t i = 0; g_ascii_isdigit(*digits) && i < G_N_ELEMENTS(units); i++)
        if (g_strv_contains(units[i], unit)) {
            *size = capped_product(number, UINT64_C(1) << 10 * i);
            return true;
        }
    return false;
}

static bool parse_number(const char *text, const char *what, uint64_t *number, GError **error)
{
    if (notation_parse_size(text, number))
        return true;
    g_set_error(error, CACHE_ERROR, 0, "give the %s as a whole number such as 64 or 4K, not '%s'",
                what, text);
    return false;
}

static bool parse_numbers(char **fields, CacheConfig *cache, GError **error)
{
    bool is_full = is_word(fields[1], "full");
    uint64_t size;
    uint64_t ways = 0;
    uint64_t line;
    if (!parse_number(fields[0], cache->is_tlb ? "entries" : "size", &size, error) ||
        !(is_full || parse_number(fields[1], "ways, unless 'full',", &ways, error)) ||
        !parse_number(fields[2], cache->is_tlb ? "page" : "line", &line, error))
        return false;
    cache->line = cache->sub_block = capped(line);
    uint32_t unit = MAX(cache->line, 1);
    cache->size = cache->is_tlb ? capped_product(size, unit) : size;
    cache->ways = capped(is_full ? MAX(cache->size / unit, 1) : ways);
    return true;
}

enum {
    SUB_BLOCK = SETTING_COUNT /* the one setting whose value is a number */
};

typedef struct {
    const char *fields[SETTING_COUNT + 1]; /* that made each setting */
    uint32_t values[SETTING_COUNT + 1];
} Words;

static unsigned settings_allowed(const CacheConfig *cache)
{
    return cache->is_tlb ? SETTING_REPLACEMENT + 1 : SETTING_COUNT;
}

static bool find_word(const CacheConfig *cache, const char *word, unsigned *setting,
                      uint64_t *value)
{
    for (*setting = 0; *setting < settings_allowed(cache); ++*setting)
        for (*value = 0; setting_words[*setting][*value]; ++*value)
            if (is_word(word, setting_words[*setting][*value]))
                return true;
    return !cache->is_tlb && is_word(word, "sub-block");
}

static void refuse_word(const CacheConfig *cache, const char *field, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (unsigned setting = 0; setting < settings_allowed(cache); setting++)
        for (const char *const *word = setting_words[setting]; *word; word++)
            g_string_append_printf(known, "%s%s", known->len ? ", " : "", *word);
    g_set_error(error, CACHE_ERROR, 0, "'%s' is not one of %s%s", field, known->str,
                cache->is_tlb ? "" : ", sub-block=BYTES, next-line=DISTANCE, stride=DISTANCE");
}

static bool parse_word(const char *field, CacheConfig *cache, Words *words, GError **error)
{
    const char *equals = strchr(field, '=');
    g_autofree char *word = g_strndup(field, strcspn(field, "="));
    unsigned setting;
    uint64_t value = 0;
    bool is_known = find_word(cache, word, &setting, &value);
    bool has_distance = equals && setting == SETTING_PREFETCH && value != PREFETCH_NONE;
    if (!is_known || (equals != NULL) != (has_distance || setting == SUB_BLOCK)) {
        refuse_word(cache, field, error);
        return false;
    }
    if (words->fields[setting]) {
        g_set_error(error, CACHE_ERROR, 0, "give only one of '%s' and '%s'", words->fields[setting],
                    field);
        return false;
    }
    uint64_t number = 0;
    if (equals &&
        !parse_number(equals + 1, has_distance ? "distance" : "sub-block", &number, error))
        return false;
    if (has_distance)
        cache->prefetch_distance = capped(number);
    words->fields[setting] = field;
    words->values[setting] = setting == SUB_BLOCK ? capped(number) : value;
    return true;
}

static bool parse_words(char **fields, CacheChoice *choice, GError **error)
{
    CacheConfig *cache = &choice->cache;
    Words words = {.values[SUB_BLOCK] = cache->line};
    for (; *fields; fields++)
        if (*g_strstrip(*fields) && !parse_word(*fields, cache, &words, error))
            return false;
    cache->replacement = words.values[SETTING_REPLACEMENT];
    cache->writes_through = words.values[SETTING_WRITES_THROUGH];
    cache->skips_write_allocation = words.values[SETTING_SKIPS_WRITE_ALLOCATION];
    cache->inclusion = words.values[SETTING_INCLUSION];
    cache->prefetch = words.values[SETTING_PREFETCH];
    cache->is_shared = words.values[SETTING_IS_SHARED];
    cache->sub_block = words.values[SUB_BLOCK];
    choice->tells_sharing = words.fields[SETTING_IS_SHARED];
    return true;
}

bool notation_parse(const char *text, bool is_tlb, CacheChoice *choice, GError **error)
{
    *choice = (CacheChoice){.state = is_word(text, "none") ? CHOICE_NONE : CHOICE_GIVEN,
                            .cache = {.is_tlb = is_tlb, .prefetch_distance = 1}};
    if (choice->state == CHOICE_NONE)
        return true;
    g_auto(GStrv) fields = g_strsplit(text, ",", -1);
    if (g_strv_length(fields) < 3) {
        g_set_error(error, CACHE_ERROR, 0, "give %s, or none",
                    is_tlb ? "entries,ways,page such as 64,4,4K"
                           : "size,ways,line such as 32K,8,64");
        return false;
    }
    return parse_numbers(fields, &choice->cache, error) && parse_words(fields + 3, choice, error);
}
