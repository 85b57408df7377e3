/* Rough counts of machine operations. They have only to tell code that gains from vectors from code that does
 * not, so they mostly say what a target has to emulate, or do one lane at a time. */
#pragma once

#include "ir/layout.h"
#include "target/target.h"

enum {
  LANE_MOVE_COST = 1, /* Between a vector and a scalar register. */
  EMULATED = 4,       /* The factor for what takes a short sequence. */
};

/* A scalar operation that acts lane by lane. */
typedef struct Work {
  Operation operation;
  Type operand_type;   /* Of its first operand. */
  bool is_by_constant; /* It shifts or divides all lanes by one constant. */
} Work;

/* One lane gives the scalar cost. */
uint32_t target_cost(const Target *target, Module *module, Work work, uint32_t lanes);
/* The registers that a vector fills. */
uint32_t target_registers(const Target *target, Module *module, Type element, uint32_t lanes);
