cache_sources = \
	gleipnir/cache/config.h \
	gleipnir/cache/geometry.c \
	gleipnir/cache/geometry.h \
	gleipnir/cache/hierarchy.h \
	gleipnir/cache/host.c \
	gleipnir/cache/host.h \
	gleipnir/cache/notation.c \
	gleipnir/cache/notation.h \
	gleipnir/cache/plan.c \
	gleipnir/cache/plan.h \
	gleipnir/cache/reference.h
