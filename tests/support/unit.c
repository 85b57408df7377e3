#include "support/unit.h"

/* SplitMix64. */
uint64_t random_next(Random *random) {
  uint64_t bits = random->state += UINT64_C(0x9E3779B97F4A7C15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
  return bits ^ bits >> 31;
}

uint32_t random_below(Random *random, uint32_t bound) { return (uint32_t)(random_next(random) % bound); }
