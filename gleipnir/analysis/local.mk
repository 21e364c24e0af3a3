analysis_sources = \
	gleipnir/analysis/groups.h \
	gleipnir/analysis/owners.h \
	gleipnir/analysis/schedule.h \
	gleipnir/analysis/stage.h \
	gleipnir/analysis/stream.h
