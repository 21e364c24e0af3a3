reader_text_sources = \
	gleipnir/reader/input.c
