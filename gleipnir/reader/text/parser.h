/* Turns whole lines of one format into a batch. To add a format, define a TextFormat and list it in
 * detect.c. */
#ifndef GLEIPNIR_READER_TEXT_PARSER_H
#define GLEIPNIR_READER_TEXT_PARSER_H

#include "reader/source.h"
#include "reader/text/symbols.h"

enum {
    BATCH_RECORDS = 512, /* a batch and its lines stay in the first-level cache */
    DIN_SITE_SIZES = 65,
};

typedef enum {
    PAUSE_BATCH_DONE, /* it is full, or another thread runs */
    PAUSE_OUT_OF_LINES,
    PAUSE_AT_STOP,
    PAUSE_OTHER_LINE, /* the next line is no record */
} Pause;

typedef enum {
    LINE_IGNORED,
    LINE_EVENT,
    LINE_BAD,
    LINE_FOREIGN, /* nothing like a record: a banner above the data, and bad anywhere else */
    LINE_PREFIX,  /* the line proper starts further on */
} LineKind;

/* Of Gleipnir's text. */
typedef enum {
    DIALECT_UNKNOWN, /* an excerpt without its first line */
    DIALECT_OURS_OR_EARLY,
    DIALECT_OURS,
    DIALECT_EARLY,
    DIALECT_LATER,
} Dialect;

typedef struct Parser Parser;

typedef struct {
    const char *name;
    const char *grammar;  /* of a record, for messages */
    const char *comment;  /* how the format's own remarks start, or NULL */
    bool is_unmistakable; /* one record proves the format */
    Pause (*read_records)(Parser *parser);
    /* For the line at parser->at, which is no record. Moves that on only for LINE_PREFIX. */
    LineKind (*classify)(Parser *parser, Span line);
} TextFormat;

extern const TextFormat gleipnir_format, lackey_format, din_format, extended_din_format;

struct Parser {
    const TextFormat *format;
    TraceFacts *facts;
    Symbols symbols;
    bool with_instructions;

    const char *at; /* [at, end) holds whole lines */
    const char *end;
    uint64_t lines; /* before `at`, as are the instructions */
    uint64_t instructions;
    uint64_t stop;

    const char *problem; /* with the last line; NULL if it does not even start like a record */
    GString *event;
    uint64_t instruction; /* the address of the running one, or 0 */
    uint32_t line_thread;
    Dialect dialect;
    bool has_begun;
    bool is_in_epilogue; /* the records are over, and whatever follows is ignored */
    uint32_t din_sites[4][DIN_SITE_SIZES];

    uint32_t thread;
    size_t count;
    gleipnir_access accesses[BATCH_RECORDS];
    Span labels[BATCH_RECORDS]; /* in the lines themselves, or in respelled_labels */
    GStringChunk *respelled_labels;
};

Parser *parser_new(const TextFormat *format, Tables *tables, TraceFacts *facts);
void parser_free(Parser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parser, parser_free)

void parser_start_batch(Parser *parser);

/* After PAUSE_OTHER_LINE: moves past the line. Never returns LINE_FOREIGN once data has begun. */
LineKind parser_take_other_line(Parser *parser);

/* Whether the text, which needs no newline, is blank, a comment or part of the epilogue. */
bool parser_ignores(const Parser *parser, Span line);

/* LINE_BAD if the line at parser->at looks like a damaged record, else LINE_FOREIGN. */
LineKind bad_or_foreign(const Parser *parser);

#define BAD_ADDRESS "the address is no hexadecimal number of up to 16 digits"
#define BAD_SIZE "the size is missing or not between 1 and 65535"
#define BAD_END "the line goes on after its last field, or holds a control byte"

ALWAYS_INLINE const char *reject(Parser *parser, const char *problem)
{
    parser->problem = problem;
    return NULL;
}

/* Takes L, S, M or I, in either case, and the blanks around it. */
ALWAYS_INLINE bool take_operation(const char **at, uint8_t *kind)
{
    static const uint8_t kinds_plus_1[256] = {
        ['L'] = 1, ['l'] = 1, ['S'] = 2, ['s'] = 2, ['M'] = 3, ['m'] = 3, ['I'] = 4, ['i'] = 4};
    *at = skip_blanks(*at);
    *kind = kinds_plus_1[(uint8_t) * (*at)++] - 1;
    return *kind <= GLEIPNIR_INSTRUCTION && take_blanks(at);
}

ALWAYS_INLINE bool is_valid_size(uint64_t size)
{
    return size - 1 < UINT16_MAX;
}

/* Returns NULL through reject() if the line is no record. It may be asked about the same line
 * again. */
typedef const char *RecordParser(Parser *parser, const char *line, gleipnir_access *access,
                                 Span *label);

/* The body of every read_records(), compiled with the format's RecordParser inside it. */
ALWAYS_INLINE Pause read_records_with(Parser *parser, RecordParser *parse, size_t usual_width,
                                      bool has_threads)
{
    const char *at = parser->at;
    const char *end = parser->end;
    size_t count = parser->count;
    uint64_t lines = parser->lines;
    uint64_t instructions = parser->instructions;
    Pause pause = PAUSE_OUT_OF_LINES;
    while (at < end) {
        /* Found apart from the fields, so that the processor can start on the next line early. */
        const char *next = next_line(at, usual_width);
        if (G_UNLIKELY(!parse(parser, at, &parser->accesses[count], &parser->labels[count]))) {
            pause = PAUSE_OTHER_LINE;
            break;
        }
        bool is_instruction = parser->accesses[count].kind == GLEIPNIR_INSTRUCTION;
        if (G_UNLIKELY(instructions + is_instruction > parser->stop)) {
            pause = PAUSE_AT_STOP;
            break;
        }
        if (has_threads && G_UNLIKELY(parser->line_thread != parser->thread)) {
            if (count) {
                pause = PAUSE_BATCH_DONE;
                break;
            }
            parser->thread = parser->line_thread;
        }
        at = next;
        lines++;
        instructions += is_instruction;
        count += !is_instruction | parser->with_instructions;
        if (G_UNLIKELY(count == BATCH_RECORDS)) {
            pause = PAUSE_BATCH_DONE;
            break;
        }
    }
    parser->has_begun |= lines != parser->lines;
    parser->facts->has_instructions |= instructions || pause == PAUSE_AT_STOP;
    parser->at = at;
    parser->count = count;
    parser->lines = lines;
    parser->instructions = instructions;
    return pause;
}

#endif
