reader_sources = \
	gleipnir/reader/binary_source.c \
	gleipnir/reader/binary_source.h \
	gleipnir/reader/chunks.c \
	gleipnir/reader/chunks.h \
	gleipnir/reader/input.c \
	gleipnir/reader/input.h \
	gleipnir/reader/intervals.c \
	gleipnir/reader/intervals.h \
	gleipnir/reader/playback.c \
	gleipnir/reader/playback.h \
	gleipnir/reader/reader.c \
	gleipnir/reader/sections.c \
	gleipnir/reader/sections.h \
	gleipnir/reader/source.h \
	gleipnir/reader/stored_heap.c \
	gleipnir/reader/stored_heap.h \
	gleipnir/reader/stored_variables.c \
	gleipnir/reader/stored_variables.h
