#include "classes.h"

shapes::Keyed::~Keyed() = default;
