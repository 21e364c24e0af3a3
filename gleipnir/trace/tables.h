/* What a trace knows about its program: code, functions, variables and types.
 *
 * Tables only grow, and a row is final once the call that added it returns. Rows hold integers
 * alone and refer to each other by index. Row 0 of every table is all zeros and means "none".
 * A pointer to a row lasts until its table grows. All addresses are run-time addresses.
 */
#ifndef GLEIPNIR_TRACE_TABLES_H
#define GLEIPNIR_TRACE_TABLES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "trace/code.h"

typedef uint32_t StringId;

/* A loaded executable or shared library. */
typedef struct {
    StringId path;
    StringId build_id; /* lower-case hex */
    uint64_t bias;     /* run-time address minus link-time address */
    uint64_t start;    /* all loadable segments lie in [start, end) */
    uint64_t end;
    uint64_t tls_size; /* its thread-local block, rounded up to the block's alignment */
    /* The sections .data and .bss, which hold variables and nothing else. */
    uint64_t data_start;
    uint64_t data_size;
    uint64_t bss_start;
    uint64_t bss_size;
} Object;

typedef enum {
    TYPE_SCALAR, /* anything that a path does not enter: numbers, enums, pointers */
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_ARRAY, /* one dimension; int a[2][3] is an array of 2 arrays of 3 */
} TypeKind;

enum {
    /* Spelled as in Fortran: a%x and a(3,2). */
    TYPE_FORTRAN = 1,
    /* With TYPE_FORTRAN: the element is the next faster dimension of the same array. */
    TYPE_HAS_INNER_DIMENSION = 2,
};

/* Typedefs and qualifiers are looked through. A type's element and member types precede it. */
typedef struct {
    uint32_t kind;
    uint32_t flags;
    StringId name;       /* the tag, else the typedef that names it, else none */
    uint32_t element;    /* arrays; its size is the stride */
    uint64_t size;       /* 0 for an array of unknown length */
    int64_t lower_bound; /* arrays */
    uint32_t first_member;
    uint32_t member_count; /* members are consecutive rows, in order of bit_offset */
    /* Structs and unions only, if the debug information says. */
    StringId file;
    uint32_t line;
    uint32_t alignment; /* only where the source asks for one */
} Type;

typedef struct {
    StringId name; /* none for an anonymous member or a base class */
    uint32_t type;
    uint64_t bit_offset;
    uint32_t bit_size;    /* 0 unless it is a bit-field */
    StringId declaration; /* in C or C++, with an @ for the name: "const char *@[4]" */
    uint32_t alignment;   /* only where the source asks for one */
} Member;

typedef enum {
    STORAGE_LOCAL,
    STORAGE_STATIC,
    STORAGE_THREAD,
    /* For these two, `name` is the site and `root` starts the path. The type, if any, is an array
     * of unknown length; `size` is 0, or its element's if the block is one object. */
    STORAGE_HEAP,
    STORAGE_MAPPING,
    STORAGE_POINTEE, /* what an instruction's pointer points to; it has a root and such a type */
    STORAGE_NAMED_GLOBAL, /* a range that the program has named */
    STORAGE_COUNT,
} Storage;

typedef struct {
    StringId name;
    uint32_t type; /* none if only an ELF symbol describes it */
    uint32_t storage;
    StringId file; /* of the declaration */
    uint32_t line;
    uint32_t object;  /* static and thread-local variables */
    uint64_t address; /* static: its address; thread-local: its offset in the object's block */
    uint64_t size;    /* 0 for a local whose size is known only at run time */
    StringId root;
    uint32_t is_pool; /* a block that its allocating function hands out in pieces */
} Variable;

static inline bool variable_is_block(const Variable *variable)
{
    return variable->storage == STORAGE_HEAP || variable->storage == STORAGE_MAPPING;
}

enum {
    /* The variable only passes through this place, as a location list says. Such a range of
     * code begins after the store that fills the place. */
    PLACE_TRANSIENT = 1,
    /* The count slot holds the address at which the place ends, and there is no size. */
    PLACE_HAS_END = 2,
};

