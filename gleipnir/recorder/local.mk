recorder_sources = \
	gleipnir/recorder/allocations.c \
	gleipnir/recorder/allocations.h \
	gleipnir/recorder/amd64.c \
	gleipnir/recorder/amd64.h \
	gleipnir/recorder/counters.c \
	gleipnir/recorder/counters.h \
	gleipnir/recorder/disk_space.c \
	gleipnir/recorder/disk_space.h \
	gleipnir/recorder/fault_report.c \
	gleipnir/recorder/fault_report.h \
	gleipnir/recorder/link.c \
	gleipnir/recorder/link.h \
	gleipnir/recorder/page_frames.c \
	gleipnir/recorder/page_frames.h \
	gleipnir/recorder/program.c \
	gleipnir/recorder/program.h \
	gleipnir/recorder/protocol.h \
	gleipnir/recorder/recorder.c \
	gleipnir/recorder/recorder.h \
	gleipnir/recorder/sites.c \
	gleipnir/recorder/sites.h \
	gleipnir/recorder/text_sink.c \
	gleipnir/recorder/text_sink.h \
	gleipnir/recorder/trace_file.c \
	gleipnir/recorder/trace_file.h \
	gleipnir/recorder/watched.c \
	gleipnir/recorder/watched.h
