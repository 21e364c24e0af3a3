/* Four threads fill a quarter each of an array on the first one's stack. */
#include <stdio.h>

int main(void)
{
    long squares[400];
    long sum = 0;
#pragma omp parallel for num_threads(4) schedule(static) reduction(+ : sum)
    for (long i = 0; i < 400; i++)
        sum += squares[i] = i * i;
    printf("%ld %ld\n", sum, squares[399]);
}
