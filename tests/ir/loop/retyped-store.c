/* A store may change the type of allocated memory, so an earlier one of another type must not move past it.
 */
// RUN: nanopt-cc -O3 %s -o %t && %t
#include <stdlib.h>

__attribute__((noinline)) static void mark_and_fill(long *mark, double *cells, int count) {
  for (int i = 0; i < count; i++) {
    *mark = i;
    cells[i] = 0.5;
  }
}

int main(int count, char **words) {
  (void)words;
  void *volatile memory = malloc(sizeof(double));
  mark_and_fill(memory, memory, count);
  int is_wrong = *(double *)memory != 0.5;
  free(memory);
  return is_wrong;
}
