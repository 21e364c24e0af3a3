/* Says where a fault that ends the program lies: its source line, and the variable nearest to it.
 */
#ifndef GLEIPNIR_RECORDER_FAULT_REPORT_H
#define GLEIPNIR_RECORDER_FAULT_REPORT_H

#include "recorder/allocations.h"
#include "recorder/link.h"

void report_fault(Link *link, Program *program, const Allocations *allocations,
                  const FaultMessage *fault);

#endif
