cache_sources = \
	gleipnir/cache/coherence.c \
	gleipnir/cache/coherence.h \
	gleipnir/cache/config.h \
	gleipnir/cache/dinero.c \
	gleipnir/cache/dinero.h \
	gleipnir/cache/entrance.c \
	gleipnir/cache/entrance.h \
	gleipnir/cache/geometry.c \
	gleipnir/cache/geometry.h \
	gleipnir/cache/hierarchy.c \
	gleipnir/cache/hierarchy.h \
	gleipnir/cache/host.c \
	gleipnir/cache/host.h \
	gleipnir/cache/level.c \
	gleipnir/cache/level.h \
	gleipnir/cache/notation.c \
	gleipnir/cache/notation.h \
	gleipnir/cache/plan.c \
	gleipnir/cache/plan.h \
	gleipnir/cache/reference.h \
	gleipnir/cache/sets.c \
	gleipnir/cache/sets.h \
	gleipnir/cache/shadow.c \
	gleipnir/cache/shadow.h \
	gleipnir/cache/tables.c \
	gleipnir/cache/tables.h
