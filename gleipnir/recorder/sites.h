/* Gives each chain of calls that allocates a site, and the type that its blocks have. */
#ifndef GLEIPNIR_RECORDER_SITES_H
#define GLEIPNIR_RECORDER_SITES_H

#include "recorder/program.h"

typedef struct Sites Sites;

/* `depth` says which caller is the site, from 1; 0 means the first that is the user's own. */
Sites *sites_new(Program *program, Tables *tables, uint32_t depth);

CallerAnswer sites_extend_chain(Sites *sites, const CallerMessage *caller);

/* The dynamic loader's own blocks are not reported. */
bool sites_is_loader(const Sites *sites, uint32_t chain);

/* Types a block as a Fortran array. Fails unless the bounds account for it exactly. */
bool sites_type_array(Sites *sites, const ArrayMessage *array, BlockEvent *block);

/* Sets the variable and instance of a new block. `name` replaces the site's, unless it is 0. */
void sites_identify(Sites *sites, uint32_t chain, Storage storage, StringId name,
                    BlockEvent *block);

/* The same for a block like `model`, which may be 0, under a name that the user gave. */
void sites_rename(Sites *sites, uint32_t model, Storage storage, StringId name, BlockEvent *block);

#endif
