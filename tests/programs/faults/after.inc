    // The rest of the block that faults.
    mov %eax, 16(%rbx)                  // never
    mov -8(%rsi), %eax                  // never
    ud2                                 // never
