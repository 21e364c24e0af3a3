/* Has the recorder explain a fault that ends the program. Valgrind's own message has no source
 * lines, since its DWARF reader is linked out. */
#ifndef GLEIPNIR_TOOL_FAULTS_H
#define GLEIPNIR_TOOL_FAULTS_H

#include "tool/core.h"

/* The program handles the last signal itself. */
void faults_forget(void);

/* The process is ending, perhaps because this thread has faulted. */
void faults_explain(ThreadId tid);

#endif
