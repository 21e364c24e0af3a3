/* A label is the end of a text line, from the kind on: ` GS cells[2].links[0]` and the newline.
 * It is spelled once, with gaps for its indexes, and then serves every element of its arrays. */
#ifndef GLEIPNIR_NAMES_LABELS_H
#define GLEIPNIR_NAMES_LABELS_H

#include "names/digits.h"
#include "names/path.h"
#include "names/replay.h"

/* Longer names are cut, so that a line always fits the output's slack. */
enum {
    MAX_NAME_BYTES = 16 * 1024,
    MAX_LABEL_BYTES = MAX_NAME_BYTES + 4096, /* with its indexes */
    TEXT_PADDING = 32
};

typedef struct {
    uint64_t start; /* the offsets that lead to this array */
    uint64_t span;
    uint64_t origin;
    uint64_t stride;
    uint64_t reciprocal; /* 2^63 / stride, rounded up */
    int64_t lower_bound;
    bool is_printed_later;    /* Fortran's outer dimensions follow the inner ones */
    uint32_t following_bytes; /* the text after the n-th index from the left */
} LabelArray;

typedef struct {
    uint32_t variable;
    uint8_t typing;
    char block_kind;      /* H or M, for a block */
    uint32_t site_bytes;  /* a block's text starts with ` site.` */
    uint64_t offset_mask; /* the path's offset is the access's, or a fixed one */
    uint64_t fixed_offset;
    uint32_t array_count;
    uint32_t leading_bytes;
    uint64_t start; /* the offsets within the last element that fit */
    uint64_t span;
    const char *text; /* followed by TEXT_PADDING readable bytes */
    LabelArray arrays[];
} Label;

typedef struct Labels Labels;

Labels *labels_new(const Tables *tables);
void labels_free(Labels *labels);

/* The label that fits this access, and others of its size. It lasts until labels_trim() says so. */
const Label *labels_find(Labels *labels, const Access *access);

/* The path that the access's label spells. Returns the type that it starts from, or 0. The path of
 * an access that is typed by its pointer does not depend on the access's offset. */
uint32_t label_path(const Tables *tables, const Access *access, Path *path);

/* Drops every label if they take too much memory, and returns whether it did. */
bool labels_trim(Labels *labels);

/* Appends a name or mark with whitespace, control bytes and % written as %20 and the like. */
void append_escaped(GString *text, const char *name);

/* Copies in whole blocks, so it reads and writes up to TEXT_PADDING bytes too many. */
static inline char *put_padded(char *out, const char *text, size_t length)
{
    memcpy(out, text, TEXT_PADDING);
    for (size_t done = TEXT_PADDING; G_UNLIKELY(done < length); done += TEXT_PADDING)
        memcpy(out + done, text + done, TEXT_PADDING);
    return out + length;
}

static inline char *put_index(char *out, int64_t index, const char **text, const LabelArray **gap)
{
    out = put_padded(put_decimal(out, index), *text, (*gap)->following_bytes);
    *text += (*gap)++->following_bytes;
    return out;
}

/* The label was made for the access's site. Returns NULL if it does not fit this access. */
G_ALWAYS_INLINE static inline char *label_put(char *out, const Label *label, const Access *access)
{
    if (G_UNLIKELY(label->variable != access->variable))
        return NULL;
    uint64_t offset = access->offset;
    const char *text = label->text;
    if (label->block_kind) {
        if (G_UNLIKELY(label->typing != access->typing))
            return NULL;
        memcpy(out, (char[]){' ', label->block_kind, '-', 0}, 4);
        out = put_padded(put_decimal(out + 3, access->instance), text, label->site_bytes);
        out = put_decimal(out, (int64_t)offset);
        text += label->site_bytes;
        offset = (offset & label->offset_mask) + label->fixed_offset;
    }
    int64_t waiting[MAX_PATH_PARTS];
    unsigned waiting_count = 0;
    const LabelArray *gap = label->arrays;
    out = put_padded(out, text, label->leading_bytes);
    text += label->leading_bytes;
    for (const LabelArray *array = gap, *end = gap + label->array_count; array < end; array++) {
        if (G_UNLIKELY(offset - array->start >= array->span))
            return NULL;
        offset -= array->origin;
        /* Exact for 31-bit operands, and several times faster than dividing. */
        uint64_t index = G_LIKELY((offset | array->stride) <= INT32_MAX)
                             ? (uint64_t)((__uint128_t)array->reciprocal * (offset + offset) >> 64)
                             : offset / array->stride;
        offset -= index * array->stride;
        index += array->lower_bound;
        if (G_UNLIKELY(array->is_printed_later)) {
            waiting[waiting_count++] = (int64_t)index;
            continue;
        }
        out = put_index(out, (int64_t)index, &text, &gap);
        while (G_UNLIKELY(waiting_count))
            out = put_index(out, waiting[--waiting_count], &text, &gap);
    }
    return G_LIKELY(offset - label->start < label->span) ? out : NULL;
}

#endif
