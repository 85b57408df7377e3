; llvm-19.bc is this file through LLVM 19's llvm-as.

@signed = global ptr ptrauth (ptr @f, i32 1)

declare void @f(ptr nocapture) memory(read, argmem: write)
