/* A line is its kind and address, its step's text, and a label. Only the address and the indexes
 * are formatted each time; the rest is copied. */
#include "names/text_writer.h"

#include <inttypes.h>

#include "names/labels.h"

enum {
    ADDRESS_DIGITS = 9
};

typedef struct {
    const Label *label; /* the last one that it used */
    char *text;         /* ` 4 1 S main` */
    uint32_t thread;    /* the one in the text, plus 1; 0 if there is no text yet */
    uint16_t length;
    uint16_t segment_position; /* for an instruction, past the text */
} StepText;

struct TextWriter {
    const Tables *tables;
    Labels *labels;
    GArray *steps;
    GString *scratch;
};

static void clear_step_text(void *step)
{
    g_free(((StepText *)step)->text);
}

TextWriter *text_writer_new(const Tables *tables)
{
    TextWriter *writer = g_new(TextWriter, 1);
    *writer = (TextWriter){tables, labels_new(tables), g_array_new(FALSE, TRUE, sizeof(StepText)),
                           g_string_new(NULL)};
    g_array_set_clear_func(writer->steps, clear_step_text);
    return writer;
}

void text_writer_free(TextWriter *writer)
{
    labels_free(writer->labels);
    g_array_unref(writer->steps);
    g_string_free(writer->scratch, TRUE);
    g_free(writer);
}

G_GNUC_NO_INLINE static void spell_step(TextWriter *writer, StepText *step, const Access *access,
                                        uint32_t thread)
{
    const Tables *tables = writer->tables;
    uint32_t function =
        tables->instructions.rows[tables->steps.rows[access->site].instruction].function;
    StringId name = tables->functions.rows[function].name;

    char numbers[64] = " ";
    char *end = put_decimal(numbers + 1, access->size);
    *end++ = ' ';
    end = put_decimal(end, thread);
    GString *text =
        g_string_append_len(g_string_truncate(writer->scratch, 0), numbers, end - numbers);
    g_string_append(text, access->kind == STEP_INSTRUCTION ? " " : " ? ");
    step->segment_position = text->len - 2;
    append_escaped(text, name ? tables_string(tables, name) : "???");
    if (access->kind == STEP_INSTRUCTION)
        step->segment_position = text->len;

    step->text = memcpy(g_realloc(step->text, text->len + TEXT_PADDING), text->str, text->len);
    step->length = text->len;
    step->thread = thread + 1;
    if (!step->label)
        step->label = labels_find(writer->labels, access);
}

static StepText *step_texts(TextWriter *writer)
{
    if (writer->steps->len < writer->tables->steps.count)
        g_array_set_size(writer->steps, writer->tables->steps.count);
    StepText *steps = (StepText *)writer->steps->data;
    if (labels_trim(writer->labels)) {
        for (unsigned i = 0; i < writer->steps->len; i++) {
            steps[i].label = NULL;
            steps[i].thread = 0;
        }
    }
    return steps;
}

G_GNUC_NO_INLINE static char *put_new_label(TextWriter *writer, char *out, StepText *step,
                                            const Access *access)
{
    step->label = labels_find(writer->labels, access);
    return label_put(out, step->label, access);
}

void text_write_accesses(TextWriter *writer, Output *output, uint32_t thread,
                         const Access *accesses, size_t count)
{
    static const char kinds[][2] = {"L ", "S ", "M ", "I "};
    StepText *steps = step_texts(writer);
    char *out = output->cursor;
    const char *limit = output->limit;
    for (const Access *access = accesses; access < accesses + count; access++) {
        if (G_UNLIKELY(out >= limit)) {
            output->cursor = out;
            output_flush(output);
            out = output->cursor;
            limit = output->limit;
        }
        StepText *step = &steps[access->site];
        if (G_UNLIKELY(step->thread != thread + 1))
            spell_step(writer, step, access, thread);

        memcpy(out, kinds[access->kind], 2);
        char *middle = put_hex(out + 2, access->address, ADDRESS_DIGITS);
        out = put_padded(middle, step->text, step->length);
        middle[step->segment_position] = access->segment;
        char *end = label_put(out, step->label, access);
        out = G_LIKELY(end) ? end : put_new_label(writer, out, step, access);
    }
    output->cursor = out;
}

static void spell_block_event(GString *line, const Tables *tables, const Heap *heap,
                              BlockEvent block)
{
    static const char *const words[] = {"MALLOC", "CALLOC", "REALLOC", "FREE", "FREE", "MMAP"};
    bool is_release = block.operation == BLOCK_FREE || block.operation == BLOCK_RELEASED;
    if (block.operation == BLOCK_FREE) {
        block.variable = heap->last_freed.variable;
        block.instance = heap->last_freed.instance;
    }
    if (block.is_quiet || !block.variable || block.operation > BLOCK_MAP)
        return;

    char numbers[128] = "X ";
    char *out = numbers + 2;
    if (block.operation != BLOCK_MAP)
        out = stpcpy(put_decimal(out, block.thread), " ");
    out = put_hex(stpcpy(stpcpy(out, words[block.operation]), " "), block.address, ADDRESS_DIGITS);
    if (!is_release)
        out = put_decimal(stpcpy(out, " "), (int64_t)block.size);
    g_string_append_len(line, numbers, out - numbers);
    if (block.operation == BLOCK_MAP)
        return;
    append_escaped(g_string_append_c(line, ' '),
                   tables_string(tables, tables->variables.rows[block.variable].name));
    g_string_append_len(line, numbers, put_decimal(stpcpy(numbers, " "), block.instance) - numbers);
}

/* Returns whether the line ends in the instruction count. */
static bool spell_event(GString *line, const Process *process, const Event *event)
{
    const void *payload = event_payload(event);
    switch (event->kind) {
    case EVENT_START:
        g_string_printf(line, "START PID %u", process->pid);
        return false;
    case EVENT_THREAD_CREATE: {
        const ThreadCreateEvent *create = payload;
        g_string_printf(line, "X THREAD_CREATE %u:%u", create->parent, create->child);
        return false;
    }
    case EVENT_FORK:
        g_string_printf(line, "X FORK %u", ((const NumberEvent *)payload)->number);
        return true;
    case EVENT_MARK_TEXT:
        /* A field is never empty. */
        append_escaped(g_string_assign(line, "X MARK "), payload);
        g_string_append(line, *(const char *)payload ? "" : "%00");
        return true;
    case EVENT_MARK_COUNT: {
        const MarkCountEvent *mark = payload;
        g_string_printf(line, "X MARK_%c %" PRIu64, 'A' + mark->mark, mark->count);
        return true;
    }
    case EVENT_COUNTERS: {
        const Word64 *counts = ((const CountersEvent *)payload)->accesses;
        g_string_printf(line, "X COUNTERS %" PRIu64 " %" PRIu64 " %" PRIu64, counts[STEP_LOAD],
                        counts[STEP_STORE], counts[STEP_MODIFY]);
        return true;
    }
    case EVENT_PAGES:
        g_string_printf(line, "X PAGES %" PRIu64, ((const PagesEvent *)payload)->count);
        return true;
    case EVENT_END:
        g_string_printf(line, "X END %u", process->pid);
        return true;
    default:
        return false;
    }
}

bool text_spell_event(GString *line, const Process *process, const Heap *heap, const Event *event)
{
    g_string_truncate(line, 0);
    if (event->kind == EVENT_BLOCK)
        spell_block_event(line, process->tables, heap, *(const BlockEvent *)event_payload(event));
    else if (spell_event(line, process, event))
        g_string_append_printf(line, " at %" PRIu64, process->instructions);
    return line->len;
}
