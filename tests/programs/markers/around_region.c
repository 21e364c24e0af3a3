int before, after;

void region(void);

int main(void)
{
    before = 1;
    region();
    after = 1;
    return 0;
}
