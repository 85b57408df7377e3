// RUN: nanopt-cc -O2 -c %s -o %t.o 2>&1 | FileCheck --implicit-check-not=warning: %s
// RUN: nanopt-cc -O1 -g -c %s -o %t.o 2>&1 | FileCheck --implicit-check-not=warning: %s
// RUN: nanopt-cc -O2 -w -c %s -o %t.o 2>&1 | count 0
// RUN: nanopt-cc -O2 -c -x c - -o %t.o < %s 2>&1 | FileCheck --check-prefix=PIPED %s

unsigned mistaken(const char *digits) {
  unsigned value = 0;
  // PIPED: warning: in 'mistaken': this loop ends when a pointer is null
  // CHECK: pointer-test.c:[[#@LINE+1]]:3: warning: this loop ends when a pointer is null
  while (digits) {
    if (*digits < '0' || *digits > '7') return 0;
    value = 8 * value + (unsigned)(*digits++ - '0');
  }
  return value;
}

int defensive(const char *text) {
  int length = 0;
  while (text && *text) text++, length++;
  return length;
}

int defensive_with_break(const char *text) {
  int length = 0;
  for (; text; text++, length++)
    if (!*text) break;
  return length;
}

typedef struct Link {
  struct Link *next;
} Link;

int list_length(const Link *link) {
  int length = 0;
  for (; link; link = link->next) length++;
  return length;
}
