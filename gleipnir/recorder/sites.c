#include "recorder/sites.h"

#include <inttypes.h>

#include "names/typing.h"

typedef enum {
    FITS_NOT,
    FITS_ONE,
    FITS_MANY,
    FIT_COUNT
} Fit;

typedef struct {
    uint32_t depth;
    bool is_loader;
    bool is_pool;
    bool has_site;      /* else `site` is only the best so far */
    bool carries_block; /* every function so far returns the block as it got it */
    bool is_irregular;  /* a block's size has not fitted the type, which is then only a header */
    StringId site;
    SourceLine source;
    Pointee pointee;
    uint64_t descriptor_store;
    uint32_t variables[FIT_COUNT];
} Chain;

struct Sites {
    Program *program;
    Tables *tables;
    uint32_t depth;
    GArray *chains;
    GArray *instance_counts; /* by the site's name */
};

Sites *sites_new(Program *program, Tables *tables, uint32_t depth)
{
    Sites *sites = g_new(Sites, 1);
    *sites = (Sites){program, tables, depth, g_array_new(FALSE, FALSE, sizeof(Chain)),
                     g_array_new(FALSE, TRUE, sizeof(uint32_t))};
    g_array_append_vals(sites->chains, &(Chain){.carries_block = true}, 1);
    return sites;
}

static bool is_standard_library(const char *file_name)
{
    static const char *const prefixes[] = {
        "libc.so",     "libc-2",  "libm.so", "libpthread",  "libstdc++",   "libc++",  "libgcc_s",
        "libgfortran", "libgomp", "libomp",  "libjemalloc", "libtcmalloc", "ld-linux"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(file_name, prefixes[i]))
            return true;
    return false;
}

/* `<file>_<line>`; without a line, `<object>_0x<offset>`. */
static void set_site(Sites *sites, Chain *chain, SourceLine source, const Object *object,
                     uint64_t pc)
{
    StringId path = source.line ? source.file : object->path;
    g_autofree char *base =
        path ? g_path_get_basename(tables_string(sites->tables, path)) : g_strdup("code");
    g_autofree char *name = source.line ? g_strdup_printf("%s_%u", base, source.line)
                                        : g_strdup_printf("%s_0x%" PRIx64, base, pc - object->bias);
    chain->site = tables_intern(sites->tables, g_strdelimit(name, ".", '_'));
    chain->source = source;
}

static void take_type(const Tables *tables, Chain *chain, const AllocationUse *use)
{
    if (chain->carries_block && !chain->pointee.type) {
        chain->pointee = use->pointee;
        chain->descriptor_store = use->descriptor_store;
    } else if (chain->carries_block && use->pointee.name &&
               tables->types.rows[use->pointee.type].size ==
                   tables->types.rows[chain->pointee.type].size) {
        chain->pointee.name = use->pointee.name;
    }
    chain->carries_block &= use->returns_block;
}

CallerAnswer sites_extend_chain(Sites *sites, const CallerMessage *caller)
{
    Chain chain = g_array_index(sites->chains, Chain, caller->inner);
    chain.depth++;
    memset(chain.variables, 0, sizeof chain.variables);

    DebugInfo *info = program_debug_info_at(sites->program, caller->pc, &EXTENT_ALL);
    Object object = sites->tables->objects.rows[info ? debuginfo_object(info) : 0];
    g_autofree char *file_name = g_path_get_basename(tables_string(sites->tables, object.path));
    bool is_library = is_standard_library(file_name);
    chain.is_loader |= chain.depth == 1 && g_str_has_prefix(file_name, "ld-linux");
    AllocationUse use = {0};
    if (info && (!is_library || sites->depth))
        use = debuginfo_allocation_at(info, caller->pc);
    take_type(sites->tables, &chain, &use);

    /* In a file with DWARF, code without any is the C library, linked statically. */
    bool is_users =
        use.site.line || (info ? !is_library && !debuginfo_has_dwarf(info) : chain.depth == 1);
    bool is_site = sites->depth ? chain.depth == sites->depth : is_users;
    if (!chain.has_site &&
        (is_site || sites->depth || !chain.site || (use.innermost.line && !chain.source.line)))
        set_site(sites, &chain, use.site.line && !sites->depth ? use.site : use.innermost, &object,
                 caller->pc);
    chain.is_pool |= info && !is_library && !is_users && !use.returns_block;
    chain.has_site |= is_site;

    /* A wrapper's caller may know the type, even if the wrapper was asked for as the site. */
    bool is_final = chain.is_loader || (chain.has_site && (is_users || !chain.carries_block));
    g_array_append_val(sites->chains, chain);
    return (CallerAnswer){sites->chains->len - 1, is_final, chain.descriptor_store};
}

