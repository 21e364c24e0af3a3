// The accesses that stack instructions imply.
#include "start.inc"

    push %rax                           // S stack-8 8
    push $1                             // S stack-16 8
    pushq 8(%rbx)                       // L data+8 8, S stack-24 8
    popq 16(%rbx)                       // L stack-24 8, S data+16 8
    pushq 8(%rsp)                       // L stack-8 8, S stack-24 8
    popq 8(%rsp)                        // L stack-24 8, S stack-8 8
    pushfq                              // S stack-24 8
    popfq                               // L stack-24 8
    pop %rax                            // L stack-16 8
    pop %rax                            // L stack-8 8

    call framed                         // S stack-8 8
    movq $entered, data                 // S data 8
    call *data                          // L data 8, S stack-8 8
    push %rax                           // S stack-8 8
    mov $popping, %eax
    call *%rax                          // S stack-16 8
    movq $done, data                    // S data 8
    jmp *(%rbx)                         // L data 8

framed:
    push %rbp                           // S stack-16 8
    mov %rsp, %rbp
    sub $32, %rsp
    mov %eax, -4(%rbp)                  // S stack-20 4
    leave                               // L stack-16 8
    ret                                 // L stack-8 8

entered:
    enter $32, $0                       // S stack-16 8
    leave                               // L stack-16 8
    rep ret                             // L stack-8 8

popping:
    ret $8                              // L stack-16 8

done:
    push %rax                           // S stack-8 8

#include "exit.inc"
