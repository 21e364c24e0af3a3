/* Reports the files that the program maps and unmaps. */
#ifndef GLEIPNIR_TOOL_MAPPINGS_H
#define GLEIPNIR_TOOL_MAPPINGS_H

void mappings_register(void);

#endif
