analysis_sources = \
	gleipnir/analysis/cores.c \
	gleipnir/analysis/cores.h \
	gleipnir/analysis/groups.h \
	gleipnir/analysis/owners.h \
	gleipnir/analysis/packing.c \
	gleipnir/analysis/packing.h \
	gleipnir/analysis/schedule.c \
	gleipnir/analysis/schedule.h \
	gleipnir/analysis/spill.c \
	gleipnir/analysis/spill.h \
	gleipnir/analysis/stage.h \
	gleipnir/analysis/stream.h
