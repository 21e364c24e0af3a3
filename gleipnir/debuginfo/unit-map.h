/* Finds the unit that describes an address, reading as few units as it can. */
#ifndef GLEIPNIR_DEBUGINFO_UNIT_MAP_H
#define GLEIPNIR_DEBUGINFO_UNIT_MAP_H

#include "debuginfo/reader.h"

typedef struct UnitMap UnitMap;

UnitMap *unit_map_new(const Reader *reader);
void unit_map_free(UnitMap *map);

/* The unit with the entries for the code at pc, or NULL. Narrows around, if given, to code with
 * the same answer. */
Unit *unit_map_find_code(UnitMap *map, uint64_t pc, Extent *around);

/* Calls visit with each place that may define a static or thread-local variable at address, until
 * it returns true. The place is a byte of the entry, or has offset 0 if only the unit is known. */
typedef bool DefinitionVisitor(DieRef place, void *context);
bool unit_map_find_data(UnitMap *map, Storage storage, uint64_t address, DefinitionVisitor *visit,
                        void *context);

#endif
