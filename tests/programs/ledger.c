/* Each statement leaves gcc -O0 no choice in the order of its accesses. */
#include "gleipnir.h"

struct account {
    long balance;
    short history[3];
};

struct account bank[4];
struct account reserve;
int rate;
int fees[5];

static void settle(struct account *accounts)
{
    int day;

    for (day = 0; day < 2; day++)
        bank[3].history[day] = 9;
    reserve.balance = fees[4];
    accounts[1].balance = 5;
}

int main(void)
{
    struct account branch[2];
    int day, opening, totals[3];

    rate = 1;
    GL_START_INSTR;
    rate = 3;
    opening = rate;
    for (day = 1; day < 3; day++)
        totals[day] = 7;
    settle(branch);
    GL_STOP_INSTR;
    return opening + totals[2] - 10;
}
