/* The source lines that miss most, with their counts and the text around them. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/sections.h"

enum {
    MOST_FILES = 40,
    MOST_LINES = 1500,
    CONTEXT_LINES = 3,
    WHOLE_FILE_LINES = 150,
    LONGEST_LINE = 200,
    MOST_FILE_MIB = 16,
    MOST_TEXT_BYTES = 700 * 1000,
    BYTES_PER_FIGURE = 3
};

typedef struct {
    StringId path;
    uint32_t object; /* one that was built from it */
    uint32_t last_line;
    uint32_t best_place;
    GHashTable *ranks; /* by line */
    uint64_t sum[];
} File;

/* Returns why not, or NULL. It must not wait on a pipe or open a device that a trace names. */
static const char *read_text(const char *path, struct stat *status, char **text, size_t *size)
{
    if (stat(path, status) != 0)
        return g_strerror(errno);
    if (!S_ISREG(status->st_mode))
        return "it is not a regular file";
    if (status->st_size > MOST_FILE_MIB << 20)
        return "it is larger than 16 MiB";
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return g_strerror(errno);
    *text = g_malloc(status->st_size + 1);
    ssize_t length = read(descriptor, *text, status->st_size);
    const char *problem = length < 0 ? g_strerror(errno) : NULL;
    close(descriptor);
    *size = MAX(length, 0);
    return problem;
}

/* Where each line starts, and then where the last one ends. */
static GPtrArray *split_lines(char *text, size_t size)
{
    GPtrArray *starts = g_ptr_array_new();
    char *end = text + size;
    for (char *at = text; at < end;) {
        g_ptr_array_add(starts, at);
        char *newline = memchr(at, '\n', end - at);
        at = newline ? newline + 1 : end;
    }
    g_ptr_array_add(starts, end);
    return starts;
}

static const char *sign_of_change(const Report *report, const File *file, const struct stat *status,
                                  uint32_t line_count)
{
    const Tables *tables = report->tables;
    struct stat built;
    if (line_count < file->last_line)
        return "it is too short for the lines in the trace";
    if (status->st_mtime > report->findings->recorded)
        return "it is newer than the recording";
    if (stat(tables_string(tables, tables->objects.rows[file->object].path), &built) == 0 &&
        status->st_mtime > built.st_mtime)
        return "it is newer than the program";
    return NULL;
}

static const Rank *rank_of(const File *file, uint32_t line)
{
    return g_hash_table_lookup(file->ranks, GUINT_TO_POINTER(line));
}

static bool is_near_costly(const File *file, uint32_t line)
{
    for (uint32_t near = line - MIN(line, CONTEXT_LINES); near <= line + CONTEXT_LINES; near++)
        if (rank_of(file, near) && rank_of(file, near)->place < MOST_LINES)
            return true;
    return false;
}

static json_t *text_of(const Report *report, const File *file, const GPtrArray *starts,
                       size_t *budget)
{
    json_t *lines = json_object();
    for (uint32_t line = 1; line < starts->len && *budget; line++) {
        if (starts->len > WHOLE_FILE_LINES && !is_near_costly(file, line))
            continue;
        const char *start = starts->pdata[line - 1];
        size_t length = (const char *)starts->pdata[line] - start;
        g_autofree char *text = g_strchomp(g_strndup(start, MIN(length, LONGEST_LINE)));
        g_autofree char *shown = g_strconcat(text, length > LONGEST_LINE + 1 ? "…" : "", NULL);
        g_autofree char *key = g_strdup_printf("%u", line);
        json_object_set_new(lines, key, text_json(shown));
        size_t counts = rank_of(file, line) ? report->figures.width * BYTES_PER_FIGURE : 0;
        *budget -= MIN(*budget, strlen(shown) + strlen(key) + counts);
    }
    return lines;
}

/* Of the costly lines, and of every line whose text is shown. */
static json_t *counts_of(const Report *report, const File *file, const json_t *text)
{
    json_t *counts = json_object();
    GHashTableIter each;
    void *line, *rank;
    for (g_hash_table_iter_init(&each, file->ranks); g_hash_table_iter_next(&each, &line, &rank);) {
        g_autofree char *key = g_strdup_printf("%u", GPOINTER_TO_UINT(line));
        if (((Rank *)rank)->place < MOST_LINES || json_object_get(text, key))
            json_object_set_new(counts, key, figures_json(&report->figures, ((Rank *)rank)->sum));
    }
    return counts;
}

static json_t *file_json(const Report *report, const File *file, size_t *budget)
{
    const char *path = tables_string(report->tables, file->path);
    struct stat status;
    g_autofree char *text = NULL;
    size_t size = 0;
    const char *problem = read_text(path, &status, &text, &size);
    json_t *json =
        json_pack("{si so so so}", "id", file->path, "path", text_json(path), "figures",
                  figures_json(&report->figures, file->sum), "unread", text_json(problem));
    if (!problem) {
        g_autoptr(GPtrArray) starts = split_lines(text, size);
        json_object_set_new(json, "changed",
                            text_json(sign_of_change(report, file, &status, starts->len - 1)));
        json_object_set_new(json, "text", text_of(report, file, starts, budget));
        json_object_set_new(json, "isCut", json_boolean(!*budget));
    }
    json_object_set_new(json, "lines", counts_of(report, file, json_object_get(json, "text")));
    return json;
}

static void free_file(void *file)
{
    g_hash_table_unref(((File *)file)->ranks);
    g_free(file);
}

static int compare_files(const void *left, const void *right, void *figures)
{
    return figures_compare(figures, (*(File *const *)left)->sum, (*(File *const *)right)->sum);
}

static GPtrArray *rank_files(const Report *report, const Ranking *lines)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(free_file);
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < lines->ranks->len; i++) {
        const Rank *rank = lines->ranks->pdata[i];
        SourceLine source = ranking_group(lines, rank)->source;
        if (!source.line)
            continue;
        File *file = g_hash_table_lookup(by_path, GUINT_TO_POINTER(source.file));
        if (!file) {
            const Instruction *code =
                owner_instruction(report->owners, &report->owners->rows[rank->owner]);
            file = g_malloc0(sizeof *file + report->figures.width * sizeof(uint64_t));
            file->path = source.file;
            file->object = report->tables->functions.rows[code->function].object;
            file->best_place = i;
            file->ranks = g_hash_table_new(NULL, NULL);
            g_hash_table_insert(by_path, GUINT_TO_POINTER(source.file), file);
            g_ptr_array_add(files, file);
        }
        g_hash_table_insert(file->ranks, GUINT_TO_POINTER(source.line), (void *)rank);
        file->last_line = MAX(file->last_line, source.line);
        figures_add(&report->figures, file->sum, rank->sum);
    }
    g_ptr_array_sort_with_data(files, compare_files, (void *)&report->figures);
    return files;
}

json_t *sources_section(const Report *report)
{
    g_autoptr(Ranking) lines = ranking_new(&report->figures, (Traits){{BY_LINE}, 1});
    g_autoptr(GPtrArray) files = rank_files(report, lines);
    json_t *list = json_array();
    size_t budget = MOST_TEXT_BYTES;
    for (unsigned i = 0; i < MIN(files->len, MOST_FILES); i++) {
        const File *file = files->pdata[i];
        if (file->best_place < MOST_LINES)
            json_array_append_new(list, file_json(report, file, &budget));
    }
    return list;
}
