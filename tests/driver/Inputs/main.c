#include <stdio.h>

int triple(int number);

int main(void) { printf("%d\n", triple(14)); }
