#ifndef SHARED_H
#define SHARED_H

typedef struct {
    void *first;
    void *second;
    unsigned flag : 1;
    unsigned mode : 11;
    union {
        long whole;
        double real;
    };
    struct {
        char padding[3];
        short deep;
    } nested;
} Record;

extern Record elsewhere;

Record *hidden(void);
void keep(void *pointer);
void show_locals(void);

#endif
