#include "tool/options.h"

#include "recorder/protocol.h"

Options options = {.out_file = "gleipnir.out.%p", .read_debug = True, .malloc_calls = True};

static void set_out_name(const HChar *name)
{
    options.to_standard_output = VG_STREQ(name, "stdout");
    HChar *pattern = VG_(malloc)("gleipnir.out", VG_(strlen)(name) + sizeof ".%p");
    VG_(sprintf)(pattern, "%s.%%p", name);
    options.out_file = pattern;
}

static FromStart parse_from_start(const HChar *argument, const HChar *value)
{
    if (VG_STREQ(value, "yes"))
        return FROM_START_YES;
    if (VG_STREQ(value, "no"))
        return FROM_START_NO;
    if (!VG_STREQ(value, "auto"))
        VG_(fmsg_bad_option)(argument, "The value must be auto, yes or no.\n");
    return FROM_START_AUTO;
}

static Bool parse_option(const HChar *argument)
{
    const HChar *value;
    Bool ignored;
    if (VG_STR_CLO(argument, "--gleipnir-out-file", options.out_file)) {
        options.to_standard_output = False;
    } else if (VG_STR_CLO(argument, "--out", value)) {
        if (!*value)
            VG_(fmsg_bad_option)(argument, "The name is empty.\n");
        set_out_name(value);
    } else if (VG_STR_CLO(argument, "--out-format", value)) {
        options.binary = VG_STREQ(value, "binary");
        if (!options.binary && !VG_STREQ(value, "text"))
            VG_(fmsg_bad_option)(argument, "The value must be text or binary.\n");
    } else if (VG_STR_CLO(argument, "--trace-from-start", value)) {
        options.from_start = parse_from_start(argument, value);
    } else {
        return VG_BOOL_CLO(argument, "--trace-instructions", options.instructions) ||
               VG_BOOL_CLO(argument, "--read-debug", options.read_debug) ||
               VG_BOOL_CLO(argument, "--trace-malloc-calls", options.malloc_calls) ||
               VG_BINT_CLO(argument, "--malloc-sdepth", options.site_depth, 0, MAX_CALLER_DEPTH) ||
               VG_BOOL_CLO(argument, "--multi-process", ignored) ||
               VG_STR_CLO(argument, "--prog-lang", value) ||
               VG_XACT_CLO(argument, AFTER_EXEC_OPTION, options.after_exec, True);
    }
    (void)ignored;
    return True;
}

static void print_usage(void)
{
    VG_(printf)
    ("    --gleipnir-out-file=<file>      the trace; %%p is the process id and\n"
     "                                    %%q{VAR} a variable [gleipnir.out.%%p]\n"
     "    --out=<name>|stdout             write to <name>.<pid>, or standard output\n"
     "    --out-format=text|binary        binary is far smaller and faster; read it\n"
     "                                    with the gleipnir command [text]\n"
     "    --trace-from-start=auto|yes|no  auto: wait for GL_START_INSTR if the program\n"
     "                                    has one, else trace from its entry point;\n"
     "                                    yes: trace the dynamic loader too [auto]\n"
     "    --trace-instructions=no|yes     write an I line for each instruction [no]\n"
     "    --trace-malloc-calls=yes|no     write a line for each allocation [yes]\n"
     "    --malloc-sdepth=<n>             the n-th caller is a block's site; 0: the\n"
     "                                    first one in your own code [0]\n"
     "    --read-debug=yes|no             name the variable of each access [yes]\n");
}

static void print_debug_usage(void)
{
    VG_(printf)("    (none)\n");
}

void options_register(void)
{
    VG_(needs_command_line_options)(parse_option, print_usage, print_debug_usage);
}
