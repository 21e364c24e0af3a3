/* The options that put threads on cores: --cores, --quantum and --order. */
#ifndef GLEIPNIR_CLI_SCHEDULE_OPTIONS_H
#define GLEIPNIR_CLI_SCHEDULE_OPTIONS_H

#include "analysis/schedule.h"
#include "cli/command.h"

extern const GOptionEntry schedule_options[];

/* From the parsed options. A bad value is bad usage. */
ScheduleOptions schedule_choice(void);

#endif
