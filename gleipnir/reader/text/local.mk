reader_text_sources = \
	gleipnir/reader/text/detect.c \
	gleipnir/reader/text/detect.h \
	gleipnir/reader/text/din.c \
	gleipnir/reader/text/gleipnir_text.c \
	gleipnir/reader/text/label.c \
	gleipnir/reader/text/label.h \
	gleipnir/reader/text/lackey.c \
	gleipnir/reader/text/lines.c \
	gleipnir/reader/text/lines.h \
	gleipnir/reader/text/parser.c \
	gleipnir/reader/text/parser.h \
	gleipnir/reader/text/scan.h \
	gleipnir/reader/text/symbols.c \
	gleipnir/reader/text/symbols.h \
	gleipnir/reader/text/text_source.c
