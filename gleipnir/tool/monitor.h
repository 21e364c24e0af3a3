/* Takes commands from outside the program, through vgdb or GDB's `monitor`. */
#ifndef GLEIPNIR_TOOL_MONITOR_H
#define GLEIPNIR_TOOL_MONITOR_H

void monitor_register(void);

#endif
