/* The parts of the program whose main() is in main.c. */
#ifndef PARTS_H
#define PARTS_H

void check_globals(void);
void check_locals(void);
void check_members(void);

/* library.c, which is sometimes a shared library. */
extern long exported[4];
void check_library(const int *callers_local);

#endif
