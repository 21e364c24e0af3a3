#include "tool/later_images.h"

#include "tool/family.h"
#include "tool/options.h"

/* Stands for %p while all else is expanded. */
#define PID_MARK "\1"

static HChar *expand_all_but_pid(const HChar *pattern)
{
    HChar marked[VG_(strlen)(pattern) + 1];
    HChar *end = marked;
    while (*pattern) {
        Int length = pattern[0] == '%' && pattern[1] ? 2 : 1;
        if (VG_STREQN(2, pattern, "%p"))
            *end++ = *PID_MARK;
        else
            end = (HChar *)VG_(memcpy)(end, pattern, length) + length;
        pattern += length;
    }
    *end = '\0';
    return VG_(expand_file_name)("--gleipnir-out-file", marked);
}

/* Two traces cannot share a stream, and nothing can be created beside a device. */
static Bool is_stream(const HChar *path)
{
    static const HChar *const prefixes[] = {"/dev/fd/", "/dev/std", "/proc/"};
    for (UInt i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (VG_STREQN(VG_(strlen)(prefixes[i]), path, prefixes[i]))
            return True;
    struct vg_stat file;
    return !sr_isError(VG_(stat)(path, &file)) && VKI_S_ISCHR(file.mode);
}

HChar *later_images_pattern(void)
{
    HChar *path = expand_all_but_pid(options.out_file);
    if (VG_STREQ(path, "/dev/null"))
        return path;
    if (options.to_standard_output || is_stream(path)) {
        VG_(free)(path);
        path = expand_all_but_pid("gleipnir.out.%p");
    }
    HChar *pattern = VG_(malloc)("gleipnir.later", 2 * VG_(strlen)(path) + sizeof ".%p");
    HChar *end = pattern;
    for (const HChar *at = path; *at; at++) {
        if (*at == '%' || *at == *PID_MARK)
            *end++ = '%';
        *end++ = (HChar)(*at == *PID_MARK ? 'p' : *at);
    }
    VG_(strcpy)(end, VG_(strstr)(path, PID_MARK) ? "" : ".%p");
    VG_(free)(path);
    return pattern;
}

static void add_option(const HChar *name, const HChar *value)
{
    HChar *option = VG_(malloc)("gleipnir.later", VG_(strlen)(name) + VG_(strlen)(value) + 2);
    VG_(sprintf)(option, "%s=%s", name, value);
    VG_(addToXA)(VG_(args_for_valgrind), &option);
}

void later_images_prepare_exec(void)
{
    if (!options.family_key)
        add_option("--gleipnir-out-file", later_images_pattern());
    HChar key[sizeof "9223372036854775807"];
    VG_(sprintf)(key, "%lld", family_key());
    if (options.family_key != family_key())
        add_option(AFTER_EXEC_OPTION, key);
}