bool sites_is_loader(const Sites *sites, uint32_t chain)
{
    return g_array_index(sites->chains, Chain, chain).is_loader;
}

static Fit fit_of(const Tables *tables, Chain *chain, uint64_t size)
{
    const Type *type = &tables->types.rows[chain->pointee.type];
    if (!type->size || !size)
        return FITS_NOT;
    if (size == type->size || type_is_flexible(tables, chain->pointee.type))
        return chain->is_irregular ? FITS_NOT : FITS_ONE;
    /* A buffer of numbers may have some slack. */
    if (type->kind == TYPE_SCALAR)
        return FITS_MANY;
    chain->is_irregular |= size % type->size != 0;
    return chain->is_irregular ? FITS_NOT : FITS_MANY;
}

static void count_instance(Sites *sites, BlockEvent *block)
{
    StringId site = sites->tables->variables.rows[block->variable].name;
    if (site >= sites->instance_counts->len)
        g_array_set_size(sites->instance_counts, site + 1);
    block->instance = g_array_index(sites->instance_counts, uint32_t, site)++;
}

void sites_rename(Sites *sites, uint32_t model, Storage storage, StringId name, BlockEvent *block)
{
    Variable variable = sites->tables->variables.rows[model];
    variable.name = name;
    variable.storage = storage;
    block->variable = program_add_variable_once(sites->program, &variable);
    count_instance(sites, block);
}

bool sites_type_array(Sites *sites, const ArrayMessage *array, BlockEvent *block)
{
    Pointee element = g_array_index(sites->chains, Chain, array->chain).pointee;
    uint64_t size = sites->tables->types.rows[element.type].size;
    for (uint32_t i = 0; i < array->rank; i++)
        if (__builtin_mul_overflow(size, array->lengths[i], &size))
            return false;
    if (size != block->size)
        return false;

    Variable variable = sites->tables->variables.rows[block->variable];
    variable.root = element.name;
    variable.type = element.type;
    /* The slowest dimension is left open, so that arrays that differ only there share rows. */
    for (uint32_t i = 0; i < array->rank; i++)
        variable.type = program_array_of(
            sites->program, variable.type, TYPE_FORTRAN | (i ? TYPE_HAS_INNER_DIMENSION : 0),
            (int64_t)array->lower_bounds[i], i + 1 < array->rank ? array->lengths[i] : 0);
    block->variable = program_add_variable_once(sites->program, &variable);
    return true;
}

static uint32_t add_variable(Sites *sites, const Chain *chain, Storage storage, Variable variable)
{
    variable.name = chain->site;
    variable.storage = storage;
    variable.file = chain->source.file;
    variable.is_pool = chain->is_pool;
    variable.line = chain->source.line;
    return program_add_variable_once(sites->program, &variable);
}

static uint32_t variable_of(Sites *sites, Chain *chain, Storage storage, const BlockEvent *block)
{
    Fit fit = chain->descriptor_store ? FITS_NOT : fit_of(sites->tables, chain, block->size);
    if (!chain->variables[fit]) {
        Variable variable = {0};
        if (fit != FITS_NOT)
            variable = program_variable_for(sites->program, chain->pointee);
        variable.size = fit == FITS_ONE ? sites->tables->types.rows[chain->pointee.type].size : 0;
        chain->variables[fit] = add_variable(sites, chain, storage, variable);
    }
    return chain->variables[fit];
}

void sites_identify(Sites *sites, uint32_t chain, Storage storage, StringId name, BlockEvent *block)
{
    block->variable =
        variable_of(sites, &g_array_index(sites->chains, Chain, chain), storage, block);
    if (name)
        sites_rename(sites, block->variable, storage, name, block);
    else
        count_instance(sites, block);
}
