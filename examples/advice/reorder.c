/* Looks up accounts in a list. The two members that the search reads lie at opposite ends.
 * -DADVISED makes the change that `gleipnir advise` suggests. The argument is the number of
 * searches. */
#include <stdio.h>
#include <stdlib.h>

enum {
    ACCOUNTS = 10000
};

#ifndef ADVISED
struct account {
    long number;
    char owner[80];
    double balance;
    char branch[32];
    struct account *next;
};
#else
struct account {
    long number;
    struct account *next;
    double balance;
    char owner[80];
    char branch[32];
};
#endif

int main(int argc, char **argv)
{
    long searches = argc > 1 ? strtol(argv[1], NULL, 10) : 400;
    static struct account *accounts[ACCOUNTS];
    for (int i = 0; i < ACCOUNTS; i++) {
        struct account *account = accounts[i] = malloc(sizeof *account);
        account->number = i;
        account->balance = i % 100;
    }
    /* As after years of opening and closing them. */
    for (int i = 0; i < ACCOUNTS; i++)
        accounts[i]->next = accounts[(i * 21 + 7) % ACCOUNTS];

    double total = 0;
    for (long search = 0; search < searches; search++) {
        const struct account *account = accounts[0];
        while (account->number != search * 7919 % ACCOUNTS)
            account = account->next;
        total += account->balance;
    }
    printf("%.0f\n", total);
    return 0;
}
