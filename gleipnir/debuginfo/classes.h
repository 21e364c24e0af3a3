/* C++ compilers describe many a class in only one unit, and merely declare it in the others. */
#ifndef GLEIPNIR_DEBUGINFO_CLASSES_H
#define GLEIPNIR_DEBUGINFO_CLASSES_H

#include "debuginfo/reader.h"

/* Looks in the units that hold the class's member functions. Templates and classes within classes
 * are not found. */
DieRef classes_find_definition(Reader *reader, const Die *declaration);

/* The size of a string or stream of the standard library; 0 for any other class. */
uint64_t classes_standard_size(Reader *reader, const Die *declaration);

#endif
