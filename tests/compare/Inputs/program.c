/* Memory, calls and control flow as a front end writes them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Node {
  struct Node *next;
  unsigned small : 3, large : 20;
  double weights[3];
} Node;

static Node scaled(Node node, double factor) {
  for (int i = 0; i < 3; i++) node.weights[i] *= factor;
  return node;
}

long linked_list(void) {
  Node *head = NULL;
  for (unsigned i = 0; i < 20; i++) {
    Node *node = malloc(sizeof *node);
    *node = scaled((Node){head, i % 8, i * i, {i, 0.1, -3}}, 1.7);
    head = node;
  }
  long sum = 0;
  for (Node *next; head; head = next) {
    next = head->next;
    sum = sum * 3 + head->small + head->large + (long)head->weights[head->small % 3];
    free(head);
  }
  return sum;
}

static long fibonacci(long n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static long square(long n) { return n * n; }

long through_pointers(void) {
  static long (*const steps[])(long) = {fibonacci, square};
  long sum = 0;
  for (long n = 0; n < 12; n++) sum += steps[n % 2](n);
  return sum;
}

long text(void) {
  static const char *const words[] = {"interpret", "", "compare"};
  char line[40] = "";
  for (int i = 0; i < 3; i++) strcpy(line + strlen(line), words[i]);
  memmove(line + 2, line, 9);
  long hash = strchr(line, 'm') - line;
  for (const char *next = line; *next; next++) {
    switch (*next) {
    case 'e': hash ^= 99; break;
    case 'r': hash *= 5; break;
    default: hash += *next;
    }
  }
  return hash;
}

static long smoothed(int length) {
  short samples[length];
  for (int i = 0; i < length; i++) samples[i] = (short)(i * 7919);
  long sum = 0;
  for (int i = 1; i < length; i++) sum += abs(samples[i] - samples[i - 1] / 3);
  return sum;
}

long vectors(void) { return smoothed(101) + smoothed(7); }

#define PRINT(function) printf("define i64 @" #function "() { ret i64 %ld }\n", function())

int main(void) {
  PRINT(linked_list);
  PRINT(through_pointers);
  PRINT(text);
  PRINT(vectors);
}
