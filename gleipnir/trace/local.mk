trace_sources = \
	gleipnir/trace/code.h \
	gleipnir/trace/events.h \
	gleipnir/trace/extent.h \
	gleipnir/trace/output.c \
	gleipnir/trace/output.h \
	gleipnir/trace/process.c \
	gleipnir/trace/process.h \
	gleipnir/trace/regions.c \
	gleipnir/trace/regions.h \
	gleipnir/trace/sink.h \
	gleipnir/trace/stack.c \
	gleipnir/trace/stack.h \
	gleipnir/trace/tables.c \
	gleipnir/trace/tables.h
