/* Where the traces go of the images that follow a fork or an exec. */
#ifndef GLEIPNIR_TOOL_LATER_IMAGES_H
#define GLEIPNIR_TOOL_LATER_IMAGES_H

#include "tool/core.h"

/* Their --gleipnir-out-file, which the caller frees. It is absolute and names no variable, so it
 * means the same in any folder and environment. It has a %p, unless it is /dev/null. */
HChar *later_images_pattern(void);

/* Adds the options for the tool that follows an exec. */
void later_images_prepare_exec(void);

#endif
