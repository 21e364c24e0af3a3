    mov $60, %eax                       // exit(0)
    xor %edi, %edi
    syscall