/* Where a local variable, or a piece of one, lies while its function runs [pc_start, pc_end). */
typedef struct {
    uint32_t variable;
    uint32_t flags;
    uint64_t pc_start;
    uint64_t pc_end;
    uint32_t base_slot;  /* offset counts from the value captured in this slot; 0: from the CFA */
    uint32_t count_slot; /* if not 0, the size is size * (this slot's low half + count_bias) */
    int64_t count_bias;
    int64_t offset;
    uint64_t size;
    uint64_t piece_offset; /* which byte of the variable comes first */
} Place;

/* A value that the tool records just before the instruction at pc runs. It stays in a slot of the
 * running frame until it is captured again. A place whose slot is still empty names nothing. */
typedef struct {
    uint64_t pc;
    uint32_t slot;      /* from 1, within the function */
    uint32_t reg;       /* DWARF number of a general register, 0 to 15 */
    int64_t offset;     /* the value is reg + offset, */
    uint32_t load_size; /* or, if this is 4 or 8, the stack word there, zero-extended */
    uint32_t steady;    /* reg has this same value at every call that the function makes later */
} Capture;

typedef struct {
    StringId name; /* qualified, without parameters; may hold spaces */
    uint32_t object;
    uint32_t first_place; /* places and captures are consecutive rows */
    uint32_t place_count;
    uint32_t first_capture;
    uint32_t capture_count;
} Function;

typedef struct {
    StringId file;
    uint32_t line;
} SourceLine;

typedef struct {
    uint64_t address;
    uint32_t function;
    SourceLine source;
    /* Its operand is at the pointer plus the offset plus, unless that is 0, a multiple of the
     * stride. */
    uint32_t pointer; /* a variable, or none */
    uint32_t pointer_stride;
    int64_t pointer_offset;
    uint8_t length; /* 0 for a call that is known only from unwinding the stack */
    uint8_t bytes[MAX_INSTRUCTION_BYTES];
} Instruction;

/* A run of code with one entry and several exits. Its steps and exits are consecutive rows. */
typedef struct {
    uint32_t first_step;
    uint32_t step_count;
    uint32_t first_exit;
    uint32_t exit_count;
} Block;

/* Row type, then the name of its table. */
#define FOR_EACH_TABLE(X)                                                                          \
    X(Object, objects)                                                                             \
    X(Type, types)                                                                                 \
    X(Member, members)                                                                             \
    X(Variable, variables)                                                                         \
    X(Place, places)                                                                               \
    X(Capture, captures)                                                                           \
    X(Function, functions)                                                                         \
    X(Instruction, instructions)                                                                   \
    X(Step, steps)                                                                                 \
    X(Exit, exits)                                                                                 \
    X(Block, blocks)

/* For each table: tables->types.rows[id], tables->types.count, and tables_add_types(). */
typedef struct {
#define X(Row, table)                                                                              \
    struct {                                                                                       \
        Row *rows;                                                                                 \
        uint32_t count;                                                                            \
        GArray *storage;                                                                           \
    }(table);
    FOR_EACH_TABLE(X)
#undef X
    GPtrArray *strings;
    GHashTable *string_ids;
} Tables;

typedef struct {
#define X(Row, table) uint32_t(table);
    FOR_EACH_TABLE(X)
#undef X
    uint32_t strings;
} TableSizes;

#define ONE_ROW(Row, table) 1,
#define EMPTY_TABLE_SIZES ((TableSizes){FOR_EACH_TABLE(ONE_ROW) 1})

Tables *tables_new(void);
void tables_free(Tables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tables, tables_free)

TableSizes tables_sizes(const Tables *tables);

/* For a decoder, which fills rows in place and takes them back if they are unsound. It can only
 * drop strings. */
void tables_resize(Tables *tables, const TableSizes *sizes);

/* Appends a copy of the row and returns its index. */
#define X(Row, table) uint32_t tables_add_##table(Tables *tables, const Row *row);
FOR_EACH_TABLE(X)
#undef X

/* NULL and "" give 0. */
StringId tables_intern(Tables *tables, const char *text);

/* Lasts as long as the tables; 0 gives "". */
static inline const char *tables_string(const Tables *tables, StringId id)
{
    return g_ptr_array_index(tables->strings, id);
}

#endif
