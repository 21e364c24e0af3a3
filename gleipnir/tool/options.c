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

/* NULL if the argument is another option. */
static const HChar *value_of(const HChar *argument, const HChar *option)
{
    SizeT length = VG_(strlen)(option);
    Bool is_it = VG_STREQN(length, argument, option) && argument[length] == '=';
    return VG_(check_clom)(cloP, argument, option, is_it) ? argument + length + 1 : NULL;
}

static Bool parse_count(const HChar *argument, const HChar *option, ULong least, ULong *count)
{
    enum {
        MAX_DIGITS = 18
    };
    static const HChar suffixes[] = "kmg";
    const HChar *value = value_of(argument, option);
    if (!value)
        return False;
    HChar *end;
    *count = VG_(strtoull10)(value, &end);
    SizeT digits = VG_(isdigit)(*value) ? end - value : MAX_DIGITS + 1;
    const HChar *suffix = *end && !end[1] ? VG_(strchr)(suffixes, VG_(tolower)(*end)) : NULL;
    for (const HChar *at = suffixes; suffix && at <= suffix; at++, digits += 3)
        *count *= 1000;
    if (digits > MAX_DIGITS || (*end && !suffix) || *count < least)
        VG_(fmsg_bad_option)
    (argument, "The value must be a whole number from %llu, such as 1500 or 20M.\n", least);
    return True;
}

/* A comma between < and > belongs to a template's name. */
static Bool parse_list(const HChar *argument, const HChar *option, Pattern **list)
{
    const HChar *value = value_of(argument, option);
    if (!value)
        return False;
    HChar *word = VG_(strdup)("gleipnir.list", value);
    for (Bool is_last = False; !is_last;) {
        HChar *end = word;
        for (Int depth = 0; *end && (*end != ',' || depth > 0); end++)
            depth += (*end == '<') - (*end == '>');
        if (end == word)
            VG_(fmsg_bad_option)(argument, "A name is empty.\n");
        is_last = !*end;
        *end = '\0';
        Pattern *pattern = VG_(malloc)("gleipnir.pattern", sizeof *pattern);
        *pattern = (Pattern){*list, option, word, False};
        *list = pattern;
        word = end + 1;
    }
    return True;
}

/* These may go without `=yes`. */
#define PARSE_SWITCH(argument, option, variable)                                                   \
    (VG_XACT_CLO(argument, option, variable, True) || VG_BOOL_CLO(argument, option, variable))

static Bool parse_selection(const HChar *argument)
{
    return parse_count(argument, "--trace-after", 0, &options.trace_after) ||
           parse_count(argument, "--trace-for", 1, &options.trace_for) ||
           parse_count(argument, "--trace-every", 1, &options.trace_every) ||
           parse_count(argument, "--abort-at", 1, &options.abort_at) ||
           parse_list(argument, "--trace-fn", &options.traced_functions) ||
           parse_list(argument, "--ignore-below-fn", &options.ignored_functions) ||
           parse_list(argument, "--abort-at-fn", &options.final_functions) ||
           parse_list(argument, "--ignore-sonames", &options.ignored_objects);
}

static Bool parse_addition(const HChar *argument)
{
    return parse_count(argument, "--flush-at", 1, &options.flush_at) ||
           PARSE_SWITCH(argument, "--trace-values", options.values) ||
           PARSE_SWITCH(argument, "--map-phys", options.physical_addresses) ||
           PARSE_SWITCH(argument, "--track-pages", options.pages);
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
    } else if (parse_count(argument, "--stack-offset", 0, &options.stack_offset)) {
        if (options.stack_offset % 16)
            VG_(fmsg_bad_option)(argument, "The value must be a multiple of 16.\n");
    } else {
        return parse_selection(argument) || parse_addition(argument) ||
               VG_BOOL_CLO(argument, "--trace-instructions", options.instructions) ||
               VG_BOOL_CLO(argument, "--read-debug", options.read_debug) ||
               VG_BOOL_CLO(argument, "--trace-malloc-calls", options.malloc_calls) ||
               VG_BINT_CLO(argument, "--malloc-sdepth", options.site_depth, 0, MAX_CALLER_DEPTH) ||
               PARSE_SWITCH(argument, "--multi-process", ignored) ||
               VG_STR_CLO(argument, "--prog-lang", value) ||
               PARSE_SWITCH(argument, FIRST_ONLY_OPTION, options.first_only) ||
               VG_STR_CLO(argument, RANK_OPTION, options.rank) ||
               VG_INT_CLO(argument, HOST_OPTION, options.host_socket) ||
               VG_INT_CLO(argument, AFTER_EXEC_OPTION, options.family_key);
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
     "    --read-debug=yes|no             name the variable of each access [yes]\n"
     "    --trace-fn=<a,b>                trace a thread only inside these functions;\n"
     "                                    * and ? are wildcards\n"
     "    --ignore-below-fn=<a,b>         leave out these functions and all they call\n"
     "    --ignore-sonames=<libc,libm>    leave out the code of these libraries\n"
     "    --trace-after=<n>               skip n instructions; K, M and G multiply\n"
     "    --trace-for=<n>                 then trace n instructions\n"
     "    --trace-every=<n>               and start such a window every n instructions\n"
     "    --abort-at=<n>                  end the run after n traced instructions\n"
     "    --abort-at-fn=<a,b>             end the run on entry to these functions\n"
     "    --flush-at=<n>                  write counters every n traced instructions\n"
     "    --track-pages=no|yes            count the pages that are touched [no]\n"
     "    --trace-values=no|yes           text: add the value of each access [no]\n"
     "    --map-phys=no|yes               text: add the physical address [no]\n"
     "    --stack-offset=<n>              lower the stack by n bytes, a multiple of 16 [0]\n");
}

static void print_debug_usage(void)
{
    VG_(printf)("    (none)\n");
}

void options_register(void)
{
    VG_(needs_command_line_options)(parse_option, print_usage, print_debug_usage);
}

static void refuse_if(Bool is_wrong, const HChar *reason)
{
    if (!is_wrong)
        return;
    VG_(fmsg)("%s\n", reason);
    VG_(exit)(1);
}

void options_check(void)
{
    options.binary |= options.host_socket != 0;
    refuse_if(options.trace_every &&
                  (!options.trace_for || options.trace_for > options.trace_every),
              "--trace-every needs a --trace-for that is no larger.");
    refuse_if(options.binary && (options.values || options.physical_addresses),
              "A binary trace holds no values or physical addresses. For --trace-values and "
              "--map-phys, write a text trace with valgrind --tool=gleipnir.");
}
