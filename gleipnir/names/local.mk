names_sources = \
	gleipnir/names/digits.c \
	gleipnir/names/digits.h \
	gleipnir/names/labels.c \
	gleipnir/names/labels.h \
	gleipnir/names/locate.c \
	gleipnir/names/locate.h \
	gleipnir/names/namer.c \
	gleipnir/names/namer.h \
	gleipnir/names/path.c \
	gleipnir/names/path.h \
	gleipnir/names/replay.c \
	gleipnir/names/replay.h \
	gleipnir/names/schedule_lines.c \
	gleipnir/names/schedule_lines.h \
	gleipnir/names/text_writer.c \
	gleipnir/names/text_writer.h \
	gleipnir/names/typing.c \
	gleipnir/names/typing.h
