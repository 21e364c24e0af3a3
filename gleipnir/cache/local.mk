cache_sources = \
	gleipnir/cache/config.h \
	gleipnir/cache/geometry.h \
	gleipnir/cache/hierarchy.h \
	gleipnir/cache/reference.h
