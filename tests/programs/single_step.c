/* Runs a program one instruction at a time on the processor itself, and prints `op address size`
 * for each instruction and for each access that Zydis finds in it. Valgrind has no part in this.
 *
 * It knows nothing of masks, gathers, state saves, segments, bit offsets in registers or signals.
 */
#include <Zydis/Zydis.h>
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_NO_PTRACE = 77
};

typedef struct user_regs_struct Registers;

typedef struct {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    Registers registers;
} Step;

static uint64_t register_value(const Step *step, ZydisRegister name)
{
    const Registers *r = &step->registers;
    const uint64_t values[] = {r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi,
                               r->r8,  r->r9,  r->r10, r->r11, r->r12, r->r13, r->r14, r->r15};

    if (name == ZYDIS_REGISTER_NONE)
        return 0;
    if (name == ZYDIS_REGISTER_RIP)
        return r->rip + step->instruction.length;
    if (ZydisRegisterGetClass(name) != ZYDIS_REGCLASS_GPR64)
        errx(1, "%llx: an address from %s", r->rip, ZydisRegisterGetString(name));
    return values[ZydisRegisterGetId(name)];
}

static uint64_t address_of(const Step *step, const ZydisDecodedOperand *operand)
{
    uint64_t address = register_value(step, operand->mem.base) + operand->mem.disp.value +
                       register_value(step, operand->mem.index) * operand->mem.scale;

    if (operand->mem.base != ZYDIS_REGISTER_RSP ||
        !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return address;
    /* Pushes and pops move the stack pointer before they store. */
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return address - operand->size / 8;
    return step->instruction.mnemonic == ZYDIS_MNEMONIC_POP ? address + operand->size / 8 : address;
}

static void print_accesses(const Step *step)
{
    for (const char *op = "LMS"; *op; op++) {
        for (int i = 0; i < step->instruction.operand_count; i++) {
            const ZydisDecodedOperand *operand = &step->operands[i];
            bool reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
            bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;

            if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && *op == "-LSM"[reads + 2 * writes])
                printf("%c %09" PRIx64 " %d\n", *op, address_of(step, operand), operand->size / 8);
        }
    }
}

static bool is_repeated(const Step *step)
{
    return step->instruction.attributes &
           (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
}

static bool touches_memory(const Step *step)
{
    ZydisInstructionCategory category = step->instruction.meta.category;

    return category != ZYDIS_CATEGORY_WIDENOP && category != ZYDIS_CATEGORY_PREFETCH &&
           !(is_repeated(step) && step->registers.rcx == 0);
}

static void read_step(pid_t pid, Step *step)
{
    ZydisDecoder decoder;
    long code[2];

    if (ptrace(PTRACE_GETREGS, pid, NULL, &step->registers) != 0)
        err(1, "reading registers");
    code[0] = ptrace(PTRACE_PEEKTEXT, pid, step->registers.rip, NULL);
    code[1] = ptrace(PTRACE_PEEKTEXT, pid, step->registers.rip + sizeof(long), NULL);
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, sizeof code, &step->instruction,
                                           step->operands)))
        errx(1, "%llx: not an instruction", step->registers.rip);
}

int main(int argc, char **argv)
{
    uint64_t previous = 0;
    int status = 0;

    if (argc != 2)
        errx(2, "usage: single_step PROGRAM");
    pid_t pid = fork();
    if (pid == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            err(STATUS_NO_PTRACE, "ptrace");
        execv(argv[1], argv + 1);
        err(1, "%s", argv[1]);
    }
    while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP) {
        Step step;

        read_step(pid, &step);
        /* The processor stops after each round of a repeated instruction. */
        if (!is_repeated(&step) || step.registers.rip != previous)
            printf("I %09llx %d\n", step.registers.rip, step.instruction.length);
        if (touches_memory(&step))
            print_accesses(&step);
        previous = step.registers.rip;
        ptrace(PTRACE_SINGLESTEP, pid, NULL, NULL);
    }
    if (!WIFEXITED(status))
        errx(1, "the program got a signal after %" PRIx64, previous);
    return WEXITSTATUS(status);
}
